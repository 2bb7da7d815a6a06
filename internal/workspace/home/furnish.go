package home

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// Furnish makes a home at dir.
func (h *Home) Furnish(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, store := range h.stores {
		if err := h.furnish(ctx, store, filepath.Join(dir, store.path)); err != nil {
			return err
		}
	}
	for _, path := range h.copies {
		if err := replaceLink(ctx, dir, path); err != nil {
			return err
		}
	}
	if h.uses("go.mod") {
		// In a home that it has not seen, go would start a process to sort out its telemetry.
		return tree.WriteFile(filepath.Join(dir, ".config/go/telemetry/mode"), []byte("off"))
	}
	return nil
}

func (h *Home) furnish(ctx context.Context, s store, to string) error {
	if text, ok := h.rewritten[s.path]; ok {
		return tree.WriteFile(to, text)
	}
	from := h.locate(s.path)
	if !tree.Reachable(from) || s.login && !h.online {
		return nil
	}
	needed := h.needs(s)
	if s.units != "" && h.online && !needed {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	writable := s.added || s.units != "" && needed && (h.online || s.restless)
	if !writable {
		return os.Symlink(from, to)
	}
	from, err := filepath.EvalSymlinks(from)
	if err != nil {
		return err
	}
	if s.inPlace && isSmall(from) {
		return copyStore(ctx, from, to, nil)
	}
	if !h.online && s.idle != "" {
		s.units = "{" + s.units + "," + s.idle + "}"
	}
	return copyStore(ctx, from, to, func(path string, dir *tree.Node) { s.linkUnits(from, path, dir) })
}

// needs tells whether the source uses a store.
func (h *Home) needs(s store) bool { return s.users == nil || slices.ContainsFunc(s.users, h.uses) }

// copyStore copies what the caller may read of a store. visit is as in [tree.Scanner].
func copyStore(ctx context.Context, from, to string, visit func(path string, dir *tree.Node)) error {
	root, err := tree.Scanner{Forgive: true, Visit: visit}.Scan(ctx, from)
	if err == nil {
		_, err = tree.Copier{Forgive: true}.Copy(ctx, root, from, to)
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
