package view

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// link is a symbolic link that is shown in the place of a file of the host's. A faked
// file would not do: the host's is a link too, whose target has other uses and whose text is read.
type link struct{ path, target string }

func linksOf(policy spec.Policy) (links []link) {
	if policy.Zone != "" {
		links = append(links, link{"/etc/localtime", "/usr/share/zoneinfo/" + policy.Zone})
	}
	if policy.Shell != "" {
		links = append(links, link{"/bin/sh", policy.Shell})
	}
	return slices.DeleteFunc(links, func(l link) bool { return strict.Lstat(l.path, new(unix.Stat_t)) != nil })
}

// stage makes the link in dir. It keeps its name, which a program that is run by it takes.
func (l link) stage(dir string) (string, error) {
	staged := filepath.Join(dir, filepath.Base(l.path))
	return staged, os.Symlink(l.target, staged)
}

func mountLinks(mounts *confine.Mounts, links []link) error {
	if len(links) == 0 {
		return nil
	}
	return mounts.InStage(func(dir string) error {
		for _, l := range links {
			staged, err := l.stage(dir)
			if err := cmp.Or(err, confine.BindLink(staged, l.path)); err != nil {
				return err
			}
		}
		return nil
	})
}

// redirectLinks leaves the detours on, so a program that asks very often for
// /usr/bin/sh may be told of the host's. It still runs the right one: see [Redirects.Instead].
func (r *Redirects) redirectLinks(private string, links []link) error {
	r.links = map[string]string{}
	for _, l := range links {
		staged, err := l.stage(private)
		if err != nil {
			return err
		}
		dir, err := filepath.EvalSymlinks(filepath.Dir(l.path))
		if err != nil {
			return err
		}
		name := filepath.Base(l.path)
		r.names[name] = true
		for _, path := range []string{l.path, filepath.Join(dir, name)} {
			r.moves, r.links[path] = append(r.moves, move{path, staged}), staged
		}
	}
	return nil
}

// Instead returns the link that is shown at a path where there are no mounts, or else nothing.
// The kernel opens a script's interpreter by itself, so a program that was loaded by such a
// path has to be replaced afterwards.
func (r *Redirects) Instead(path string) string { return r.links[path] }
