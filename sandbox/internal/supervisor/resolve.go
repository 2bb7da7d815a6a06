package supervisor

import (
	"cmp"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
)

func isOpen(tid, fd int) bool {
	return fd == unix.AT_FDCWD || strict.Lstat(abi.DescriptorLink(tid, fd), new(unix.Stat_t)) == nil
}

// throughProc is a path by which the supervisor reaches the same file as the call.
func throughProc(c *intercept.Call, ref abi.PathRef, given string) string {
	switch {
	case filepath.IsAbs(given):
		return given
	case given == "":
		return abi.DescriptorLink(c.TID, ref.Descriptor(c))
	default:
		return abi.DescriptorLink(c.TID, ref.Descriptor(c)) + "/" + given
	}
}

// reachable is [throughProc] for any path, even one that means something else in each process.
func (s *supervisor) reachable(c *intercept.Call, ref abi.PathRef) string {
	given, _ := ref.Given(c)
	if given != "" && (s.chrooted || s.selfLinked || view.IsOwnDescriptor(given)) {
		return s.resolvedPath(c, ref)
	}
	return throughProc(c, ref, given)
}

// linkFlag goes with [throughProc], where a descriptor's own link must be followed.
func linkFlag(c *intercept.Call, ref abi.PathRef, given string) uint64 {
	if given == "" || ref.Follows(c) {
		return 0
	}
	return unix.AT_SYMLINK_NOFOLLOW
}

// baseOf is the folder that a path starts from. It is empty if that is unknown,
// as where it is deeper than PATH_MAX.
func (s *supervisor) baseOf(c *intercept.Call, ref abi.PathRef, given string) string {
	if filepath.IsAbs(given) {
		return s.rootOf(c.TID)
	}
	return abi.DescriptorPath(c.TID, ref.Descriptor(c))
}

// rootRules note a change of root, after which an absolute path means more than it says.
func (s *supervisor) rootRules() []intercept.Rule {
	return []intercept.Rule{{Call: "chroot", Handle: func(c *intercept.Call) {
		s.chrooted = true
		s.outerPath(c.Process, c.TID, "/") // its mounts are listed in full only until then
		s.barDetours(c)
	}}}
}

func (s *supervisor) rootOf(tid int) string {
	if s.chrooted {
		return strict.ReadLink(abi.ProcPath(tid, "root"))
	}
	return "/"
}

// lexicalPath makes a call's path absolute without following links.
func (s *supervisor) lexicalPath(c *intercept.Call, ref abi.PathRef) string {
	given, ok := ref.Given(c)
	if !ok {
		return ""
	}
	switch base := s.baseOf(c, ref, given); {
	case base == "":
		return ""
	case base == "/" && filepath.IsAbs(given):
		return s.outerPath(c.Process, c.TID, filepath.Clean(given))
	default:
		return s.outerPath(c.Process, c.TID, filepath.Join(base, given))
	}
}

// resolvedPath is the file that a call will act on, whether it exists or not. What
// has no path, such as a pipe, has the name that /proc gives it.
func (s *supervisor) resolvedPath(c *intercept.Call, ref abi.PathRef) string {
	given, ok := ref.Given(c)
	if !ok {
		return ""
	}
	if given == "" {
		return s.descriptorPath(c.Process, c.TID, ref.Descriptor(c))
	}
	path := s.walk(c, ref, given, ref.Follows(c))
	if path == "" || len(path) >= unix.PathMax {
		return cmp.Or(s.outerPath(c.Process, c.TID, reachedPath(c, ref, given)), path)
	}
	return path
}

// walk follows a path name by name.
func (s *supervisor) walk(c *intercept.Call, ref abi.PathRef, given string, follow bool) string {
	base := s.baseOf(c, ref, given)
	if !filepath.IsAbs(base) {
		return base
	}
	walker := s.walkerFor(c, follow)
	if !s.Policy.Nesting {
		return walker.Resolve(base, given)
	}
	mounts := s.mountsOf(c.Process, c.TID)
	walker.KeepDescriptor, walker.Host = true, func(path string) string { return s.view.Outer(mounts, c.TID, path) }
	path := walker.Host(walker.Resolve(base, given))
	if own, err := filepath.Match("/proc/[0-9]*/fd/*", path); own && err == nil && follow {
		return s.linkedPath(c.Process, c.TID, path, cmp.Or(strict.ReadLink(path), path))
	}
	return path
}

// reachedPath asks the kernel where a path leads. Deeper than PATH_MAX no walk
// can read a link, and one there may lead to any file.
func reachedPath(c *intercept.Call, ref abi.PathRef, given string) string {
	flags := unix.O_PATH
	if linkFlag(c, ref, given) != 0 {
		flags |= unix.O_NOFOLLOW
	}
	fd, err := strict.Open(throughProc(c, ref, given), flags)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	return abi.DescriptorPath(unix.Getpid(), fd)
}

// walkerFor walks the host's paths, as the kernel does for the call's task.
func (s *supervisor) walkerFor(c *intercept.Call, follow bool) view.Walker {
	return view.Walker{PID: c.Process.PID, TID: c.TID, Root: s.rootOf(c.TID), Follow: follow}
}
