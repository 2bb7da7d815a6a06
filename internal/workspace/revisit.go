package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// Visit is the folders of a build that has run, seen at the paths of some layout.
type Visit struct {
	// Seen is where commands see the folders.
	Seen         Folders
	built, moved *Copy
}

// Visit shows the build's folders as a build with that layout would see its own.
func (c *Copy) Visit(layout Layout) *Visit {
	moved := *c
	moved.layout.Tree, moved.layout.Home = filepath.Clean(layout.Tree), filepath.Clean(layout.Home)
	moved.layout.Clone = layout.Clone
	moved.Seen.Tree, moved.Seen.Home = filepath.Join(moved.layout.Tree, c.source.prefix), moved.layout.Home
	moved.binds = slices.Clone(c.binds)
	for i, bind := range moved.binds {
		if inside, ok := tree.Within(c.Seen.Home, bind.To); ok {
			moved.binds[i].To = filepath.Join(moved.Seen.Home, inside)
		}
	}
	return &Visit{moved.Seen, c, &moved}
}

// Environment returns what a build would make of env at these paths.
func (v *Visit) Environment(env []string) []string { return v.moved.environment(env) }

// Run is [sandbox.Run] in the folders, which it adds to the policy. The command is taken as it is.
// The folders may move meanwhile, so nothing else may use them until it returns.
func (v *Visit) Run(ctx context.Context, policy sandbox.Policy, command sandbox.Command) (trace *sandbox.Trace, err error) {
	c := v.moved
	// A step that was given the other build's files may have written at the paths in them.
	for i, folder := range c.folders()[:2] {
		if own := v.built.folders(); isBelowAny(folder, c.stage) && !slices.ContainsFunc(own, func(dir string) bool { return isBelowAny(dir+"/", folder) }) && !isBelowAny(folder, own[i]) {
			if err := tree.Remove(c.RealPath(folder)); err != nil {
				return nil, err
			}
		}
	}
	// What lies beside the tree moves with its parent, and then the tree gets its name.
	for _, move := range [][2]string{
		{filepath.Dir(v.built.top()), filepath.Dir(c.top())},
		{filepath.Join(filepath.Dir(c.top()), filepath.Base(v.built.top())), c.top()},
		{v.built.Real.Home, c.RealPath(c.Seen.Home)},
	} {
		if move[0] == move[1] {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(move[1]), 0o755), os.Rename(move[0], move[1])); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, os.Rename(move[1], move[0])) }()
	}
	if c.layout.Clone != v.built.layout.Clone {
		back := *c
		back.layout.Clone = v.built.layout.Clone
		defer func() { err = errors.Join(err, back.reclone(c.layout.Clone)) }()
		if err := c.reclone(back.layout.Clone); err != nil {
			return nil, err
		}
	}
	unlink := v.linkOldPaths()
	defer func() { err = errors.Join(err, unlink()) }()
	c.complete(&policy)
	leave, err := c.enter(ctx, &policy)
	if err != nil {
		return nil, err
	}
	trace, err = sandbox.Run(ctx, policy, command)
	return trace, errors.Join(err, leave())
}

// reclone makes a finished copy, which is one variant of a clone, that of its layout. What the build wrote keeps its times.
func (c *Copy) reclone(from variations.Clone) error {
	if from.Old != c.layout.Clone.Old {
		for name, node := range c.source.root.All() {
			if node.Marks&fresh != 0 && node.IsFile() && c.kept(name) {
				_ = os.Chtimes(filepath.Join(c.top(), name), time.Time{}, c.look(node).MTime) // a step may have removed it since
			}
		}
	}
	return c.vary(from)
}

// Workplace is the folder that holds the copy and what the build put beside it, as the build saw it.
func (c *Copy) Workplace() string { return c.folders()[0] }

// linkOldPaths lets the paths at which the build saw its tree and home lead to where they
// have been moved, since the files that it generated still hold those.
func (v *Visit) linkOldPaths() (undo func() error) {
	var made []string
	for _, move := range [][2]string{{v.built.layout.Tree, v.moved.layout.Tree}, {v.built.Seen.Home, v.Seen.Home}} {
		link := move[0]
		if move[0] == move[1] || !isBelowAny(link, v.built.stage) {
			continue
		}
		if v.built.workspace.options.Mounts {
			link = v.built.RealPath(link)
		}
		// Without the link, a step that needs it fails, and that proves nothing.
		if os.Mkdir(filepath.Dir(link), 0o755) == nil {
			made = append(made, filepath.Dir(link))
		}
		if os.Symlink(move[1], link) == nil {
			made = append(made, link)
		}
	}
	return func() (err error) {
		for i := range made {
			err = errors.Join(err, tree.Remove(made[len(made)-1-i]))
		}
		return err
	}
}
