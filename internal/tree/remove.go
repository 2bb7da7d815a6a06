package tree

import (
	"context"
	"errors"

	"golang.org/x/sys/unix"
)

// Remove deletes a path with all below it, read-only folders included. It follows
// no links, and a path that is gone is no error.
func Remove(path string) error {
	// Freeing a file's blocks may wait for the disk, which is best done by many at once.
	return remove(make(pool, maxWorkers), cwd(), path)
}

func remove(workers pool, parent folder, name string) error {
	err := unix.Unlinkat(parent.fd, name, 0)
	if errors.Is(err, unix.EISDIR) {
		return removeDir(workers, parent, name)
	}
	return unlessGone(parent.fail("remove", name, err))
}

func removeDir(workers pool, parent folder, name string) error {
	// If this fails, what follows either works without it or says why not.
	_ = unix.Fchmodat(parent.fd, name, unix.S_IRWXU, 0)
	dir, err := parent.open(name)
	if err != nil {
		return unlessGone(err)
	}
	defer dir.close()
	entries, err := dir.ReadDir(-1)
	if err != nil {
		return unlessGone(err)
	}
	children := make([]*Node, len(entries))
	for i, entry := range entries {
		children[i] = &Node{Name: entry.Name()}
		if entry.IsDir() {
			children[i].Mode = unix.S_IFDIR
		}
	}
	if err := workers.each(context.Background(), children, func(child *Node) error { return remove(workers, dir, child.Name) }); err != nil {
		return err
	}
	return unlessGone(parent.fail("remove", name, unix.Unlinkat(parent.fd, name, unix.AT_REMOVEDIR)))
}
