// Package view makes the file system that a command sees: its private folders, its binds and
// its faked files, by mounts or else by a table of paths to redirect.
package view

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/wire"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// View is the file system as the command sees it. Where mounts work they make it,
// and every path means what it says. Elsewhere the supervisor redirects paths, and
// a "seen" path may differ from the "host" path behind it.
type View struct {
	// Writable, Temporary and Traced hold host paths. What is shown is not
	// Temporary, though it may lie in a folder that is.
	Writable, Temporary, Traced, shown Folders
	// readOnly holds the binds that take a part of a writable folder away.
	readOnly Folders
	// private holds the temporary folders that are the run's own, by seen path,
	// each with a descriptor for the host's folder of that name.
	private map[string]int
	// Plain is where detours may answer.
	Plain Plain
	// Faked and outer, the mounts that the command starts with, are kept under [spec.Policy.Nesting].
	Faked Files
	outer *Mounts
	Redirects
}

// New makes the view. fakeFiles is called once the root and the binds are in place.
func New(req *wire.Request, fakeFiles func() Files) (*View, error) {
	defer unix.Umask(unix.Umask(0o022))
	v := &View{Writable: slices.Clone(req.Policy.Writable), private: map[string]int{}}
	v.Traced = slices.Concat(req.Policy.Writable, slices.DeleteFunc(slices.Clone(req.Policy.Readable), Folders(req.Policy.System).Contain))
	for _, bind := range req.Policy.Binds {
		if v.Traced = append(v.Traced, bind.To); !bind.ReadOnly {
			v.Writable = append(v.Writable, bind.To)
		}
	}
	for _, bind := range req.Policy.Binds {
		if bind.ReadOnly && req.Namespaces.Mount && !slices.ContainsFunc(v.Writable, Folders{bind.To}.Contain) {
			v.readOnly = append(v.readOnly, bind.To)
		}
	}
	for _, dir := range spec.PrivateFolders() {
		// One that is a link leads to another of them.
		if fd, err := strict.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW); err == nil && !v.Writable.Contain(dir) {
			v.private[dir] = fd
		}
	}
	if kept := req.Policy.Private; kept != "" {
		for dir := range v.private {
			if err := makeTemporary(kept + dir); err != nil {
				return nil, err
			}
		}
	}
	v.shown = v.stillShown(req)
	v.Plain.Starts = systemStarts(plainFolders(req.Policy.System), v.Traced)
	if req.Namespaces.Mount {
		return v, v.mount(req.Policy, fakeFiles)
	}
	err := v.redirect(req.Private, req.Policy, fakeFiles())
	// Shells and compilers look for many programs in each folder on PATH.
	for _, dir := range req.SearchPath() {
		if v.isFixed(dir) && !v.Plain.Holds(dir+"/") && !v.Plain.Searches(dir+"/") {
			v.Plain.Searched = append(v.Plain.Searched, dir+"/")
		}
	}
	return v, err
}

// isFixed tells whether all below a folder is where it seems, and stays so.
func (v *View) isFixed(dir string) bool {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil || !filepath.IsAbs(dir) || filepath.Clean(dir) != dir {
		return false
	}
	special := slices.Concat(v.Writable, spec.PrivateFolders(), Folders{"/proc", "/dev"}, slices.Collect(maps.Keys(v.hidden)))
	for _, m := range v.moves {
		special = append(special, m.seen)
	}
	return !slices.ContainsFunc([]string{dir, resolved}, func(dir string) bool {
		return special.Contain(dir) || slices.ContainsFunc(special, Folders{dir}.Contain)
	})
}

func makeTemporary(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return unix.Chmod(dir, 0o1777)
}

// plainFolders leaves out those that no detour may pass over, since they hold a private
// folder or files that are faked or noted.
func plainFolders(system []string) []string {
	watched := Folders{"/proc"}
	for _, file := range factFiles {
		watched = append(watched, file.path)
	}
	return slices.DeleteFunc(slices.Clone(system), func(dir string) bool {
		return watched.Contain(dir) || slices.ContainsFunc(slices.Concat(watched, spec.PrivateFolders()), Folders{dir}.Contain)
	})
}

