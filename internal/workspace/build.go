package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/home"
	"github.com/sandrepro/sandrepro/sandbox"
)

// Layout is how one build sees its folders.
type Layout struct {
	// Tree is the path of the copy, and Home that of HOME. Both lie below
	// [Workspace.Dir], or else are recorded paths: see [ErrPath]. The build owns
	// Tree's parent too, so that must be neither Dir nor a parent of Home.
	// Builds may share paths.
	Tree, Home string
	// Umask and Clock are the build's. The files of a git work tree get their modes
	// from one, and times just before the other. A zero Clock is the
	// moment of [Open].
	Umask fs.FileMode
	Clock time.Time
}

// Folders are the folders of one build.
type Folders struct {
	// Tree is the copy of the source, where the command starts. For a source inside
	// a git work tree, it lies that far below [Layout.Tree].
	Tree, Home, Tmp string
}

// Build is one fresh copy of the source, with a HOME and a TMPDIR.
type Build struct {
	// Seen is where the command sees its folders, as do the paths of its trace.
	// Real is where they are for everyone else, before and after Run.
	Seen, Real Folders

	workspace *Workspace
	source    *source
	home      *home.Home
	layout    Layout
	// slot holds all of the build's folders, laid out as they are below stage.
	slot, stage string
	copied      tree.Copied
	// linkedTo lists what links in the source lead to outside it.
	linkedTo []string
	// binds shows the stores in the home.
	binds []sandbox.Bind

	// policy and command are those of the run, before [Build.enter] added to them.
	policy  sandbox.Policy
	command sandbox.Command
	trace   *sandbox.Trace
	output
}

// NewBuild copies the source and furnishes a home.
func (w *Workspace) NewBuild(ctx context.Context, layout Layout) (*Build, error) {
	// Beside the stage, a slot would be taken for it by a getcwd that climbs through "..".
	holder, err := os.MkdirTemp(w.space.Dir, "b")
	slot := filepath.Join(holder, "s")
	if err == nil {
		err = os.Mkdir(slot, 0o700)
	}
	if err != nil {
		return nil, nameFullDisk(err, w.space.Dir)
	}
	b := &Build{workspace: w, source: w.source, home: w.home, layout: layout, slot: slot, stage: w.Dir()}
	return b, b.populate(ctx)
}

func (b *Build) populate(ctx context.Context) error {
	b.layout.Tree, b.layout.Home = filepath.Clean(b.layout.Tree), filepath.Clean(b.layout.Home)
	if b.layout.Clock.IsZero() {
		b.layout.Clock = b.workspace.opened
	}
	b.Seen = Folders{
		Tree: filepath.Join(b.layout.Tree, b.source.prefix),
		Home: b.layout.Home,
		Tmp:  filepath.Join(b.stage, "t"+strings.ToLower(rand.Text()[:7])),
	}
	if err := b.checkPaths(); err != nil {
		return err
	}
	b.Real = Folders{b.RealPath(b.Seen.Tree), b.RealPath(b.Seen.Home), b.RealPath(b.Seen.Tmp)}
	var err error
	b.binds, err = b.home.Furnish(ctx, b.Real.Home, b.view())
	if err = errors.Join(err, os.MkdirAll(b.Real.Tmp, 0o700)); err == nil {
		err = b.copySource(ctx)
	}
	return nameFullDisk(err, b.workspace.space.Dir)
}

// Remove frees the build's disk space ahead of [Workspace.Close].
func (b *Build) Remove() error { return tree.Remove(b.slot) }
