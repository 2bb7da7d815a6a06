package roots

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/scratch"
)

// NewSpace returns a folder for [Archive.Make] that is near enough to the base to share its files.
func (a *Archive) NewSpace() (*scratch.Space, error) {
	return scratch.New([]string{a.path("roots")}, "")
}

// Make makes, in a new or empty folder, the base with the changes. A root outside
// [Archive.NewSpace] shares no file with the cache, so its owner may edit it.
func (a *Archive) Make(ctx context.Context, root string, changes Changes) error {
	wantsDebhelper := slices.ContainsFunc(changes, func(c change) bool { return c.name == "debhelper" && c.version != "" })
	if !a.cached(changes) || wantsDebhelper && !tree.Exists(a.path(withDebhelper)) {
		adding, err := lock(ctx, a.path("add.lock"), exclusive)
		if err != nil {
			return err
		}
		if err = a.download(ctx, changes); err == nil && wantsDebhelper {
			err = a.makeWithDebhelper(ctx)
		}
		if err := errors.Join(err, adding.Close()); err != nil {
			return err
		}
	}
	start := base
	if added, err := os.ReadFile(a.path(addedList)); err == nil && wantsDebhelper {
		if rest, ok := changes.after(strings.Fields(string(added))); ok {
			start, changes = withDebhelper, rest
		}
	}
	roots, err := filepath.EvalSymlinks(a.path("roots"))
	if err != nil {
		return err
	}
	_, near := tree.Within(roots, root)
	if err := a.clone(start, root, near); err != nil {
		return err
	}
	return a.install(ctx, "installing the build dependencies", root, changes)
}

// after returns the changes that are left once those in done are made, if all of those are wanted.
func (c Changes) after(done []string) (Changes, bool) {
	rest := slices.DeleteFunc(slices.Clone(c), func(one change) bool { return slices.Contains(done, one.String()) })
	return rest, len(c)-len(rest) == len(done)
}

// clone copies a system of the cache. With link, the files that packages shipped outside
// /etc and /var are shared: dpkg replaces such a file by a rename, and nothing else may
// touch it. They bear the times of their packages, which tells them from generated ones.
func (a *Archive) clone(system, to string, link bool) error {
	from := a.path(system)
	stamp, err := os.Stat(a.path(begun))
	if err != nil {
		return err
	}
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(path, from)
		mutable := strings.HasPrefix(name, "/etc/") || strings.HasPrefix(name, "/var/")
		switch {
		case entry.IsDir():
			err = os.MkdirAll(to+name, 0o700)
		case entry.Type() == fs.ModeSymlink:
			return tree.CopyFile(path, to+name)
		case link && !mutable && info.ModTime().Before(stamp.ModTime()):
			return os.Link(path, to+name)
		case entry.Type().IsRegular():
			err = errors.Join(tree.CopyFile(path, to+name), os.Chtimes(to+name, info.ModTime(), info.ModTime()))
		default:
			return nil
		}
		return errors.Join(err, os.Chmod(to+name, info.Mode()))
	})
}
