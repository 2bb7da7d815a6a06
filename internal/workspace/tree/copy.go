package tree

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// Look is the permissions and times of a copy.
type Look struct {
	Perm         uint32
	ATime, MTime time.Time
	// Unshared gives a hard link a file of its own.
	Unshared bool
}

// Copier says how to copy a tree.
type Copier struct {
	// Look gives a node's look in the copy. Nil keeps the original's. Either way a
	// copy's owner may read each file and change each folder.
	Look func(*Node) Look
	// Retarget gives the target for the copy of a symbolic link. Nil keeps it.
	Retarget func(path, target string) string
	// Forgive leaves out what the caller may not read.
	Forgive bool
}

// Copied is the record of a copy.
type Copied struct {
	// Stamps holds the stamp of each node's copy.
	Stamps map[*Node]Stamp
	// Changed lists the files that were changed or removed since the scan. A copy is
	// never longer than the file was then, so a log that grows is copied alike each time.
	Changed []string
}

type copying struct {
	Copier
	workers pool
	noClone atomic.Bool

	mutex  sync.Mutex
	copied Copied
	links  map[[2]uint64]*hardLink
}

// hardLink is the first copy of a file that has several names.
type hardLink struct {
	once sync.Once
	path string
}

// Copy copies what a scan of the folder from found to the new folder to.
func (c Copier) Copy(ctx context.Context, root *Node, from, to string) (Copied, error) {
	job := &copying{Copier: c, workers: newPool(), links: map[[2]uint64]*hardLink{}}
	job.copied.Stamps = map[*Node]Stamp{}
	err := job.dir(ctx, root, ".", place{cwd(), from}, place{cwd(), to})
	return job.copied, err
}

// place is a name in an open folder.
type place struct {
	dir  folder
	name string
}

func (p place) fail(op string, err error) error { return p.dir.fail(op, p.name, err) }

func (c *copying) node(ctx context.Context, node *Node, path string, from, to place) error {
	var err error
	switch node.Type() {
	case unix.S_IFDIR:
		err = c.dir(ctx, node, path, from, to)
	case unix.S_IFREG:
		err = c.fileOrHardLink(node, path, from, to)
	case unix.S_IFLNK:
		err = c.symlink(node, path, from, to)
	case unix.S_IFIFO:
		if err = to.fail("mkfifo", unix.Mkfifoat(to.dir.fd, to.name, 0o600)); err == nil {
			err = c.finish(node, to)
		}
	}
	if errors.Is(err, unix.ENOENT) {
		c.noteChange(path)
		return nil
	}
	return forgive(c.Forgive, err)
}

func (c *copying) dir(ctx context.Context, node *Node, path string, from, to place) error {
	source, err := from.dir.open(from.name)
	if err != nil {
		return err
	}
	defer source.close()
	if err := unix.Mkdirat(to.dir.fd, to.name, unix.S_IRWXU); err != nil {
		return to.fail("mkdir", err)
	}
	target, err := to.dir.open(to.name)
	if err != nil {
		return err
	}
	defer target.close()
	err = c.workers.each(ctx, node.Children, func(child *Node) error {
		return c.node(ctx, child, Join(path, child.Name), place{source, child.Name}, place{target, child.Name})
	})
	if err != nil {
		return err
	}
	return c.finish(node, to)
}

func (c *copying) fileOrHardLink(node *Node, path string, from, to place) error {
	if !node.linked || c.look(node).Unshared {
		return c.file(node, path, from, to)
	}
	key := [2]uint64{node.device, node.Stamp.Inode}
	c.mutex.Lock()
	if c.links[key] == nil {
		c.links[key] = &hardLink{}
	}
	link := c.links[key]
	c.mutex.Unlock()

	var first bool
	var err error
	link.once.Do(func() { first, link.path, err = true, to.dir.path(to.name), c.file(node, path, from, to) })
	if first {
		return err
	}
	// A path past PATH_MAX, or a file system with no links, leaves a plain copy.
	if unix.Linkat(unix.AT_FDCWD, link.path, to.dir.fd, to.name, 0) != nil {
		return c.file(node, path, from, to)
	}
	return c.finish(node, to)
}

func (c *copying) file(node *Node, path string, from, to place) error {
	// O_NONBLOCK keeps a file that has since become a FIFO from hanging the copy.
	source, err := unix.Openat(from.dir.fd, from.name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return from.fail("open", err)
	}
	defer func() { _ = unix.Close(source) }()
	target, err := unix.Openat(to.dir.fd, to.name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return to.fail("create", err)
	}
	var stat unix.Stat_t
	if err = unix.Fstat(source, &stat); err == nil {
		changed := stampOf(&stat) != node.Stamp
		if changed {
			c.noteChange(path)
		}
		err = c.content(source, target, min(node.Size, stat.Size), node.sparse, !changed)
	}
	if err := errors.Join(err, unix.Close(target)); err != nil {
		return to.fail("write", err)
	}
	return c.finish(node, to)
}

func (c *copying) symlink(node *Node, path string, from, to place) error {
	target := node.target
	if target == "" {
		var buffer [unix.PathMax]byte
		n, err := unix.Readlinkat(from.dir.fd, from.name, buffer[:])
		if err != nil {
			return from.fail("readlink", err)
		}
		target = string(buffer[:n])
	}
	if c.Retarget != nil {
		target = c.Retarget(path, target)
	}
	if err := unix.Symlinkat(target, to.dir.fd, to.name); err != nil {
		return to.fail("symlink", err)
	}
	return c.finish(node, to)
}

func (c *copying) look(node *Node) Look {
	if c.Look == nil {
		return Look{Perm: node.Mode, ATime: node.MTime, MTime: node.MTime}
	}
	return c.Look(node)
}

// finish gives a copy its look and records its stamp.
func (c *copying) finish(node *Node, to place) error {
	look := c.look(node)
	perm := look.Perm&0o7777 | unix.S_IRUSR
	if node.IsDir() {
		perm |= unix.S_IRWXU
	}
	if node.Type() != unix.S_IFLNK {
		if err := unix.Fchmodat(to.dir.fd, to.name, perm, 0); err != nil {
			return to.fail("chmod", err)
		}
	}
	times := []unix.Timespec{timespec(look.ATime), timespec(look.MTime)}
	if err := unix.UtimesNanoAt(to.dir.fd, to.name, times, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return to.fail("set the times of", err)
	}
	var stat unix.Stat_t
	if err := unix.Fstatat(to.dir.fd, to.name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return to.fail("stat", err)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.copied.Stamps[node] = stampOf(&stat)
	return nil
}

func timespec(t time.Time) unix.Timespec {
	return unix.Timespec{Sec: t.Unix(), Nsec: int64(t.Nanosecond())}
}

func (c *copying) noteChange(path string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.copied.Changed = append(c.copied.Changed, path)
}
