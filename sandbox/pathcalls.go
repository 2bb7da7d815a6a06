package sandbox

import (
	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// pathCall is a system call that names files.
type pathCall struct {
	name   string
	effect effect
	paths  []pathRef
}

// effect is what a call does to the last of its paths.
type effect int

const (
	looks effect = iota
	asksRights
	stats
	readsLink
	opens
	executes
	makes
	makesLink
	removes
	renames
	hardLinks
	alters // in a way that Landlock does not govern
	chowns // likewise
)

// none marks an argument that a call lacks.
const none = -1

// pathRef says which arguments of a call name one file.
type pathRef struct {
	dir, path int
	// flags is the argument that may turn follow round, by the bit in flip.
	flags  int
	flip   uint64
	follow bool
}

func byPath(path int) pathRef  { return at(none, path) }
func byDescriptor() pathRef    { return at(0, none) }
func at(dir, path int) pathRef { return pathRef{dir: dir, path: path, flags: none, follow: true} }

func (r pathRef) link() pathRef { r.follow = false; return r }

func (r pathRef) unless(flags int, bit uint64) pathRef { r.flags, r.flip = flags, bit; return r }

// next is the argument after those that name the file.
func (r pathRef) next() int { return max(r.dir, r.path) + 1 }

// follows tells whether a symbolic link at the end of the path is followed.
func (r pathRef) follows(c *intercept.Call) bool {
	return r.follow != (r.flags != none && c.Args[r.flags]&r.flip != 0)
}

// pathCalls lists the calls of both architectures.
func pathCalls() (calls []pathCall) {
	add := func(effect effect, paths []pathRef, names ...string) {
		for _, name := range names {
			calls = append(calls, pathCall{name, effect, paths})
		}
	}
	one := func(effect effect, path pathRef, names ...string) { add(effect, []pathRef{path}, names...) }
	const noFollow = unix.AT_SYMLINK_NOFOLLOW

	one(looks, byPath(0), "chdir", "chroot", "statfs", "statfs64", "getxattr", "listxattr")
	one(looks, byPath(0).link(), "lgetxattr", "llistxattr")
	one(looks, byPath(1), "inotify_add_watch")

	one(asksRights, byPath(0), "access")
	one(asksRights, at(0, 1), "faccessat")
	one(asksRights, at(0, 1).unless(3, noFollow), "faccessat2")

	one(stats, byPath(0), "stat", "stat64")
	one(stats, byPath(0).link(), "lstat", "lstat64")
	one(stats, byDescriptor(), "fstat", "fstat64")
	one(stats, at(0, 1).unless(3, noFollow), "newfstatat", "fstatat64")
	one(stats, at(0, 1).unless(2, noFollow), "statx")

	one(readsLink, byPath(0).link(), "readlink")
	one(readsLink, at(0, 1).link(), "readlinkat")

	one(opens, byPath(0), "creat")
	one(opens, byPath(0).unless(1, unix.O_NOFOLLOW), "open")
	one(opens, at(0, 1).unless(2, unix.O_NOFOLLOW), "openat")

	one(executes, byPath(0), "execve")
	one(executes, at(0, 1).unless(4, noFollow), "execveat")

	one(makes, byPath(0).link(), "mkdir", "mknod")
	one(makes, at(0, 1).link(), "mkdirat", "mknodat")
	one(makesLink, byPath(1).link(), "symlink")
	one(makesLink, at(1, 2).link(), "symlinkat")
	one(removes, byPath(0).link(), "unlink", "rmdir")
	one(removes, at(0, 1).link(), "unlinkat")

	add(renames, []pathRef{byPath(0).link(), byPath(1).link()}, "rename")
	add(renames, []pathRef{at(0, 1).link(), at(2, 3).link()}, "renameat", "renameat2")
	add(hardLinks, []pathRef{byPath(0).link(), byPath(1).link()}, "link")
	add(hardLinks, []pathRef{at(0, 1).link().unless(4, unix.AT_SYMLINK_FOLLOW), at(2, 3).link()}, "linkat")

	one(alters, byPath(0), "chmod", "truncate", "truncate64", "utime", "utimes", "setxattr", "removexattr")
	one(alters, byPath(0).link(), "lsetxattr", "lremovexattr")
	one(alters, byDescriptor(), "fchmod", "fsetxattr", "fremovexattr")
	one(alters, at(0, 1), "fchmodat", "futimesat")
	one(alters, at(0, 1).unless(3, noFollow), "fchmodat2", "utimensat", "utimensat_time64")

	one(chowns, byPath(0), "chown", "chown32")
	one(chowns, byPath(0).link(), "lchown", "lchown32")
	one(chowns, byDescriptor(), "fchown", "fchown32")
	one(chowns, at(0, 1).unless(4, noFollow), "fchownat")
	return calls
}
