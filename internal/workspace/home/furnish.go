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
	if !exists(from) || s.login && !h.online {
		return nil
	}
	used := s.users == nil || slices.ContainsFunc(s.users, h.uses)
	if s.units != "" && h.online && !used {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if s.added || s.units != "" && used && (h.online || s.restless) {
		if !h.online && s.idle != "" {
			s.units = "{" + s.units + "," + s.idle + "}"
		}
		return s.shadow(ctx, from, to)
	}
	return os.Symlink(from, to)
}

// shadow makes a writable likeness of a store: its units are links, and the rest is copied.
func (s store) shadow(ctx context.Context, from, to string) error {
	from, err := filepath.EvalSymlinks(from)
	if err != nil {
		return err
	}
	root, err := tree.Scanner{Forgive: true, Visit: func(path string, dir *tree.Node) {
		dir.Children = slices.DeleteFunc(dir.Children, func(child *tree.Node) bool { return path == "." && child.Name == s.unpacked })
		// `mvn install` writes over the files of a version that it installed before.
		installed := isInstalled(from, path, dir)
		for _, child := range dir.Children {
			if path := tree.Join(path, child.Name); !installed && s.isUnit(path, child) {
				child.LinkTo(filepath.Join(from, path))
			}
		}
	}}.Scan(ctx, from)
	if err == nil {
		_, err = tree.Copier{Forgive: true}.Copy(ctx, root, from, to)
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

func (s store) isUnit(path string, node *tree.Node) bool {
	const large = 1 << 20
	return doublestar.MatchUnvalidated(s.units, path) || s.added && node.IsFile() && node.Size > large
}

// isInstalled tells whether a folder is a version in a Maven repository that was built on this machine.
func isInstalled(root, path string, dir *tree.Node) bool {
	return dir.Has("_remote.repositories") && exists(filepath.Join(root, path, "../maven-metadata-local.xml"))
}
