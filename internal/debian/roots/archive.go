// Package roots makes a clean Debian system for each build, as root or not, and
// changes nothing on the host.
//
// mmdebstrap makes one base for a set of mirrors. A root is a copy of it, mostly by hard
// links, into which the host's apt installs one package's build dependencies. The base,
// the mirrors' lists and the packages are kept in the user's cache, which any number of
// processes may share.
package roots

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/cache"
	"github.com/sandrepro/sandrepro/report"
)

// Mirrors says where packages come from. The zero value stands for this machine's Debian sources.
type Mirrors struct {
	// Lines are what mmdebstrap takes: each a URL, a "deb ..." line or a sources file.
	Lines []string `json:"lines,omitempty"`
	// Suite goes with a URL. The default is this machine's release.
	Suite string `json:"suite,omitempty"`
}

// listsLast is how long the mirrors' lists are believed.
const listsLast = time.Hour

// Archive is a set of mirrors, with its cache.
type Archive struct {
	mirrors Mirrors
	dir     string
	watch   build.Watch
	// inUse keeps others from replacing the lists and the base.
	inUse *os.File
}

// Open brings the cache of the mirrors up to date. It stays as it is until [Archive.Close].
// The cache does not lie in the folder avoid.
func Open(ctx context.Context, mirrors Mirrors, avoid string, watch build.Watch) (*Archive, error) {
	mirrors, identity, err := mirrors.complete(ctx)
	if err != nil {
		return nil, err
	}
	folder, err := cache.Folder(avoid)
	if err != nil {
		return nil, fmt.Errorf("there is no folder for the base system (%w): set XDG_CACHE_HOME", err)
	}
	a := &Archive{mirrors: mirrors, watch: watch, dir: filepath.Join(folder, "debian", fmt.Sprintf("%.8x", sha256.Sum256([]byte(identity))))}
	for _, name := range []string{"etc/apt.conf.d", "etc/preferences.d", "lists/partial", "archives/partial", "roots"} {
		if err := os.MkdirAll(a.path(name), 0o755); err != nil {
			return nil, err
		}
	}
	for {
		if a.inUse, err = lock(ctx, a.path("use.lock"), shared); err != nil || a.fresh() {
			return a, err
		}
		a.Close()
		if err := a.refresh(ctx); err != nil {
			return nil, err
		}
	}
}

// Close lets the cache be brought up to date again. Roots stay as they are.
func (a *Archive) Close() { _ = a.inUse.Close() }

func (a *Archive) path(names ...string) string { return filepath.Join(a.dir, filepath.Join(names...)) }

// complete fills in the defaults, and returns a text that differs where the mirrors do.
func (m Mirrors) complete(ctx context.Context) (_ Mirrors, identity string, err error) {
	if m.Lines = slices.Clone(m.Lines); len(m.Lines) == 0 {
		sources, _ := onHost(ctx, "apt-get", "indextargets", "--format", "deb $(REPO_URI) $(RELEASE) $(COMPONENT)", "Origin: Debian", "Identifier: Packages")
		if m.Lines = slices.Compact(slices.Sorted(slices.Values(sources))); len(m.Lines) == 0 {
			return m, "", &report.Error{Cause: "apt knows no Debian mirror on this machine", Next: "Name one with --bootstrap MIRROR, or run apt-get update."}
		}
	}
	for i, line := range m.Lines {
		// apt would use a local mirror's files where they lie, which is outside the root.
		m.Lines[i] = strings.Replace(line, "file:/", "copy:/", 1)
		sources, notFile := os.ReadFile(line)
		if notFile != nil && !strings.HasPrefix(line, "deb ") && m.Suite == "" {
			if m.Suite = ownRelease(); m.Suite == "" {
				return m, "", &report.Error{Cause: "this machine does not tell which release to take from " + line, Next: "Name the mirror's suite with --suite."}
			}
		}
		identity += line + "\n" + string(sources)
	}
	return m, identity + m.Suite, nil
}

func ownRelease() string {
	text, _ := os.ReadFile("/etc/os-release")
	for line := range strings.Lines(string(text)) {
		if name, ok := strings.CutPrefix(line, "VERSION_CODENAME="); ok {
			return strings.Trim(name, "\"'\n")
		}
	}
	return ""
}

func (a *Archive) fresh() bool {
	info, err := os.Stat(a.path("updated"))
	return err == nil && time.Since(info.ModTime()).Abs() < listsLast
}

// refresh fetches the lists, and makes the base if there is none or the mirrors have moved on.
func (a *Archive) refresh(ctx context.Context) error {
	alone, err := lock(ctx, a.path("use.lock"), exclusive)
	if err != nil {
		return err
	}
	defer alone.Close()
	if a.fresh() {
		return nil
	}
	if err := a.configureApt(ctx); err != nil {
		return err
	}
	// It is mmdebstrap that turns the mirrors into apt's sources, so the first base precedes the lists.
	if err := a.makeBase(ctx); err != nil {
		return err
	}
	if _, err := a.apt(ctx, "reading the mirror's lists", "update", "--error-on=any"); err != nil {
		return mirrorFault(err, "apt cannot read the mirror's lists")
	}
	if err := errors.Join(a.dropIfOutdated(ctx, withDebhelper), a.dropIfOutdated(ctx, base)); err != nil {
		return err
	}
	if err := a.makeBase(ctx); err != nil {
		return err
	}
	if _, err := a.apt(ctx, "", "autoclean"); err != nil {
		return err
	}
	return os.WriteFile(a.path("updated"), []byte(time.Now().UTC().Format(time.RFC3339)+"\n"), 0o644)
}
