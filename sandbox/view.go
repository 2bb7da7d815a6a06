package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/vdso"
)

// view is the file system as the command sees it. Where mounts work they make it,
// and every path means what it says. Elsewhere the supervisor redirects paths, and
// a "seen" path may differ from the "host" path behind it.
type view struct {
	// writable, temporary and traced hold host paths. What is shown is not
	// temporary, though it may lie in a folder that is.
	writable, temporary, shown, traced folders
	// readOnly holds the binds that take a part of a writable folder away.
	readOnly folders
	// private holds the temporary folders that are the run's own, by seen path,
	// each with a descriptor for the host's folder of that name.
	private map[string]int
	// sealed marks that all else is mounted read-only, so that Landlock is not needed.
	sealed bool
	// system is where detours may answer.
	system vdso.System
	redirects
}

func newView(req *request, fakeFiles func() fileSet) (*view, error) {
	defer unix.Umask(unix.Umask(0o022))
	v := &view{writable: slices.Clone(req.Policy.Writable), private: map[string]int{}}
	v.traced = slices.Concat(req.Policy.Writable, slices.DeleteFunc(slices.Clone(req.Policy.Readable), folders(req.Policy.System).contain))
	for _, bind := range req.Policy.Binds {
		if v.traced = append(v.traced, bind.To); !bind.ReadOnly {
			v.writable = append(v.writable, bind.To)
		}
	}
	for _, bind := range req.Policy.Binds {
		if bind.ReadOnly && req.Namespaces.Mount && !slices.ContainsFunc(v.writable, folders{bind.To}.contain) {
			v.readOnly = append(v.readOnly, bind.To)
		}
	}
	for _, dir := range PrivateFolders() {
		// One that is a link leads to another of them.
		if fd, err := strict.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW); err == nil && !v.writable.contain(dir) {
			v.private[dir] = fd
		}
	}
	v.shown = v.stillShown(req)
	v.system.Starts = systemStarts(plainFolders(req.Policy.System), v.traced)
	if req.Namespaces.Mount {
		return v, v.mount(req.Policy, fakeFiles)
	}
	return v, v.redirect(req.Private, req.Policy.Binds, fakeFiles())
}

// plainFolders leaves out those that no detour may pass over, since they hold a private
// folder or files that are faked or noted.
func plainFolders(system []string) []string {
	watched := folders{"/proc"}
	for _, file := range factFiles {
		watched = append(watched, file.path)
	}
	return slices.DeleteFunc(slices.Clone(system), func(dir string) bool {
		return watched.contain(dir) || slices.ContainsFunc(slices.Concat(watched, PrivateFolders()), folders{dir}.contain)
	})
}

// systemStarts lists the beginnings of the paths of programs, libraries, the dynamic
// loader's settings and [Policy.System]. There are none if anything there is traced.
func systemStarts(more []string, traced folders) []string {
	system := vdso.System{Starts: []string{"/usr", "/lib", "/etc/ld."}}
	for _, dir := range more {
		system.Starts = append(system.Starts, dir+"/")
	}
	overlaps := func(dir string) bool { return system.Holds(dir+"/") || folders{"/etc"}.contain(dir) }
	if strict.ReadLink("/usr") != "" || strict.ReadLink("/etc") != "" || slices.ContainsFunc(traced, overlaps) || slices.ContainsFunc(system.Starts, traced.contain) {
		return nil
	}
	return system.Starts
}

func (v *view) mayWrite(path string) bool {
	return v.writable.contain(path) && !v.readOnly.contain(path) || v.temporary.contain(path) && !v.shown.contain(path)
}

func (v *view) isTraced(path string) bool { return v.traced.contain(path) || v.mayWrite(path) }

// stillShown lists the entries of the host's temporary folders that the command
// needs, such as its source or toolchain. Each shows in the private folder too.
func (v *view) stillShown(req *request) folders {
	needed := slices.Concat(req.Policy.Writable, req.Policy.Readable, []string{req.Dir, req.Private})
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
	var shown folders
	for _, path := range needed {
		if top := v.topEntry(filepath.Clean(path)); top != "" && !shown.contain(top) && strict.Exists(top) {
			shown = append(shown, top)
		}
	}
	return shown
}

// topEntry cuts a path down to an entry of a private folder, or else to nothing.
func (v *view) topEntry(path string) string {
	for dir := range v.private {
		if rest, ok := tree.Below(dir, path); ok && rest != "" {
			name, _, _ := strings.Cut(rest[1:], "/")
			return dir + "/" + name
		}
	}
	return ""
}

// hides tells whether the host has a file at this seen path in a private folder.
func (v *view) hides(path string) bool {
	for dir, fd := range v.private {
		if rest, ok := tree.Below(dir, path); ok && rest != "" {
			return unix.Faccessat(fd, rest[1:], unix.F_OK, 0) == nil
		}
	}
	return false
}
