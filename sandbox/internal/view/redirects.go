package view

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// Redirects stands in for mounts where there are none: the supervisor rewrites the
// paths of calls. Its zero value changes nothing.
type Redirects struct {
	// moves is searched in order. One that leads to itself is an exception to a later one.
	moves []move
	// hidden holds the links that pass for their folders, by seen path, and hiddenBy the
	// reverse. The kernel finds what lies below one with no help.
	hidden, hiddenBy map[string]string
	// names holds the last name of each seen path, without which a relative path
	// cannot cross into it.
	names map[string]bool
	// faked identifies the host's files that are replaced. Inode 0 stands for a whole
	// device, since those of /proc and /sys do not last.
	faked map[abi.FileID]bool
	// links holds where each shown symbolic link really lies.
	links map[string]string
	// Linked marks that the command has made a symbolic link to a moved path.
	Linked bool
}

type move struct{ seen, host string }

// redirect makes the view out of files in the folder private.
func (v *View) redirect(private string, policy spec.Policy, files Files) error {
	v.names, v.faked = map[string]bool{"..": true}, map[abi.FileID]bool{}
	v.hidden, v.hiddenBy = map[string]string{}, map[string]string{}
	for _, bind := range policy.Binds {
		v.hidden[bind.To], v.hiddenBy[bind.From], v.names[filepath.Base(bind.To)] = bind.From, bind.To, true
	}
	add := func(seen, host string) {
		v.moves = append(v.moves, move{seen, host})
		v.names[filepath.Base(seen)] = true
		if seen != host && v.Plain.Holds(seen) {
			v.Plain.Starts = nil
		}
	}
	for _, path := range v.shown {
		add(path, path)
	}
	for dir := range v.private {
		// A socket's path must fit in 108 bytes, so the name is short.
		host := filepath.Join(private, dir[1:2])
		if policy.Private != "" {
			host = policy.Private + dir
		} else if err := makeTemporary(host); err != nil {
			return err
		}
		if err := standIn(v.shown, dir, host); err != nil {
			return err
		}
		add(dir, host)
		v.Writable = append(v.Writable, host)
	}
	written, err := files.write(private)
	if err != nil {
		return err
	}
	for i, root := range files.roots() {
		var stat unix.Stat_t
		if strict.Stat(root, &stat) == nil {
			if (Folders{"/proc", "/sys"}).Contain(root) {
				stat.Ino = 0
			}
			v.faked[abi.FileID{Device: stat.Dev, Inode: stat.Ino}] = true
		}
		add(root, written[i])
		if target, err := filepath.EvalSymlinks(root); err == nil && target != root {
			add(target, written[i])
		}
	}
	// A faked file may lie in a shown folder, and the first move that fits is taken.
	slices.SortStableFunc(v.moves, func(a, b move) int { return len(b.seen) - len(a.seen) })
	return v.redirectLinks(private, linksOf(policy))
}

// standIn lists in host the folders that are shown in dir, as their mount points would be.
// A getcwd that climbs through ".." looks for them there.
func standIn(shown []string, dir, host string) error {
	for _, path := range shown {
		if info, err := os.Lstat(path); err == nil && info.IsDir() && filepath.Dir(path) == dir {
			if err := os.MkdirAll(filepath.Join(host, info.Name()), 0o700); err != nil {
				return err
			}
		}
	}
	return nil
}

// Host turns a seen path into the host's.
func (r *Redirects) Host(path string) string {
	if folder, ok := r.hidden[path]; ok {
		return folder
	}
	for _, m := range r.moves {
		if rest, ok := tree.Below(m.seen, path); ok {
			if m.host == m.seen {
				break
			}
			return m.host + rest
		}
	}
	return path
}

// Seen undoes host.
func (r *Redirects) Seen(path string) string {
	if rest, ok := strings.CutPrefix(path, ownMounts); ok {
		_, rest, _ = strings.Cut(rest, "/root")
		return spec.Mounted + rest
	}
	for _, m := range r.moves {
		if rest, ok := tree.Below(m.host, path); ok && m.host != m.seen {
			return m.seen + rest
		}
	}
	for end := len(path); end > 0 && len(r.hiddenBy) > 0; end = strings.LastIndexByte(path[:end], '/') {
		if link, ok := r.hiddenBy[path[:end]]; ok {
			return link + path[end:]
		}
	}
	return path
}

// Redirecting tells whether the supervisor has paths to rewrite.
func (r *Redirects) Redirecting() bool { return len(r.moves) > 0 }

// Replaces tells whether a file of the host's is faked.
func (r *Redirects) Replaces(stat *unix.Stat_t) bool {
	return r.faked[abi.FileID{Device: stat.Dev, Inode: stat.Ino}] || r.faked[abi.FileID{Device: stat.Dev}]
}

// MayCross tells whether a relative path could lead into a moved one.
func (r *Redirects) MayCross(relative string) bool {
	for name := range strings.SplitSeq(relative, "/") {
		if r.names[name] {
			return true
		}
	}
	return false
}

// Misleads tells whether the kernel would follow a link, given by its host path, to
// another file than the command means.
func (r *Redirects) Misleads(link, target string) bool {
	dir := filepath.Dir(link)
	if filepath.IsAbs(target) {
		dir = "/"
	}
	return r.Host(filepath.Join(r.Seen(dir), target)) != filepath.Join(dir, target)
}
