package verify

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"time"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// fact is something of a builder that a file may hold as text.
type fact int

const (
	folder fact = iota
	home
	host
	user
	release
	kernelVersion
	facts
)

// describe gives a fact's name, and a pattern for its values.
func (f fact) describe() (name, pattern string) {
	const absolute = `/[\pL\pN_.+~@/-]*[\pL\pN_+]`
	entry := [facts][2]string{
		folder: {"path", absolute}, home: {"home", absolute}, host: {"host name", `\w[\w.-]{0,63}`}, user: {"user", `\w[\w.-]{0,31}`},
		release: {"kernel release", `\d[\w.+~-]{0,63}`}, kernelVersion: {"kernel version", `#[ -~]{0,63}`},
	}[f]
	return entry[0], entry[1]
}

// machine is what a build is shown. Its text starts out as words that are found nowhere else,
// so that where a rebuilt file holds one, the published file holds the builder's own.
type machine struct {
	text, made [facts]string
	// group, uid and gid go with the user.
	group    string
	uid, gid int
	umask    fs.FileMode
	// epoch is SOURCE_DATE_EPOCH. clock, unless it is zero, is where the clock stands still. Both are in seconds.
	epoch, clock int64
	// zone is TZ.
	zone string
}

func newMachine(space *workspace.Workspace, epoch time.Time) machine {
	text := [facts]string{
		folder: filepath.Join(space.Dir(), "hartsease", filepath.Base(space.Top())), home: filepath.Join(space.Dir(), "dunnockby"),
		host: "quillwort", user: "ysolde", release: "6.1.977-sedge", kernelVersion: "#977 SMP Sedgewick",
	}
	if epoch.IsZero() {
		epoch = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	return machine{text: text, made: text, uid: 1000, gid: 1000, umask: 0o022, epoch: epoch.Unix(), zone: "UTC0"}
}

func (m machine) values() variations.Values {
	given := variations.Given{
		Name: m.text[host], Uname: map[string]string{"release": m.text[release], "version": m.text[kernelVersion]},
		BuildPath: m.text[folder], Umask: &m.umask, DirOrder: sandbox.Sorted,
	}
	if m.clock != 0 {
		given.TimeStart = time.Unix(m.clock, 0)
	}
	values := given.Values()
	values.Home = m.text[home]
	return values
}

// adjust adds what [variations.Given] has no field for.
func (m machine) adjust(b *build.Setup) error {
	name := m.text[user]
	b.Policy.User = &sandbox.User{UID: m.uid, GID: m.gid, Name: name, Group: cmp.Or(m.group, name), Shell: "/bin/sh"}
	b.Policy.Rehearsal.Frozen = m.clock != 0
	b.Env.SetAll([]string{
		"USER=" + name, "LOGNAME=" + name, "HOSTNAME=" + m.text[host], "TZ=" + m.zone, "LC_ALL=C.UTF-8", "SOURCE_DATE_EPOCH=" + strconv.FormatInt(m.epoch, 10),
	})
	b.Env.Unset("LANGUAGE")
	return nil
}

// taken lists what the machine has that the first one had not.
func (m machine) taken(first machine) (taken []report.Taken) {
	add := func(name, value, was string) {
		if value != was {
			taken = append(taken, report.Taken{Name: name, Value: value})
		}
	}
	for f := range facts {
		name, _ := f.describe()
		add(name, m.text[f], first.text[f])
	}
	when := func(seconds int64) string { return time.Unix(seconds, 0).UTC().Format(time.RFC3339) }
	add("group", m.group, first.group)
	add("ids", fmt.Sprintf("%d:%d", m.uid, m.gid), fmt.Sprintf("%d:%d", first.uid, first.gid))
	add("umask", fmt.Sprintf("%03o", uint32(m.umask)), fmt.Sprintf("%03o", uint32(first.umask)))
	add("SOURCE_DATE_EPOCH", when(m.epoch), when(first.epoch))
	add("clock", when(m.clock), when(first.clock))
	add("TZ", m.zone, first.zone)
	return taken
}
