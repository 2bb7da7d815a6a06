package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// ErrPath says that a path outside the scratch space cannot be had here. With mounts
// nearly any can. Without, the build's folder must be missing or empty, and lie
// in /build, /builds, /tmp or /var/tmp.
var ErrPath = errors.New("the build path cannot be had")

// elsewhere is the folder of a slot that stands for the root, for paths off the stage.
const elsewhere = "root"

// folders lists what the build may write, as it sees it.
func (c *Copy) folders() []string {
	if c.workspace.options.Alone && !isBelowAny(c.layout.Tree, c.stage) {
		return []string{c.layout.Tree, c.Seen.Home, c.Seen.Tmp}
	}
	return []string{filepath.Dir(c.layout.Tree), c.Seen.Home, c.Seen.Tmp}
}

// top is where the copy of the source's top lies now.
func (c *Copy) top() string { return c.RealPath(c.layout.Tree) }

// RealPath says where a path of the build's trace is now.
func (c *Copy) RealPath(seen string) string {
	if inside, ok := tree.Within(c.stage, seen); ok {
		return filepath.Join(c.slot, inside)
	}
	if folders := c.folders(); !isBelowAny(seen, c.workspace.space.Dir) && isBelowAny(seen+"/", folders...) {
		return filepath.Join(c.slot, elsewhere, seen)
	}
	if c.isPrivate(seen) {
		return c.private() + seen
	}
	return seen
}

func (c *Copy) checkPaths() error {
	parent := c.folders()[0]
	_, holdsHome := tree.Within(parent, c.Seen.Home)
	if parent == "/" || parent == c.stage || holdsHome && parent != "/tmp" {
		return fmt.Errorf("%w: %s must lie in a folder of its own, apart from the home %s", ErrPath, c.layout.Tree, c.Seen.Home)
	}
	for _, folder := range c.folders() {
		switch {
		case !filepath.IsAbs(folder):
			return fmt.Errorf("%w: %s is not absolute", ErrPath, folder)
		case c.workspace.options.Mounts || isBelowAny(folder, c.stage):
		case !isBelowAny(folder+"/", "/build", "/builds") && !isBelowAny(folder, toolchain.TemporaryFolders()...):
			return fmt.Errorf("%w: without mount namespaces, %s would have to lie in /build, /builds, /tmp or /var/tmp", ErrPath, folder)
		}
	}
	return nil
}

// enter makes the build's folders appear where it is to see them, and lets the policy
// write there. The function returned takes them away again.
func (c *Copy) enter(ctx context.Context, policy *sandbox.Policy) (leave func() error, err error) {
	w := c.workspace
	if c.slot == c.stage {
		policy.Writable = append(slices.Clone(policy.Writable), c.slot)
		return func() error { return nil }, nil
	}
	if w.options.Mounts {
		// One mount holds all three folders, so that a rename between them works.
		policy.Binds = slices.Clone(policy.Binds)
		for _, folder := range append(c.folders(), c.stage) {
			if !isBelowAny(folder, c.stage) {
				policy.Binds = append(policy.Binds, sandbox.Bind{From: c.RealPath(folder), To: folder})
			}
		}
		return func() error { return nil }, nil
	}

	folders := c.folders()
	end, err := w.turns.await(ctx, folders)
	if err != nil {
		end()
		return nil, err
	}
	var undo []func() error
	leave = func() error {
		defer end()
		var err error
		for _, step := range undo {
			err = errors.Join(err, step())
		}
		return err
	}
	for _, folder := range folders {
		step, err := c.move(folder)
		if err != nil {
			return nil, errors.Join(err, leave())
		}
		undo = append(undo, step)
	}
	policy.Writable = slices.Concat(policy.Writable, folders)
	return leave, nil
}

// move puts one of the build's folders at its path for real.
func (c *Copy) move(folder string) (undo func() error, err error) {
	if undo, err = c.workspace.space.Lend(c.RealPath(folder), folder); err == nil || isBelowAny(folder, c.stage) {
		return undo, err
	}
	if errors.Is(err, os.ErrExist) {
		return nil, fmt.Errorf("%w: %s is in use, and without mount namespaces it must be missing or empty", ErrPath, folder)
	}
	return nil, fmt.Errorf("%w: without mount namespaces, %s must be writable and on the same disk as TMPDIR (%w)", ErrPath, folder, err)
}

func isBelowAny(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(path, dir+"/") })
}
