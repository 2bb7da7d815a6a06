package home

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// creation is a home in the making, at dir.
type creation struct {
	*Home
	View
	dir string
	// wanted maps paths of the home to the folders that are to be bound there.
	wanted map[string]string
	mutex  sync.Mutex
}

// Create makes a home at dir, and returns the binds that complete it.
func (h *Home) Create(ctx context.Context, dir string, view View) ([]sandbox.Bind, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	c := &creation{Home: h, View: view, dir: dir, wanted: map[string]string{}}
	for _, store := range h.stores {
		if err := c.add(ctx, store, filepath.Join(dir, store.path)); err != nil {
			return nil, err
		}
	}
	if h.uses("go.mod") {
		// In a home that it has not seen, go would start a process to sort out its telemetry.
		if err := tree.WriteFile(filepath.Join(dir, ".config/go/telemetry/mode"), []byte("off")); err != nil {
			return nil, err
		}
	}
	return c.bind()
}

func (c *creation) add(ctx context.Context, s store, to string) error {
	if text, ok := c.rewritten[s.path]; ok {
		return tree.WriteFile(to, text)
	}
	from := c.locate(s.path)
	if !tree.Reachable(from) || s.login && !c.online {
		return nil
	}
	needed := c.needs(s)
	if s.units != "" && c.online && !needed {
		return nil
	}
	resolved, err := filepath.EvalSymlinks(from)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o755)); err != nil {
		return err
	}
	// In a prepared home, a store with units is made of links, which must be turned.
	writable := s.added || s.units != "" && needed && (c.online || s.restless || c.parent != nil)
	switch {
	case writable && s.searched && isSmall(resolved):
		return copyStore(ctx, resolved, to, nil, nil)
	case writable:
		return c.addWritable(ctx, s, resolved, to)
	case s.entered:
		c.want(resolved, s.path)
		return os.Symlink(resolved, to)
	}
	return os.Symlink(c.renamer(s)(resolved), to)
}

// addWritable makes a store that can be written: its units are linked or bound, and the rest is copied.
func (c *creation) addWritable(ctx context.Context, s store, from, to string) error {
	if !c.online && s.idle != "" {
		s.units = "{" + s.units + "," + s.idle + "}"
	}
	rename := c.renamer(s)
	return copyStore(ctx, from, to, func(path string, dir *tree.Node) { s.linkUnits(from, path, dir) }, func(link, target string) string {
		if path := filepath.Join(s.path, link); s.entered && filepath.IsAbs(target) || c.modules[path] {
			c.want(target, path)
		}
		return rename(target)
	})
}

// isSmall tells whether a store is worth copying, and holds no link itself.
func isSmall(dir string) bool {
	files, bytes, small := 5000, int64(256<<20), true
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // What cannot be read is not copied either.
		}
		if info, err := entry.Info(); err == nil {
			files, bytes = files-1, bytes-info.Size()
		}
		if small = files >= 0 && bytes >= 0 && entry.Type() != fs.ModeSymlink; !small {
			return fs.SkipAll
		}
		return nil
	})
	return small
}

// needs tells whether the source uses a store.
func (h *Home) needs(s store) bool { return s.users == nil || slices.ContainsFunc(s.users, h.uses) }

// copyStore copies what the caller may read of a store. visit is as in
// [tree.Scanner], and retarget as in [tree.Copier].
func copyStore(ctx context.Context, from, to string, visit func(path string, dir *tree.Node), retarget func(link, target string) string) error {
	root, err := tree.Scanner{Forgive: true, Visit: visit}.Scan(ctx, from)
	if err == nil {
		_, err = tree.Copier{Forgive: true, Retarget: retarget}.Copy(ctx, root, from, to)
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// linkUnits turns the units in a folder of the store at root into links.
func (s store) linkUnits(root, path string, dir *tree.Node) {
	dir.Children = slices.DeleteFunc(dir.Children, func(child *tree.Node) bool { return path == "." && child.Name == s.unpacked })
	// `mvn install` writes over the files of a version that it installed before.
	if isInstalled(root, path, dir) {
		return
	}
	for _, child := range dir.Children {
		if path := tree.Join(path, child.Name); s.isUnit(path, child) {
			child.LinkTo(filepath.Join(root, path))
		}
	}
}

func (s store) isUnit(path string, node *tree.Node) bool {
	const large = 1 << 20
	return doublestar.MatchUnvalidated(s.units, path) || s.added && node.IsFile() && node.Size > large
}

// isInstalled tells whether a folder is a version in a Maven repository that was built on this machine.
func isInstalled(root, path string, dir *tree.Node) bool {
	return dir.Has("_remote.repositories") && tree.Reachable(filepath.Join(root, path, "../maven-metadata-local.xml"))
}
