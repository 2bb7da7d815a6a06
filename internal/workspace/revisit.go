package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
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
	c.complete(&policy)
	leave, err := c.enter(ctx, &policy)
	if err != nil {
		return nil, err
	}
	trace, err = sandbox.Run(ctx, policy, command)
	return trace, errors.Join(err, leave())
}
