package tree

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"golang.org/x/sys/unix"
)

// Scanner says how to list a tree.
type Scanner struct {
	// Visit is given each folder once its children are known, and may remove those
	// that are not to be listed. It is called from several goroutines.
	Visit func(path string, dir *Node)
	// Unlock gives the owner access to whatever denies it, which changes the tree.
	Unlock bool
	// Forgive lists a folder that the caller may not read as empty.
	Forgive bool
}

// Scan lists what is at root. Files that vanish meanwhile, sockets and devices are left out.
func (s Scanner) Scan(ctx context.Context, root string) (*Node, error) {
	node := &Node{Name: root}
	if err := s.stat(cwd(), node); err != nil {
		return nil, err
	}
	if !node.IsDir() {
		return node, nil
	}
	if err := s.scan(ctx, newPool(), cwd(), ".", node); err != nil {
		return nil, err
	}
	var serial int32
	for _, each := range node.All() {
		each.serial = serial
		serial++
	}
	return node, nil
}

func (s Scanner) scan(ctx context.Context, workers pool, parent folder, path string, node *Node) error {
	dir, err := parent.open(node.Name)
	if err != nil {
		return err
	}
	defer dir.close()
	names, err := dir.Readdirnames(-1)
	if err != nil {
		return err
	}
	slices.Sort(names)
	children := make([]Node, len(names))
	node.Children = make([]*Node, len(names))
	for i, name := range names {
		children[i].Name, node.Children[i] = name, &children[i]
	}
	if err := workers.each(ctx, node.Children, func(child *Node) error { return unlessGone(s.stat(dir, child)) }); err != nil {
		return err
	}
	node.Children = slices.DeleteFunc(node.Children, func(child *Node) bool {
		return !slices.Contains([]uint32{unix.S_IFREG, unix.S_IFDIR, unix.S_IFLNK, unix.S_IFIFO}, child.Type())
	})
	if s.Visit != nil {
		s.Visit(path, node)
	}
	folders := slices.DeleteFunc(slices.Clone(node.Children), func(child *Node) bool { return !child.IsDir() })
	return workers.each(ctx, folders, func(child *Node) error {
		return forgive(s.Forgive, unlessGone(s.scan(ctx, workers, dir, Join(path, child.Name), child)))
	})
}

func (s Scanner) stat(dir folder, node *Node) error {
	var stat unix.Stat_t
	if err := unix.Fstatat(dir.fd, node.Name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return dir.fail("stat", node.Name, err)
	}
	node.fill(&stat)
	needed := uint32(unix.S_IRUSR)
	if node.IsDir() {
		needed |= unix.S_IXUSR
	}
	if s.Unlock && node.Mode&needed != needed {
		return dir.fail("chmod", node.Name, unix.Fchmodat(dir.fd, node.Name, node.Mode|needed, 0))
	}
	return nil
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func forgive(wanted bool, err error) error {
	if wanted && errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}
