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
	"time"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/bookkeeping"
	"github.com/sandrepro/sandrepro/internal/workspace/checkout"
	"github.com/sandrepro/sandrepro/internal/workspace/scratch"
)

// The marks on a source's nodes.
const (
	// fresh is a file that a new checkout would make, with its own umask and clock.
	fresh uint8 = 1 << iota
	// input is a file that is known to be no leftover: tracked, included or packaged.
	input
	// named is an input that an --include glob matches itself.
	named
	// swept is an input only because a folder around it was included. That does not
	// make a cache one: `--include node_modules` must not bring node_modules/.cache.
	swept
	// unwanted is a folder that is listed only for the included files that it may hold.
	unwanted
	// prepared is what the prepare command made, and the user does not include.
	prepared
)

// source is what each build gets a copy of. Its paths are relative to top.
type source struct {
	// top is the folder that is copied: a git work tree's root, or else the user's
	// source. prefix is where the user's source lies in it.
	top, prefix string
	root        *tree.Node
	// repositories holds the work trees, by their roots.
	repositories map[string]*checkout.Repository
	// left lists what is not copied. A folder stands for all that is in it.
	left []string
	// names is the set of all file names.
	names func() map[string]bool
	// timeline dates the fresh files.
	timeline func() timeline
}

// relative turns a path relative to top into one relative to the user's source.
func (s *source) relative(name string) string {
	if inside, ok := tree.Within(s.prefix, name); ok {
		return inside
	}
	name, _ = filepath.Rel("/top/"+s.prefix, path.Join("/top", name))
	return name
}

func (s *source) relatives(names []string) []string {
	relatives := make([]string, len(names))
	for i, name := range names {
		relatives[i] = s.relative(name)
	}
	return relatives
}

func (s *source) objectDirs() []string {
	var dirs []string
	for _, repository := range s.repositories {
		dirs = append(dirs, repository.ObjectDirs()...)
	}
	return dirs
}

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
	l.index()
	return l.source, nil
}

func explainUnreadable(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("cannot copy the source: %w: make it readable, or move it out of the source", err)
	}
	return err
}

func (s *source) index() {
	s.names = sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for node := range s.root.Nodes() {
			names[node.Name] = true
		}
		return names
	})
	s.timeline = sync.OnceValue(func() timeline {
		var times []time.Time
		for node := range s.root.Nodes() {
			if node.Marks&fresh != 0 {
				times = append(times, node.MTime)
			}
		}
		return newTimeline(times)
	})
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

func (l *lister) visit(dir string, node *tree.Node) {
	node.Children = slices.DeleteFunc(node.Children, func(child *tree.Node) bool {
		name := tree.Join(dir, child.Name)
		if child.Name == ".git" && l.repositories[dir] != nil || scratch.IsName(child.Name) && scratch.Is(filepath.Join(l.top, name)) {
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

// prune leaves behind the caches of earlier builds, which can be known only once
// they are listed, and the unwanted folders in which nothing was included.
func (s *source) prune(dir string, node *tree.Node) {
	var kept []*tree.Node
	for _, child := range node.Children {
		if child.IsDir() {
			name := tree.Join(dir, child.Name)
			switch isCache := bookkeeping.IsCache(node, child); {
			case isCache && child.Marks&named != 0:
			case isCache && child.Marks&(input|swept) != input:
				s.keepInputs(name, child)
			default:
				s.prune(name, child)
			}
			if child.Marks&unwanted != 0 && len(child.Children) == 0 {
				s.left = append(s.left, name)
				continue
			}
		}
		kept = append(kept, child)
	}
	node.Children = kept
}

// keepInputs empties a folder of all but its inputs.
func (s *source) keepInputs(dir string, node *tree.Node) {
	node.Marks |= unwanted
	node.Children = slices.DeleteFunc(node.Children, func(child *tree.Node) bool {
		if child.Marks&(input|swept) == input {
			return false
		}
		s.keepInputs(tree.Join(dir, child.Name), child)
		return len(child.Children) == 0
	})
}