// systemStarts lists the beginnings of the paths of programs, libraries, the dynamic
// loader's settings and [Policy.System]. There are none if anything there is traced.
func systemStarts(more []string, traced Folders) []string {
	system := Plain{Starts: []string{"/usr/", "/lib/", "/lib64/", "/etc/ld."}}
	for _, dir := range more {
		system.Starts = append(system.Starts, dir+"/")
	}
	overlaps := func(dir string) bool { return system.Holds(dir+"/") || Folders{"/etc"}.Contain(dir) }
	if strict.ReadLink("/usr") != "" || strict.ReadLink("/etc") != "" || slices.ContainsFunc(traced, overlaps) || slices.ContainsFunc(system.Starts, traced.Contain) {
		return nil
	}
	return system.Starts
}

// WritableDevices are those that any program takes for granted.
func WritableDevices() Folders {
	return Folders{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"}
}

// MayWrite takes a host path.
func (v *View) MayWrite(path string) bool {
	return v.Writable.Contain(path) && !v.readOnly.Contain(path) || v.Temporary.Contain(path) && !v.shown.Contain(path) || strings.HasPrefix(path, ownMounts)
}

// IsTraced tells whether the use of a host path is recorded.
func (v *View) IsTraced(path string) bool { return v.Traced.Contain(path) || v.MayWrite(path) }

// stillShown lists the entries of the host's temporary folders that the command
// needs, such as its source or toolchain. Each shows in the private folder too.
func (v *View) stillShown(req *wire.Request) Folders {
	needed := slices.Concat(req.Policy.Writable, req.Policy.Readable, []string{req.Dir, req.Private})
	if !req.Namespaces.Mount {
		needed = append(needed, req.Policy.Private)
	}
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n:=,;'\"", r) })
	}
	for _, entry := range req.Env {
		for _, word := range words(entry) {
			needed = append(needed, word[max(0, strings.IndexByte(word, '/')):]) // -I/tmp/include too
		}
	}
	for _, arg := range req.Args {
		// A name inside a shell line is as likely one that the line is going to write.
		needed = append(needed, arg)
		needed = append(needed, slices.DeleteFunc(words(arg), func(word string) bool {
			info, err := os.Stat(word)
			return err != nil || info.IsDir() || info.Mode()&0o111 == 0
		})...)
	}
	var shown Folders
	for _, path := range needed {
		if top := v.topEntry(filepath.Clean(path)); top != "" && !shown.Contain(top) && strict.Exists(top) {
			shown = append(shown, top)
		}
	}
	return shown
}

// topEntry cuts a path down to an entry of a private folder, or else to nothing.
func (v *View) topEntry(path string) string {
	for dir := range v.private {
		if rest, ok := tree.Below(dir, path); ok && rest != "" {
			name, _, _ := strings.Cut(rest[1:], "/")
			return dir + "/" + name
		}
	}
	return ""
}

// Hides tells whether the host has a file at this seen path in a private folder.
func (v *View) Hides(path string) bool {
	for dir, fd := range v.private {
		if rest, ok := tree.Below(dir, path); ok && rest != "" {
			return unix.Faccessat(fd, rest[1:], unix.F_OK, 0) == nil
		}
	}
	return false
}

// Folders is a set of clean paths, each standing for all below it too.
type Folders []string

// Contain tells whether a path is at or below one of them.
func (f Folders) Contain(path string) bool {
	return slices.ContainsFunc(f, func(dir string) bool {
		_, ok := tree.Below(dir, path)
		return ok
	})
}

// Plain says where the supervisor changes and records nothing.
type Plain struct {
	// Starts holds beginnings of paths.
	Starts []string
	// Searched holds further beginnings, below which no path is redirected.
	Searched []string
	// Mounts holds ids of mounts, of which the first few count.
	Mounts []uint32
}

// Holds tells whether a path has one of the starts.
func (p Plain) Holds(path string) bool {
	return slices.ContainsFunc(p.Starts, func(start string) bool { return strings.HasPrefix(path, start) || path+"/" == start })
}

// Searches tells whether a path lies in one of the searched folders.
func (p Plain) Searches(path string) bool { return Plain{Starts: p.Searched}.Holds(path) }
