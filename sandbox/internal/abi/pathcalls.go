package abi

import (
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// PathCall is a system call that names files.
type PathCall struct {
	Name   string
	Effect Effect
	Paths  []PathRef
}

// Effect is what a call does to the last of its paths.
type Effect int

// The effects.
const (
	Looks Effect = iota
	AsksRights
	Stats
	ReadsLink
	Opens
	Executes
	Makes
	MakesLink
	Removes
	Renames
	HardLinks
	Alters // in a way that Landlock does not govern
	Chowns // likewise
)

// None marks an argument that a call lacks.
const None = -1

// PathRef says which arguments of a call name one file.
type PathRef struct {
	dir, Path int
	// Flags is the argument that may turn follow round, by the bit in flip.
	Flags  int
	flip   uint64
	follow bool
}

// ByPath is a file that one argument names.
func ByPath(path int) PathRef { return at(None, path) }

// ByFolderAndPath is a file that the first two arguments name.
func ByFolderAndPath() PathRef { return at(0, 1) }

// ByDescriptor is the file that the first argument has open.
func ByDescriptor() PathRef { return at(0, None) }

func at(dir, path int) PathRef { return PathRef{dir: dir, Path: path, Flags: None, follow: true} }

func (r PathRef) link() PathRef { r.follow = false; return r }

func (r PathRef) unless(flags int, bit uint64) PathRef { r.Flags, r.flip = flags, bit; return r }

// Next is the argument after those that name the file.
func (r PathRef) Next() int { return max(r.dir, r.Path) + 1 }

// Follows tells whether a symbolic link at the end of the path is followed.
func (r PathRef) Follows(c *intercept.Call) bool {
	return r.follow != (r.Flags != None && c.Args[r.Flags]&r.flip != 0)
}

// PathCalls lists the calls of every architecture.
func PathCalls() (calls []PathCall) {
	add := func(kind Effect, paths []PathRef, names ...string) {
		for _, name := range names {
			calls = append(calls, PathCall{name, kind, paths})
		}
	}
	one := func(kind Effect, path PathRef, names ...string) { add(kind, []PathRef{path}, names...) }
	const noFollow = unix.AT_SYMLINK_NOFOLLOW

	one(Looks, ByPath(0), "chdir", "chroot", "statfs", "statfs64", "getxattr", "listxattr")
	one(Looks, ByPath(0).link(), "lgetxattr", "llistxattr")
	one(Looks, ByPath(1), "inotify_add_watch")

	one(AsksRights, ByPath(0), "access")
	one(AsksRights, at(0, 1), "faccessat")
	one(AsksRights, at(0, 1).unless(3, noFollow), "faccessat2")

	one(Stats, ByPath(0), "stat", "stat64")
	one(Stats, ByPath(0).link(), "lstat", "lstat64")
	one(Stats, ByDescriptor(), "fstat", "fstat64")
	one(Stats, at(0, 1).unless(3, noFollow), "newfstatat", "fstatat64")
	one(Stats, at(0, 1).unless(2, noFollow), "statx")

	one(ReadsLink, ByPath(0).link(), "readlink")
	one(ReadsLink, at(0, 1).link(), "readlinkat")

	one(Opens, ByPath(0), "creat")
	one(Opens, ByPath(0).unless(1, unix.O_NOFOLLOW), "open")
	one(Opens, at(0, 1).unless(2, unix.O_NOFOLLOW), "openat")

	one(Executes, ByPath(0), "execve")
	one(Executes, at(0, 1).unless(4, noFollow), "execveat")

	one(Makes, ByPath(0).link(), "mkdir", "mknod")
	one(Makes, at(0, 1).link(), "mkdirat", "mknodat")
	one(MakesLink, ByPath(1).link(), "symlink")
	one(MakesLink, at(1, 2).link(), "symlinkat")
	one(Removes, ByPath(0).link(), "unlink", "rmdir")
	one(Removes, at(0, 1).link(), "unlinkat")

	add(Renames, []PathRef{ByPath(0).link(), ByPath(1).link()}, "rename")
	add(Renames, []PathRef{at(0, 1).link(), at(2, 3).link()}, "renameat", "renameat2")
	add(HardLinks, []PathRef{ByPath(0).link(), ByPath(1).link()}, "link")
	add(HardLinks, []PathRef{at(0, 1).link().unless(4, unix.AT_SYMLINK_FOLLOW), at(2, 3).link()}, "linkat")

	one(Alters, ByPath(0), "chmod", "truncate", "truncate64", "utime", "utimes", "setxattr", "removexattr")
	one(Alters, ByPath(0).link(), "lsetxattr", "lremovexattr")
	one(Alters, ByDescriptor(), "fchmod", "fsetxattr", "fremovexattr")
	one(Alters, at(0, 1), "fchmodat", "futimesat")
	one(Alters, at(0, 1).unless(3, noFollow), "fchmodat2", "utimensat", "utimensat_time64")

	one(Chowns, ByPath(0), "chown", "chown32")
	one(Chowns, ByPath(0).link(), "lchown", "lchown32")
	one(Chowns, ByDescriptor(), "fchown", "fchown32")
	one(Chowns, at(0, 1).unless(4, noFollow), "fchownat")
	return calls
}

// Descriptor is the folder that the path starts from.
func (r PathRef) Descriptor(c *intercept.Call) int {
	if r.dir == None {
		return unix.AT_FDCWD
	}
	return c.Int(r.dir)
}

// Given is the path as the call has it: empty where the descriptor is the file.
func (r PathRef) Given(c *intercept.Call) (string, bool) {
	if r.Path == None || c.Args[r.Path] == 0 {
		return "", r.dir != None
	}
	return c.Path(r.Path)
}

// OpenFlags are those of a call that opens the file.
func OpenFlags(c *intercept.Call, ref PathRef) uint64 {
	if ref.Flags == None {
		return unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC // creat
	}
	return c.Args[ref.Flags]
}

// ProcPath is a file in a task's folder of /proc.
func ProcPath(tid int, name string) string { return "/proc/" + strconv.Itoa(tid) + "/" + name }

// DescriptorLink is the link in /proc to a task's descriptor or working folder.
func DescriptorLink(tid, fd int) string {
	if fd == unix.AT_FDCWD {
		return ProcPath(tid, "cwd")
	}
	return ProcPath(tid, "fd/"+strconv.Itoa(fd))
}

// DescriptorPath is empty for a descriptor that is not open, and past PATH_MAX.
func DescriptorPath(tid, fd int) string {
	path := strict.ReadLink(DescriptorLink(tid, fd))
	if path == "" {
		strict.Watchable(tid)
	}
	return path
}

// ProtocolOf is the kernel's name for that of the socket in a call's first argument, such as "UDPv6".
func ProtocolOf(c *intercept.Call) string {
	var name [32]byte
	if _, err := unix.Getxattr(DescriptorLink(c.TID, c.Int(0)), "system.sockprotoname", name[:]); strict.OfFile("getxattr", err) == unix.EACCES {
		strict.Watchable(c.TID)
	}
	return unix.ByteSliceToString(name[:])
}
