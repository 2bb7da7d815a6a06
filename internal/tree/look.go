package tree

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Look is the permissions and times of a copy.
type Look struct {
	Perm         uint32
	ATime, MTime time.Time
	// Unshared gives a hard link a file of its own.
	Unshared bool
}

func (c *copying) look(node *Node) Look {
	look := Look{Perm: node.Mode, ATime: node.MTime, MTime: node.MTime}
	if c.Look != nil {
		look = c.Look(node)
	}
	look.Perm = look.Perm&0o7777 | unix.S_IRUSR
	if node.IsDir() {
		look.Perm |= unix.S_IRWXU
	}
	return look
}

func (l Look) times() [2]unix.Timespec {
	return [2]unix.Timespec{
		{Sec: l.ATime.Unix(), Nsec: int64(l.ATime.Nanosecond())},
		{Sec: l.MTime.Unix(), Nsec: int64(l.MTime.Nanosecond())},
	}
}

// finish gives a copy its look and records its stamp.
func (c *copying) finish(node *Node, to entry) error {
	look := c.look(node)
	if node.Type() != unix.S_IFLNK {
		if err := unix.Fchmodat(to.dir.fd, to.name, look.Perm, 0); err != nil {
			return to.fail("chmod", err)
		}
	}
	times := look.times()
	if err := unix.UtimesNanoAt(to.dir.fd, to.name, times[:], unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return to.fail("set the times of", err)
	}
	var stat unix.Stat_t
	err := unix.Fstatat(to.dir.fd, to.name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	c.copied.stamps[node.serial] = stampOf(&stat)
	return to.fail("stat", err)
}

// finishOpen is finish for an open file, which spares nearly every node three
// lookups, and a chmod unless the umask got in the way.
func (c *copying) finishOpen(node *Node, look Look, fd int) error {
	// This is futimens, which x/sys lacks.
	times := look.times()
	if _, _, errno := unix.Syscall6(unix.SYS_UTIMENSAT, uintptr(fd), 0, uintptr(unsafe.Pointer(&times)), 0, 0, 0); errno != 0 {
		return errno
	}
	var stat unix.Stat_t
	err := unix.Fstat(fd, &stat)
	if err == nil && stat.Mode&0o7777 != look.Perm {
		if err = unix.Fchmod(fd, look.Perm); err == nil {
			err = unix.Fstat(fd, &stat)
		}
	}
	c.copied.stamps[node.serial] = stampOf(&stat)
	return err
}
