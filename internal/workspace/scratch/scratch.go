// Package scratch makes a private folder that is removed at the end of a run or,
// if the run is killed, at the start of the next one.
package scratch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
)

const (
	prefix = "sandrepro-"
	// lockName is a file that the owner keeps locked. A folder without one is
	// somebody's own, whatever its name, and is never swept.
	lockName = ".sandrepro-lock"
)

// Space is one run's folder.
type Space struct {
	// Dir is absolute and has no links in it.
	Dir  string
	lock *os.File
}

// New makes a space in the first of the parents that will do, and sweeps that
// parent of abandoned ones. Parents inside the folder avoid come last.
func New(parents []string, avoid string) (*Space, error) {
	var outside, inside []string
	var failures []error
	for _, parent := range parents {
		parent, err := usable(parent)
		if err != nil {
			failures = append(failures, err)
		} else if _, within := tree.Within(avoid, parent); within {
			inside = append(inside, parent)
		} else {
			outside = append(outside, parent)
		}
	}
	if all := slices.Concat(outside, inside); len(all) > 0 {
		sweep(all[0])
		return create(all[0])
	}
	return nil, fmt.Errorf("no folder can hold the builds: set TMPDIR to one that can be written and allows programs to run\n%w", errors.Join(failures...))
}

func usable(parent string) (string, error) {
	absolute, err := tree.Resolve(parent)
	if err == nil {
		err = unix.Access(absolute+"/", unix.W_OK|unix.X_OK)
	}
	var stat unix.Statfs_t
	if err == nil && unix.Statfs(absolute, &stat) == nil && stat.Flags&unix.ST_NOEXEC != 0 {
		err = errors.New("mounted noexec")
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", parent, err)
	}
	return absolute, nil
}

func create(parent string) (*Space, error) {
	dir, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	spread(dir)
	// The lock gets its name once it is held, or a sweep could take it in between.
	lock, err := os.CreateTemp(dir, "")
	if err == nil {
		err = unix.Flock(int(lock.Fd()), unix.LOCK_EX)
	}
	if err == nil {
		err = os.Rename(lock.Name(), filepath.Join(dir, lockName))
	}
	if err != nil {
		return nil, errors.Join(err, tree.Remove(dir))
	}
	return &Space{Dir: dir, lock: lock}, nil
}

// spread asks ext4 to put the folders made in dir far apart, as `chattr +T` does. Copies
// made at once then do not contend for one group of inodes, nor land on those of the
// last run: without a journal, each new file steps over every inode freed in the last minute.
func spread(dir string) {
	const topDir = 0x20000 // FS_TOPDIR_FL in ioctl_iflags(2)
	file, err := os.Open(dir)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	if flags, err := unix.IoctlGetUint32(int(file.Fd()), unix.FS_IOC_GETFLAGS); err == nil {
		// It is a hint, which other file systems refuse.
		_ = unix.IoctlSetPointerInt(int(file.Fd()), unix.FS_IOC_SETFLAGS, int(flags|topDir))
	}
}

// sweep removes the caller's spaces whose owners are gone. What it cannot remove
// is left for the next run, and is no reason to fail this one.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		var stat unix.Stat_t
		if !entry.IsDir() || !IsName(entry.Name()) || unix.Lstat(dir, &stat) != nil || int(stat.Uid) != os.Geteuid() {
			continue
		}
		lock, err := os.OpenFile(filepath.Join(dir, lockName), os.O_RDWR|unix.O_NOFOLLOW, 0)
		if err != nil {
			continue
		}
		if unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
			_ = lock.Close()
			continue
		}
		_ = (&Space{Dir: dir, lock: lock}).Close()
	}
}

// IsName tells whether a folder is named as a space is.
func IsName(name string) bool {
	digits, ok := strings.CutPrefix(name, prefix)
	return ok && digits != "" && strings.Trim(digits, "0123456789") == ""
}

// Is tells whether the folder at a path is some run's space.
func Is(dir string) bool {
	return IsName(filepath.Base(dir)) && unix.Access(filepath.Join(dir, lockName), unix.F_OK) == nil
}

// Close removes the space. The lock goes last, so a removal that is cut short is swept later.
func (s *Space) Close() error {
	defer func() { _ = s.lock.Close() }()
	claims := s.removeClaims()
	var group errgroup.Group
	entries, _ := os.ReadDir(s.Dir)
	for _, entry := range entries {
		if entry.Name() != lockName {
			group.Go(func() error { return tree.Remove(filepath.Join(s.Dir, entry.Name())) })
		}
	}
	if err := errors.Join(claims, group.Wait()); err != nil {
		return err
	}
	return tree.Remove(s.Dir)
}

// CloseLater leaves the removal to a process of its own, which holds the lock
// meanwhile. If that is cut short, the rest is swept as after a kill.
func (s *Space) CloseLater() error {
	// The lock's name begins with a dot, so it goes last.
	const script = `rm -rf -- "$1"/* || { chmod -R u+rwx -- "$1"; rm -rf -- "$1"/*; } && rm -rf -- "$1"`
	remover := exec.Command("/bin/sh", "-c", script, "sandrepro-remover", s.Dir)
	remover.Dir, remover.ExtraFiles, remover.SysProcAttr = "/", []*os.File{s.lock}, &unix.SysProcAttr{Setsid: true}
	if s.removeClaims() != nil || remover.Start() != nil {
		return s.Close()
	}
	go func() { _ = remover.Wait() }()
	return s.lock.Close()
}
