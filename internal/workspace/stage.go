package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
func (b *Build) folders() []string {
	return []string{filepath.Dir(b.layout.Tree), b.Seen.Home, b.Seen.Tmp}
}

// top is where the copy of the source's top lies now.
func (b *Build) top() string { return b.RealPath(b.layout.Tree) }

// RealPath says where a path of the build's trace is now.
func (b *Build) RealPath(seen string) string {
	if inside, ok := tree.Within(b.stage, seen); ok {
		return filepath.Join(b.slot, inside)
	}
	if folders := b.folders(); !isBelowAny(seen, b.workspace.space.Dir) && isBelowAny(seen+"/", folders...) {
		return filepath.Join(b.slot, elsewhere, seen)
	}
	return seen
}

func (b *Build) checkPaths() error {
	parent := filepath.Dir(b.layout.Tree)
	_, holdsHome := tree.Within(parent, b.Seen.Home)
	if parent == "/" || parent == b.stage || holdsHome && parent != "/tmp" {
		return fmt.Errorf("%w: %s must lie in a folder of its own, apart from the home %s", ErrPath, b.layout.Tree, b.Seen.Home)
	}
	for _, folder := range b.folders() {
		switch {
		case !filepath.IsAbs(folder):
			return fmt.Errorf("%w: %s is not absolute", ErrPath, folder)
		case b.workspace.options.Mounts || isBelowAny(folder, b.stage):
		case !isBelowAny(folder+"/", "/build", "/builds") && !isBelowAny(folder, "/tmp", "/var/tmp"):
			return fmt.Errorf("%w: without mount namespaces, %s would have to lie in /build, /builds, /tmp or /var/tmp", ErrPath, folder)
		}
	}
	return nil
}

// enter makes the build's folders appear where it is to see them, and lets the policy
// write there. The function returned takes them away again.
func (b *Build) enter(ctx context.Context, policy *sandbox.Policy) (leave func() error, err error) {
	w := b.workspace
	if b.slot == b.stage {
		policy.Writable = append(slices.Clone(policy.Writable), b.slot)
		return func() error { return nil }, nil
	}
	if w.options.Mounts {
		// One mount holds all three folders, so that a rename between them works.
		policy.Binds = slices.Clone(policy.Binds)
		for _, folder := range append(b.folders(), b.stage) {
			if !isBelowAny(folder, b.stage) {
				policy.Binds = append(policy.Binds, sandbox.Bind{From: b.RealPath(folder), To: folder})
			}
		}
		return func() error { return nil }, nil
	}

	folders := b.folders()
	if err := w.turns.await(ctx, folders); err != nil {
		return nil, err
	}
	var undo []func() error
	leave = func() error {
		defer w.turns.end(folders)
		var err error
		for _, step := range undo {
			err = errors.Join(err, step())
		}
		return err
	}
	for _, folder := range folders {
		step, err := b.move(folder)
		if err != nil {
			return nil, errors.Join(err, leave())
		}
		undo = append(undo, step)
	}
	policy.Writable = slices.Concat(policy.Writable, folders)
	return leave, nil
}

// protectTree takes the tree out of what an entered policy may write.
func (b *Build) protectTree(policy *sandbox.Policy) {
	parent := b.folders()[0]
	if b.workspace.options.Mounts {
		policy.Binds = append(policy.Binds, sandbox.Bind{From: b.RealPath(parent), To: parent, ReadOnly: true})
		return
	}
	policy.Writable = slices.DeleteFunc(policy.Writable, func(folder string) bool { return folder == parent })
	policy.Readable = append(slices.Clone(policy.Readable), parent)
}

// move puts one of the build's folders at its path for real.
func (b *Build) move(folder string) (undo func() error, err error) {
	if undo, err = b.workspace.space.Lend(b.RealPath(folder), folder); err == nil || isBelowAny(folder, b.stage) {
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
