package tree

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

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
	// Changed lists the files that were changed or removed since the scan. A copy is
	// never longer than the file was then, so a log that grows is copied alike each time.
	Changed []string
	// stamps is indexed by a node's serial, so that workers fill it with no lock.
	stamps []Stamp
}

// Stamp returns the stamp of a node's copy, if it was copied. Nil was not.
func (c Copied) Stamp(node *Node) (Stamp, bool) {
	if node == nil {
		return Stamp{}, false
	}
	return c.stamps[node.serial], c.stamps[node.serial] != Stamp{}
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

// Copy copies what a scan found at from to the new path to.
func (c Copier) Copy(ctx context.Context, root *Node, from, to string) (Copied, error) {
	job := &copying{Copier: c, workers: newPool(), links: map[[2]uint64]*hardLink{}}
	var last int32
	for _, node := range root.All() {
		last = max(last, node.serial)
	}
	job.copied.stamps = make([]Stamp, last+1)
	visit := job.dir
	if !root.IsDir() {
		visit = job.node
	}
	err := visit(ctx, root, ".", entry{cwd(), from}, entry{cwd(), to})
	return job.copied, err
}

// entry is a name in an open folder.
type entry struct {
	dir  folder
	name string
}

func (p entry) fail(op string, err error) error { return p.dir.fail(op, p.name, err) }

func (c *copying) node(ctx context.Context, node *Node, path string, from, to entry) error {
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

func (c *copying) dir(ctx context.Context, node *Node, path string, from, to entry) error {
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
		return c.node(ctx, child, Join(path, child.Name), entry{source, child.Name}, entry{target, child.Name})
	})
	if err != nil {
		return err
	}
	return c.finish(node, to)
}

func (c *copying) fileOrHardLink(node *Node, path string, from, to entry) error {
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
	link.once.Do(func() {
		first, link.path = true, to.dir.path(to.name)
		err = c.file(node, path, from, to)
	})
	if first {
		return err
	}
	// A path past PATH_MAX, or a file system with no links, leaves a plain copy.
	if unix.Linkat(unix.AT_FDCWD, link.path, to.dir.fd, to.name, 0) != nil {
		return c.file(node, path, from, to)
	}
	return c.finish(node, to)
}

func (c *copying) file(node *Node, path string, from, to entry) error {
	// O_NONBLOCK keeps a file that has since become a FIFO from hanging the copy.
	source, err := unix.Openat(from.dir.fd, from.name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return from.fail("open", err)
	}
	defer func() { _ = unix.Close(source) }()
	look := c.look(node)
	target, err := unix.Openat(to.dir.fd, to.name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, look.Perm&0o777)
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
	if err == nil {
		err = c.finishOpen(node, look, target)
	}
	return to.fail("write", errors.Join(err, unix.Close(target)))
}

func (c *copying) symlink(node *Node, path string, from, to entry) error {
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

func (c *copying) noteChange(path string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.copied.Changed = append(c.copied.Changed, path)
}
