package supervisor

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// nestingRules follow the command's own namespaces, or else refuse it their use.
func (s *supervisor) nestingRules() (rules []intercept.Rule) {
	add := func(handle func(*intercept.Call), names ...string) {
		for _, name := range names {
			rules = append(rules, intercept.Rule{Call: name, Handle: handle, Stop: s.Policy.Nesting})
		}
	}
	if !s.Policy.Nesting {
		add(func(c *intercept.Call) {
			s.deny(c, spec.DeniedNamespace, c.Name)
			c.Fail(unix.EPERM)
		}, "mount", "pivot_root", "move_mount", "sethostname", "setdomainname")
		return append(rules, intercept.Rule{Call: "openat2", Errno: unix.ENOSYS})
	}
	// bwrap cannot do without it, but opens no file to read or write.
	rules = append(rules, intercept.Rule{Call: "openat2", Handle: func(c *intercept.Call) {
		if flags, _ := c.Pair(c.Args[2]); flags&(unix.O_PATH|unix.O_DIRECTORY) == 0 { // with which struct open_how begins
			c.Fail(unix.ENOSYS)
		}
	}})
	add(s.mountWhole, "mount")
	add(func(c *intercept.Call) {
		if ref := abi.ByFolderAndPath(); c.Args[2]&unix.OPEN_TREE_CLONE != 0 && s.outside(s.resolvedPath(c, ref)) {
			c.SetArg(2, c.Args[2]|unix.AT_RECURSIVE)
		}
	}, "open_tree")
	add(func(c *intercept.Call) { c.SetArg(1, c.Args[1]|unix.MNT_DETACH) }, "umount2") // with what came along
	add(func(c *intercept.Call) { c.OnSuccess(func() { s.remounts++ }) }, "mount", "pivot_root", "move_mount", "umount", "umount2", "setns")
	// A namespace with one id has no groups to choose from, but buildah insists.
	add(func(c *intercept.Call) {
		if state, _ := strict.ReadFile(abi.ProcPath(c.TID, "setgroups")); string(state) == "deny\n" && s.isNested(c.TID) {
			c.Return(0)
		}
	}, "setgroups", "setgroups32")
	if s.Namespaces.Nesting.IsDisguised() {
		rules = append(rules, intercept.Rule{Call: "capget", Handle: s.hideRights},
			// mount(8) makes sure that an ordinary user cannot become root.
			intercept.Rule{Call: "setuid", When: [][]intercept.Cond{{intercept.Is(0, 0)}}, Handle: func(c *intercept.Call) {
				if !s.isNested(c.TID) {
					c.Fail(unix.EPERM)
				}
			}})
	}
	return rules
}

// mountWhole gets round what the kernel refuses in a user namespace: to bind a folder of the host's without
// the faked files in it, and to mount /proc or /sys anew for a namespace that is not the command's own.
func (s *supervisor) mountWhole(c *intercept.Call) {
	const source, kind, flags = 0, 2, 3
	shares := func(namespace string) bool {
		return strict.ReadLink(abi.ProcPath(c.TID, namespace)) == strict.ReadLink("/proc/self/"+namespace)
	}
	switch name, _ := c.Path(kind); {
	case c.Args[flags]&(unix.MS_REMOUNT|unix.MS_MOVE) != 0:
	case c.Args[flags]&unix.MS_BIND != 0:
		if s.outside(s.resolvedPath(c, abi.ByPath(source))) {
			c.SetArg(flags, c.Args[flags]|unix.MS_REC)
		}
	case name == "proc" && shares("ns/pid") || name == "sysfs" && shares("ns/net"):
		c.SetPath(source, view.KernelFolder(name))
		c.SetArg(flags, unix.MS_BIND|unix.MS_REC)
	}
}

// hideRights has root that is shown as an ordinary user seem to have none, or bwrap would refuse to run.
func (s *supervisor) hideRights(c *intercept.Call) {
	if version := make([]byte, 4); c.Args[1] != 0 && !s.isNested(c.TID) && c.Read(c.Args[0], version) {
		sets := make([]byte, 24)
		if abi.At(0, 4).Get(version) == unix.LINUX_CAPABILITY_VERSION_1 {
			sets = sets[:12]
		}
		c.OnSuccess(func() { c.Write(c.Args[1], sets) })
	}
}

// isNested tells whether a task is in a user namespace that the command made.
func (s *supervisor) isNested(tid int) bool { return userNamespace(tid) != s.userNamespace }

func userNamespace(tid int) string { return strict.ReadLink(abi.ProcPath(tid, "ns/user")) }

// mountsSeen is a process's mounts, and when they were read.
type mountsSeen struct {
	*view.Mounts
	namespace, root string
	remounts        int
}

func (s *supervisor) mountsOf(p *intercept.Process, tid int) *view.Mounts {
	seen := &stateOf(p).mounts
	if now := (mountsSeen{seen.Mounts, strict.ReadLink(abi.ProcPath(tid, "ns/mnt")), s.rootOf(tid), s.remounts}); now != *seen {
		now.Mounts = view.ReadMounts(tid, now.root, seen.Mounts)
		*seen = now
	}
	return seen.Mounts
}

// outerPath takes a path through a task's own mounts, to the one by which the supervisor knows the file.
func (s *supervisor) outerPath(p *intercept.Process, tid int, path string) string {
	if !s.Policy.Nesting || !filepath.IsAbs(path) {
		return path
	}
	return s.view.Outer(s.mountsOf(p, tid), tid, path)
}

func (s *supervisor) descriptorPath(p *intercept.Process, tid, fd int) string {
	return s.linkedPath(p, tid, abi.DescriptorLink(tid, fd), abi.DescriptorPath(tid, fd))
}

// linkedPath is outerPath for the target of a link in /proc. A file that was opened outside has its path from there.
func (s *supervisor) linkedPath(p *intercept.Process, tid int, link, target string) string {
	outer := s.outerPath(p, tid, target)
	if outer != target && (strings.HasPrefix(target, "/memfd:") || !sameFile(link, outer) && sameFile(link, target)) {
		return target
	}
	return outer
}

// openFakedFile answers in a /proc that the command has mounted, which nothing covers.
func (s *supervisor) openFakedFile(c *intercept.Call, ref abi.PathRef) {
	if s.remounts == 0 {
		return
	}
	if path := s.resolvedPath(c, ref); strings.HasPrefix(path, "/proc/") {
		if content, faked := s.view.Faked[path]; faked {
			c.ReturnFile([]byte(content), abi.OpenFlags(c, ref))
		}
	}
}

// chownNested notes an owner for whom a namespace has no id. An image's files have several, and its builder here has one.
func (s *supervisor) chownNested(c *intercept.Call, ref abi.PathRef) {
	c.OnExit(func(result int64) int64 {
		unmapped := result == -int64(unix.EINVAL)
		if unmapped && !s.isNested(c.TID) {
			return -int64(unix.EPERM)
		}
		if !unmapped && (result != 0 || len(s.givenAway) == 0) {
			return result
		}
		stat, err := s.statOf(c, ref)
		id := abi.FileID{Device: stat.Dev, Inode: stat.Ino}
		owner, noted := s.givenAway[id] // or else root's, as all is in there
		if err != nil || !unmapped && !noted {
			return result
		}
		for i := range owner {
			if wanted, given := idArg(c, ref.Next()+i); given {
				owner[i] = wanted
			}
		}
		s.givenAway[id] = owner
		return 0
	})
}
