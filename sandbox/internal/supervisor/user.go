package supervisor

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/detour"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// ids is the caller's user and group, and those shown in their place.
type ids struct{ user, group idMap }

type idMap struct{ real, fake uint32 }

func (w idMap) shown(id uint32) uint32 {
	if id == w.real {
		return w.fake
	}
	return id
}

func (w idMap) stored(id uint32) uint32 { return idMap{w.fake, w.real}.shown(id) }

// shownIn maps each of the tab-separated ids in text.
func (w idMap) shownIn(text string) string {
	words := strings.Split(text, "\t")
	for i, word := range words {
		if id, err := strconv.ParseUint(word, 10, 32); err == nil {
			words[i] = strconv.FormatUint(uint64(w.shown(uint32(id))), 10)
		}
	}
	return strings.Join(words, "\t")
}

func newIDs(user *spec.User) ids {
	uid, gid := uint32(os.Geteuid()), uint32(os.Getegid())
	if max(uid, gid) == math.MaxUint32 { // as a refusal reads
		strict.Check("geteuid or getegid", unix.EPERM)
	}
	i := ids{user: idMap{uid, uid}, group: idMap{gid, gid}}
	if user != nil {
		i.user.fake, i.group.fake = uint32(user.UID), uint32(user.GID)
	}
	return i
}

func (i *ids) faked() bool { return i.user.real != i.user.fake || i.group.real != i.group.fake }

func (s *supervisor) idRules() (rules []intercept.Rule) {
	add := func(handle func(*intercept.Call), names ...string) {
		for _, name := range names {
			rules = append(rules, intercept.Rule{Call: name, Handle: handle}, intercept.Rule{Call: name + "32", Handle: handle})
		}
	}
	if s.Policy.User != nil {
		add(s.getGroups, "getgroups")
		add(func(c *intercept.Call) { c.OnSuccess(func() { stateOf(c.Process).changedGroups = true }) }, "setgroups")
	}
	for letter, mapping := range map[string]idMap{"u": s.ids.user, "g": s.ids.group} {
		if mapping.real != mapping.fake {
			add(func(c *intercept.Call) { s.getID(c, mapping, 0) }, "get"+letter+"id", "gete"+letter+"id")
			add(func(c *intercept.Call) { s.getID(c, mapping, 3) }, "getres"+letter+"id")
			add(func(c *intercept.Call) { setFileSystemID(c, mapping) }, "setfs"+letter+"id")
		}
		// The supervisor stats with its own rights, so it must know who has given them up.
		if s.amendsStats() {
			for count, form := range []string{"set", "setre", "setres"} {
				add(func(c *intercept.Call) { s.setIDs(c, mapping, count+1) }, form+letter+"id")
			}
		}
	}
	return rules
}

// getID returns the id, or writes it through this many pointers.
func (s *supervisor) getID(c *intercept.Call, mapping idMap, pointers int) {
	p := stateOf(c.Process)
	if p.changedIDs {
		return
	}
	p.Observed |= spec.SawIDs
	if pointers == 0 {
		c.Return(int64(mapping.fake))
		s.detours.Tally(c, &p.detours, detour.ID, mapping.fake)
	}
	for _, addr := range c.Args[:pointers] {
		c.ReturnWith(0, addr, encodeID(c, mapping.fake))
	}
}

// setFileSystemID maps both the id that is asked for and the one before, which is returned.
func setFileSystemID(c *intercept.Call, mapping idMap) {
	if id, given := idArg(c, 0); given && !stateOf(c.Process).changedIDs {
		c.SetArg(0, uint64(mapping.stored(id)))
	}
	c.OnExit(func(before int64) int64 { return int64(mapping.shown(uint32(before))) })
}

func encodeID(c *intercept.Call, id uint32) []byte {
	buf := make([]byte, abi.IDSize(c))
	abi.At(0, len(buf)).Put(buf, uint64(id))
	return buf
}

func (s *supervisor) getGroups(c *intercept.Call) {
	switch p, room := stateOf(c.Process), c.Int(0); {
	case room < 0 || p.changedIDs || p.changedGroups:
	case room == 0:
		c.Return(1)
	default:
		c.ReturnWith(1, c.Args[1], encodeID(c, s.ids.group.fake))
	}
}

// idArg reads an id, unless it is the -1 that leaves things as they are.
func idArg(c *intercept.Call, arg int) (uint32, bool) {
	unset := uint64(1)<<(8*abi.IDSize(c)) - 1
	return uint32(c.Args[arg] & unset), c.Args[arg]&unset != unset
}

// setIDs lets a process become the user that it seems to be already, as make's
// children do. Becoming any other is up to the kernel.
func (s *supervisor) setIDs(c *intercept.Call, mapping idMap, count int) {
	p := stateOf(c.Process)
	for arg := range count {
		if id, given := idArg(c, arg); given && id != mapping.fake && id != mapping.real && os.Geteuid() == 0 {
			p.changedIDs = true
			s.barDetours(c)
		} else if given && id != mapping.fake {
			return
		}
	}
	if !p.changedIDs {
		c.Return(0)
	}
}

// addUserFiles makes the account files agree with the id calls.
func addUserFiles(f view.Files, user *spec.User) {
	if user == nil {
		return
	}
	f.Replace("/etc/passwd", func(host string) string {
		home, shell := cmp.Or(user.Home, "/"), cmp.Or(user.Shell, "/bin/sh")
		return withAccount(host, fmt.Sprintf("%s:x:%d:%d:%s:%s:%s\n", user.Name, user.UID, user.GID, user.GECOS, home, shell), user.Name, user.UID)
	})
	f.Replace("/etc/group", func(host string) string {
		return withAccount(host, fmt.Sprintf("%s:x:%d:\n", user.Group, user.GID), user.Group, user.GID)
	})
}

// withAccount puts an entry before any other with its id, so that the id leads to it
// while the host's name for it, which a build may spell out, still works.
func withAccount(table, entry, name string, id int) string {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(strings.TrimSuffix(table, "\n")+"\n")), func(line string) bool {
		return strings.HasPrefix(line, name+":") || line == "\n"
	})
	at := slices.IndexFunc(lines, func(line string) bool {
		fields := strings.Split(line, ":")
		return len(fields) > 2 && fields[2] == strconv.Itoa(id)
	})
	if at < 0 && id != 0 {
		at = len(lines)
	}
	return strings.Join(slices.Insert(lines, max(at, 0), entry), "")
}
