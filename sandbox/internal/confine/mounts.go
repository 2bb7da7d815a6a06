package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Tree is a file or folder, with the mounts below it, that is attached nowhere yet.
// It stays at hand when its own path is covered up.
type Tree struct {
	fd    int
	isDir bool
}

// Detach makes a Tree of what is at path now.
func Detach(path string) (Tree, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Tree{}, err
	}
	fd, err := unix.OpenTree(unix.AT_FDCWD, path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return Tree{}, &fs.PathError{Op: "bind", Path: path, Err: err}
	}
	return Tree{fd, info.IsDir()}, nil
}

// QueueFolder returns a path to the folder behind mq_open, which Landlock governs
// like any other, though a namespace's own is mounted nowhere.
func QueueFolder() string {
	tree, err := newFileSystem("mqueue", nil)
	if err != nil {
		return "/dev/mqueue"
	}
	return fmt.Sprint("/proc/self/fd/", tree.fd)
}

func newFileSystem(kind string, options map[string]string) (Tree, error) {
	config, err := unix.Fsopen(kind, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return Tree{}, os.NewSyscallError("fsopen", err)
	}
	defer unix.Close(config)
	for key, value := range options {
		err = errors.Join(err, unix.FsconfigSetString(config, key, value))
	}
	if err := errors.Join(err, unix.FsconfigCreate(config)); err != nil {
		return Tree{}, os.NewSyscallError("fsconfig", err)
	}
	fd, err := unix.Fsmount(config, unix.FSMOUNT_CLOEXEC, 0)
	return Tree{fd, true}, os.NewSyscallError("fsmount", err)
}

// Mounts arranges the calling process's own mount namespace. It creates nothing on
// the host's disks, but in the folders of [Mounts.AttachOwn].
type Mounts struct {
	// own holds the ids of the mounts in which mount points can be made.
	own []uint64
}

// AttachTmpfs covers path with an empty folder.
func (m *Mounts) AttachTmpfs(path, mode string) error {
	tree, err := newFileSystem("tmpfs", map[string]string{"mode": mode})
	if err != nil {
		return err
	}
	return m.AttachOwn(tree, path)
}

// AttachOwn is [Mounts.Attach] for a folder that may be given mount points.
func (m *Mounts) AttachOwn(tree Tree, path string) error {
	var stat unix.Statx_t
	if err := unix.Statx(tree.fd, "", unix.AT_EMPTY_PATH, unix.STATX_MNT_ID, &stat); err != nil {
		return os.NewSyscallError("statx", err)
	}
	m.own = append(m.own, stat.Mnt_id)
	return m.Attach(tree, path)
}

// Attach shows the tree at path, which need not exist. At "/" it becomes the root.
func (m *Mounts) Attach(tree Tree, path string) error {
	defer unix.Close(tree.fd)
	if _, err := os.Stat(path); err != nil {
		if err := m.makePoint(path, tree.isDir); err != nil {
			return err
		}
	}
	err := unix.MoveMount(tree.fd, "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS)
	if err == nil && path == "/" {
		// A process's root stays below whatever is mounted on it.
		err = errors.Join(unix.Fchdir(tree.fd), unix.Chroot("."))
	}
	if err != nil {
		return &fs.PathError{Op: "mount on", Path: path, Err: err}
	}
	return nil
}

// Separate makes a folder a mount of its own, and returns that mount's id, or else 0.
func (m *Mounts) Separate(dir string) uint32 {
	var stat unix.Statx_t
	if tree, err := Detach(dir); err == nil && m.Attach(tree, dir) == nil {
		_ = unix.Statx(unix.AT_FDCWD, dir, 0, unix.STATX_MNT_ID, &stat) // a failure leaves the 0
	}
	return uint32(stat.Mnt_id)
}

func (m *Mounts) makePoint(path string, isDir bool) error {
	var stat unix.Statx_t
	parent := filepath.Dir(path)
	for unix.Statx(unix.AT_FDCWD, parent, 0, unix.STATX_MNT_ID|unix.STATX_MODE, &stat) != nil && parent != "/" {
		parent = filepath.Dir(parent)
	}
	if !slices.Contains(m.own, stat.Mnt_id) {
		if err := m.shadow(parent, uint32(stat.Mode)); err != nil {
			return fmt.Errorf("make room for %s: %w", path, err)
		}
	}
	if isDir {
		return os.MkdirAll(path, 0o755)
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644))
}

// shadow replaces a folder with one in memory that shows the same entries.
func (m *Mounts) shadow(dir string, mode uint32) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var restore []func() error
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if target, err := os.Readlink(path); err == nil {
			restore = append(restore, func() error { return os.Symlink(target, path) })
		} else if tree, err := Detach(path); err == nil { // what the caller cannot reach is no loss
			restore = append(restore, func() error { return m.Attach(tree, path) })
		}
	}
	if err := m.AttachTmpfs(dir, fmt.Sprintf("%o", mode&0o7777|0o700)); err != nil {
		return err
	}
	for _, step := range restore {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// Stage calls fill with an empty folder and makes Trees of the paths that it returns.
// The folder itself is gone afterwards.
func (m *Mounts) Stage(fill func(dir string) ([]string, error)) (trees []Tree, err error) {
	err = m.InStage(func(dir string) error {
		paths, err := fill(dir)
		trees = make([]Tree, len(paths))
		for i := 0; i < len(paths) && err == nil; i++ {
			trees[i], err = Detach(paths[i])
		}
		return err
	})
	return trees, err
}

// InStage calls work with an empty folder, of which only what has been bound is left afterwards.
func (m *Mounts) InStage(work func(dir string) error) error {
	// Before Linux 6.15 only an attached mount can be bound. Any folder will do.
	const dir = "/dev"
	if err := m.AttachTmpfs(dir, "755"); err != nil {
		return err
	}
	if err := work(dir); err != nil {
		return err
	}
	return unix.Unmount(dir, unix.MNT_DETACH)
}

// BindLink shows a symbolic link at path, and follows neither.
func BindLink(link, path string) error {
	fd, err := unix.OpenTree(unix.AT_FDCWD, link, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_SYMLINK_NOFOLLOW)
	if err == nil {
		defer unix.Close(fd)
		err = unix.MoveMount(fd, "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH)
	}
	if err != nil {
		return &fs.PathError{Op: "mount on", Path: path, Err: err}
	}
	return nil
}

// SetReadOnly makes the mount at path read-only, and all below it where the kernel can.
func SetReadOnly(path string) (err error) {
	var fs unix.Statfs_t
	if ThisKernel().MountSetattr {
		err = unix.MountSetattr(unix.AT_FDCWD, path, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
	} else if err = unix.Statfs(path, &fs); err == nil {
		// A user namespace may not drop these, which statfs gives as mount takes them.
		locked := uintptr(fs.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
		err = unix.Mount("", path, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|locked, "")
	}
	return os.NewSyscallError("make "+path+" read-only", err)
}
