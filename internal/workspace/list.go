package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/checkout"
	"github.com/sandrepro/sandrepro/internal/workspace/scratch"
)

// lister decides, folder by folder, what of a source is copied.
type lister struct {
	*source
	include globs
	omit    []string
	// marks is given to every node.
	marks uint8
	// listed has what git does not ignore, with its folders, and tells whether that
	// is or holds something tracked. It is nil outside git.
	listed map[string]bool
	mutex  sync.Mutex
}

func (w *Workspace) listSource(ctx context.Context) (*source, error) {
	l := &lister{include: w.include, omit: w.options.Omit, source: &source{
		top: w.options.Source, prefix: ".", repositories: map[string]*checkout.Repository{},
	}}
	if w.options.Packaged {
		l.marks = input
	} else if !w.options.Whole {
		if err := l.askGit(ctx, w.options.Env); err != nil {
			return nil, err
		}
	}
	var err error
	if l.root, err = (tree.Scanner{Visit: l.visit}).Scan(ctx, l.top); err != nil {
		return nil, explainUnreadable(err)
	}
	l.root.Marks = l.marks
	l.prune(".", l.root)
	l.index(ctx)
	return l.source, nil
}

func explainUnreadable(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("cannot copy the source: %w: make it readable, or move it out of the source", err)
	}
	return err
}

// askGit finds the work tree that the source belongs to. A folder that merely lies
// inside one, with nothing tracked in it, belongs to none.
func (l *lister) askGit(ctx context.Context, env []string) error {
	repository := checkout.Find(l.top, env)
	if repository == nil {
		return nil
	}
	prefix, _ := tree.Within(repository.Top, l.top)
	if prefix != "." {
		if tracked, err := repository.Tracks(ctx, prefix); err != nil || !tracked {
			return err
		}
	}
	l.top, l.prefix, l.marks, l.listed = repository.Top, prefix, fresh, map[string]bool{}
	return l.addRepository(ctx, ".", repository, env)
}

func (l *lister) addRepository(ctx context.Context, dir string, repository *checkout.Repository, env []string) error {
	files, err := repository.Files(ctx)
	if err != nil {
		return err
	}
	l.repositories[dir] = repository
	for name, tracked := range files.Tracked {
		for name = tree.Join(dir, name); name != "."; name = path.Dir(name) {
			if known, seen := l.listed[name]; known || seen && !tracked {
				break
			}
			l.listed[name] = tracked
		}
	}
	for _, name := range files.Nested {
		name = tree.Join(dir, name)
		if nested := checkout.At(filepath.Join(l.top, name), env); nested != nil {
			if err := l.addRepository(ctx, name, nested, env); err != nil {
				return err
			}
		}
	}
	return nil
}

// visit marks the children of a folder, and takes out those that stay behind.
func (l *lister) visit(dir string, node *tree.Node) {
	node.Children = slices.DeleteFunc(node.Children, func(child *tree.Node) bool {
		name := tree.Join(dir, child.Name)
		isGitFolder := child.Name == ".git" && l.repositories[dir] != nil
		isScratch := scratch.IsName(child.Name) && scratch.Is(filepath.Join(l.top, name))
		if isGitFolder || isScratch {
			return true
		}
		tracked, listed := l.listed[name]
		child.Marks = l.marks
		switch {
		case !tracked && l.omit != nil && slices.Contains(l.omit, filepath.Join(l.top, name)):
			return true
		case l.include != nil && l.include.name(l.relative(name)):
			child.Marks |= input | named
		case tracked || l.marks&input != 0:
			child.Marks |= input
		case l.include != nil && l.include.match(l.relative(name)):
			child.Marks |= input | swept
		case listed || l.listed == nil:
		case child.IsDir() && l.include.mayMatchBelow(l.relative(name)):
			child.Marks |= unwanted
		default:
			l.mutex.Lock()
			defer l.mutex.Unlock()
			l.left = append(l.left, name)
			return true
		}
		return false
	})
}
