package diffing

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
	"github.com/sandrepro/sandrepro/internal/guard"
)

// Tree is a list of files, links and folders below a root.
type Tree struct {
	Root string
	// Paths are relative to Root. A folder stands for itself alone, not for what it holds.
	Paths []string
	// Locate, if set, says where each path lies, in place of Root.
	Locate func(path string) string
}

// Path says where one of the paths lies.
func (t Tree) Path(path string) string {
	if t.Locate != nil {
		return t.Locate(path)
	}
	return filepath.Join(t.Root, path)
}

// CompareTrees compares the listed paths by name, type, content, link target
// and executable bit. Files that only one side lists are paired by content.
// Links are never followed, and a listed path that is missing is an error.
func CompareTrees(ctx context.Context, first, second Tree, opts Options) (*Result, error) {
	trees := [2]Tree{first, second}
	pairs, err := pairPaths(ctx, trees, opts)
	if err != nil {
		return nil, err
	}
	files := make([]File, len(pairs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, pair := range pairs {
		group.Go(func() error {
			return guard.Call(func() (err error) { files[i], err = compareEntries(ctx, trees, pair, opts); return err })
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f File) bool { return len(f.Differences) == 0 })
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	markMirrors(files, first.Path)
	return &Result{Files: files}, nil
}

// pairPaths pairs paths by name, then by content. A missing half is empty.
func pairPaths(ctx context.Context, trees [2]Tree, opts Options) (pairs [][2]string, err error) {
	var paths [2][]string
	for side, tree := range trees {
		paths[side] = slices.Compact(slices.Sorted(slices.Values(tree.Paths)))
	}
	var lone [2][]*member
	for side, tree := range trees {
		for i, path := range paths[side] {
			if _, shared := slices.BinarySearch(paths[1-side], path); !shared {
				m, err := diskMember(tree, path)
				if err != nil {
					return nil, err
				}
				m.Position = i
				lone[side] = append(lone[side], m)
			} else if side == 0 {
				pairs = append(pairs, [2]string{path, path})
			}
		}
	}
	c := newComparison(ctx, opts)
	defer c.fail(nil)
	paired, err := c.pairByContent(lone)
	for _, pair := range paired {
		pairs = append(pairs, [2]string{cmp.Or(pair[0], &member{}).Name, cmp.Or(pair[1], &member{}).Name})
	}
	return pairs, err
}

// diskMember describes a path by what counts on disk.
func diskMember(tree Tree, name string) (*member, error) {
	path := tree.Path(name)
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	m := &member{Name: name, Fields: []field.Field{field.Type(int64(info.Sys().(*syscall.Stat_t).Mode))}}
	switch {
	case info.Mode().IsRegular():
		executable := "no"
		if info.Mode()&0o100 != 0 {
			executable = "yes"
		}
		m.Fields = append(m.Fields, field.Text(FieldExecutable, executable))
		m.Unpack = func() (io.ReadCloser, error) { return os.Open(path) }
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		if err != nil {
			return nil, err
		}
		m.Fields, m.Stored = append(m.Fields, field.Text(FieldLinkTarget, target)), blob.Of([]byte(target))
	}
	return m, nil
}

func compareEntries(ctx context.Context, trees [2]Tree, names [2]string, opts Options) (File, error) {
	switch {
	case names[1] == "":
		return File{Path: names[0], Differences: []Difference{onOneSide(OnlyFirst, names[0])}}, nil
	case names[0] == "":
		return File{Path: names[1], Differences: []Difference{onOneSide(OnlySecond, names[1])}}, nil
	}
	a, errA := diskMember(trees[0], names[0])
	b, errB := diskMember(trees[1], names[1])
	if err := cmp.Or(errA, errB); err != nil {
		return File{}, err
	}
	c := newComparison(ctx, opts)
	file := File{Path: names[0]}
	if names[0] != names[1] {
		file.SecondPath = names[1]
		c.add(location{}, renamed(names[0], names[1]))
	}
	if a.Type() != b.Type() {
		c.compareFields(location{}, a.Fields[:1], b.Fields[:1], false)
		return c.conclude(file)
	}
	c.compareFields(location{}, a.Fields, b.Fields, false)
	if a.Unpack != nil {
		c.compareFiles(trees[0].Path(names[0]), trees[1].Path(names[1]))
	}
	return c.conclude(file)
}

// walk lists all that a folder holds.
func walk(root string) (Tree, error) {
	tree := Tree{Root: root}
	// Unlike the one in io/fs, this takes names that are not UTF-8.
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("cannot list a folder: %w", err)
		}
		if path, err = filepath.Rel(root, path); path != "." {
			tree.Paths = append(tree.Paths, path)
		}
		return err
	})
	return tree, err
}
