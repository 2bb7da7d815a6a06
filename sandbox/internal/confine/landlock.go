// Package confine holds the kernel's means of fencing a command in: Landlock, and
// mount and network namespaces.
package confine

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// Truncation is left to the supervisor, as it must be before Linux 6.2. To govern it,
	// Landlock walks up the path of every file that is opened, even for reading.
	fileRights = unix.LANDLOCK_ACCESS_FS_WRITE_FILE

	folderRights = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER
)

const scopesSince = 6

// ruleset is all that a version of Landlock can forbid, of what is wanted here.
func ruleset(abi int) unix.LandlockRulesetAttr {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: fileRights | folderRights}
	if abi >= scopesSince {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL // or one build's pkill reaches the other
	}
	return attr
}

// RestrictWrites lets the calling thread, and what it starts, write only at or below
// these paths. Those that do not exist are passed over.
func RestrictWrites(abi int, paths []string) error {
	return restrict(ruleset(abi), paths)
}

// RestrictSignals is the part of [RestrictWrites] that leaves the calling thread free to mount.
func RestrictSignals(abi int) error {
	if abi < scopesSince {
		return nil
	}
	return restrict(unix.LandlockRulesetAttr{Scoped: ruleset(abi).Scoped}, nil)
}

func restrict(attr unix.LandlockRulesetAttr, paths []string) error {
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return fmt.Errorf("set up Landlock: %w", errno)
	}
	defer unix.Close(int(fd))
	for _, path := range paths {
		// Pipes and sockets give EBADFD: Landlock does not govern them.
		if err := allow(fd, attr.Handled_access_fs, path); err != nil && !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.EBADFD) {
			return fmt.Errorf("make %s writable: %w", path, err)
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return fmt.Errorf("enter Landlock: %w", errno)
	}
	return nil
}

func allow(ruleset uintptr, rights uint64, path string) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
