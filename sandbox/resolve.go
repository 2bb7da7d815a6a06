package sandbox

import (
	"cmp"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

func procPath(tid int, name string) string { return "/proc/" + strconv.Itoa(tid) + "/" + name }

// descriptorLink is the link in /proc to a task's descriptor or working folder.
func descriptorLink(tid, fd int) string {
	if fd == unix.AT_FDCWD {
		return procPath(tid, "cwd")
	}
	return procPath(tid, "fd/"+strconv.Itoa(fd))
}

// descriptorPath is empty for a descriptor that is not open, and past PATH_MAX.
func descriptorPath(tid, fd int) string {
	path := strict.ReadLink(descriptorLink(tid, fd))
	if path == "" {
		strict.Watchable(tid)
	}
	return path
}

func isOpen(tid, fd int) bool {
	return fd == unix.AT_FDCWD || strict.Lstat(descriptorLink(tid, fd), new(unix.Stat_t)) == nil
}

func (r pathRef) descriptor(c *intercept.Call) int {
	if r.dir == none {
		return unix.AT_FDCWD
	}
	return c.Int(r.dir)
}

// given is the path as the call has it: empty where the descriptor is the file.
func (r pathRef) given(c *intercept.Call) (string, bool) {
	if r.path == none || c.Args[r.path] == 0 {
		return "", r.dir != none
	}
	return c.Path(r.path)
}

// throughProc is a path by which the supervisor reaches the same file as the call.
func throughProc(c *intercept.Call, ref pathRef, given string) string {
	switch {
	case filepath.IsAbs(given):
		return given
	case given == "":
		return descriptorLink(c.TID, ref.descriptor(c))
	default:
		return descriptorLink(c.TID, ref.descriptor(c)) + "/" + given
	}
}

// linkFlag goes with [throughProc], where a descriptor's own link must be followed.
func linkFlag(c *intercept.Call, ref pathRef, given string) uint64 {
	if given == "" || ref.follows(c) {
		return 0
	}
	return unix.AT_SYMLINK_NOFOLLOW
}

// baseOf is the folder that a path starts from. It is empty if that is unknown,
// as where it is deeper than PATH_MAX.
func (s *supervisor) baseOf(c *intercept.Call, ref pathRef, given string) string {
	if filepath.IsAbs(given) {
		return s.rootOf(c.TID)
	}
	if fd := ref.descriptor(c); fd != unix.AT_FDCWD {
		return descriptorPath(c.TID, fd)
	}
	return s.workingFolder(c.Process, c.TID)
}

// rootRules note a change of root, after which an absolute path means more than it says.
func (s *supervisor) rootRules() []intercept.Rule {
	return []intercept.Rule{{Call: "chroot", Handle: func(c *intercept.Call) {
		s.chrooted = true
		s.barDetours(c)
	}}}
}

func (s *supervisor) rootOf(tid int) string {
	if s.chrooted {
		return strict.ReadLink(procPath(tid, "root"))
	}
	return "/"
}

// lexicalPath makes a call's path absolute without following links.
func (s *supervisor) lexicalPath(c *intercept.Call, ref pathRef) string {
	given, ok := ref.given(c)
	if !ok {
		return ""
	}
	switch base := s.baseOf(c, ref, given); {
	case base == "":
		return ""
	case base == "/" && filepath.IsAbs(given):
		return filepath.Clean(given)
	default:
		return filepath.Join(base, given)
	}
}

// resolvedPath is the file that a call will act on, whether it exists or not. What
// has no path, such as a pipe, has the name that /proc gives it.
func (s *supervisor) resolvedPath(c *intercept.Call, ref pathRef) string {
	given, ok := ref.given(c)
	if !ok {
		return ""
	}
	path := s.baseOf(c, ref, given)
	if filepath.IsAbs(path) {
		path = s.walkerFor(c, ref.follows(c)).resolve(path, given)
	}
	if path == "" || len(path) >= unix.PathMax {
		return cmp.Or(reachedPath(c, ref, given), path)
	}
	return path
}

// reachedPath asks the kernel where a path leads. Deeper than PATH_MAX no walk
// can read a link, and one there may lead to any file.
func reachedPath(c *intercept.Call, ref pathRef, given string) string {
	flags := unix.O_PATH
	if linkFlag(c, ref, given) != 0 {
		flags |= unix.O_NOFOLLOW
	}
	fd, err := strict.Open(throughProc(c, ref, given), flags)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	return descriptorPath(unix.Getpid(), fd)
}
