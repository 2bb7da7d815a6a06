package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/checkout"
	"github.com/sandrepro/sandrepro/internal/workspace/home"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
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
	// Clone is how the repository of a git work tree departs from the source's.
	Clone variations.Clone
}

// Folders are the folders of one build.
type Folders struct {
	// Tree is the copy of the source, where the command starts. For a source inside
	// a git work tree, it lies that far below [Layout.Tree].
	Tree, Home, Tmp string
}

// Copy is one fresh copy of the source, with a HOME and a TMPDIR.
type Copy struct {
	// Seen is where the command sees its folders, as do the paths of its trace.
	// Real is where they are for everyone else, before and after Run.
	Seen, Real Folders
	// Reused is a note for the user, if [Workspace.Prepare] took an earlier result.
	Reused string

	workspace *Workspace
	source    *source
	home      *home.Home
	layout    Layout
	// slot holds all of the build's folders, laid out as they are below stage.
	slot, stage string
	copied      tree.Copied
	// ready is later than the stamp of all that the build started with.
	ready tree.Stamp
	// linkedTo lists what links in the source lead to outside it.
	linkedTo []string
	// binds shows the stores in the home.
	binds []sandbox.Bind

	// policy and command are those of the run, before [Copy.enter] added to them.
	policy  sandbox.Policy
	command sandbox.Command
	trace   *sandbox.Trace
	output
}

// NewCopy copies the source and makes a home.
func (w *Workspace) NewCopy(ctx context.Context, layout Layout) (*Copy, error) {
	// Beside the stage, a slot would be taken for it by a getcwd that climbs through "..".
	holder, err := os.MkdirTemp(w.space.Dir, "b")
	slot := filepath.Join(holder, "s")
	if err == nil {
		err = os.Mkdir(slot, 0o700)
	}
	if err != nil {
		return nil, nameFullDisk(err, w.space.Dir)
	}
	c := &Copy{workspace: w, source: w.source, home: w.home, layout: layout, slot: slot, stage: w.Dir()}
	return c, c.populate(ctx)
}

// choosePaths works out the paths of the folders.
func (c *Copy) choosePaths() error {
	c.layout.Tree, c.layout.Home = filepath.Clean(c.layout.Tree), filepath.Clean(c.layout.Home)
	if c.layout.Clock.IsZero() {
		c.layout.Clock = c.workspace.opened
	}
	c.Seen = Folders{
		Tree: filepath.Join(c.layout.Tree, c.source.prefix),
		Home: c.layout.Home,
		Tmp:  filepath.Join(c.stage, "t"+strings.ToLower(rand.Text()[:7])),
	}
	if err := c.checkPaths(); err != nil {
		return err
	}
	c.Real = Folders{c.RealPath(c.Seen.Tree), c.RealPath(c.Seen.Home), c.RealPath(c.Seen.Tmp)}
	return nil
}

func (c *Copy) populate(ctx context.Context) (err error) {
	if err := c.choosePaths(); err != nil {
		return err
	}
	c.binds, err = c.home.Create(ctx, c.Real.Home, c.view())
	if err = errors.Join(err, os.MkdirAll(c.Real.Tmp, 0o700), os.MkdirAll(c.private(), 0o700)); err == nil {
		err = c.copySource(ctx)
	}
	return nameFullDisk(err, c.workspace.space.Dir)
}

// Remove frees the build's disk space ahead of [Workspace.Close].
func (c *Copy) Remove() error { return errors.Join(tree.Remove(c.slot), tree.Remove(c.private())) }

// checkedOut is the moment before which the files of a git work tree are dated.
func (c *Copy) checkedOut() time.Time {
	// Enough for the date to differ in any time zone, and little enough to be later than a release's fixed time.
	const age = 77*time.Hour + 11*time.Minute
	if !c.layout.Clone.Old {
		return c.layout.Clock
	}
	// A zip knows no time before 1980.
	if old := c.source.head().Time.Add(-age); old.Year() > 1980 && old.Before(c.layout.Clock) {
		return old
	}
	return c.layout.Clock
}

// vary turns the copy's repository from one variant into that of its layout.
func (c *Copy) vary(from variations.Clone) error {
	repository := c.source.repositories["."]
	if repository == nil || from == c.layout.Clone {
		return nil
	}
	return repository.Vary(c.top(), from, c.layout.Clone, c.source.head(), c.dates(c.source.root, repository))
}

// look gives a fresh file the mode and time that a checkout would. Any other keeps
// its own, as it would coming out of a release tarball.
func (c *Copy) look(node *tree.Node) tree.Look {
	if node.Marks&fresh == 0 {
		return tree.Look{Perm: node.Mode, ATime: c.layout.Clock, MTime: node.MTime}
	}
	perm := uint32(0o666)
	if node.IsDir() || node.IsExecutable() {
		perm = 0o777
	}
	mtime := c.source.timeline().move(node.MTime, c.checkedOut())
	return tree.Look{Perm: perm &^ uint32(c.layout.Umask), ATime: c.layout.Clock, MTime: mtime, Unshared: true}
}

// copySource makes the build's tree.
func (c *Copy) copySource(ctx context.Context) error {
	s, top := c.source, c.top()
	if err := os.MkdirAll(filepath.Dir(top), 0o755); err != nil {
		return err
	}
	var mutex sync.Mutex
	copier := tree.Copier{Look: c.look, Retarget: func(link, target string) string {
		target, outside := retarget(s.top, link, target)
		if outside {
			mutex.Lock()
			defer mutex.Unlock()
			c.linkedTo = append(c.linkedTo, target)
		}
		return target
	}}
	var err error
	c.copied, err = copier.Copy(ctx, s.root, s.top, top)
	if err != nil {
		return explainUnreadable(err)
	}
	for dir, repository := range s.repositories {
		if node := s.root.Find(dir); node.IsDir() {
			mtime := c.look(node).MTime
			err := repository.Clone(ctx, filepath.Join(top, dir), c.dates(node, repository))
			if err = errors.Join(err, os.Chtimes(filepath.Join(top, dir), c.layout.Clock, mtime)); err != nil {
				return explainUnreadable(err)
			}
		}
	}
	if err := c.vary(variations.Clone{}); err != nil {
		return err
	}
	c.ready, err = tree.AwaitTick(c.slot)
	return err
}

// dates keeps the index among the files where it was, so that a file which git would
// have hashed for being as new as the index is hashed in the copy too.
func (c *Copy) dates(workTree *tree.Node, repository *checkout.Repository) checkout.Dates {
	index := c.source.timeline().move(repository.IndexTime(), c.checkedOut())
	return checkout.Dates{Index: index, File: func(name string) (was, is time.Time, ok bool) {
		if node := workTree.Find(name); node != nil {
			return node.MTime, c.look(node).MTime, true
		}
		return was, is, false
	}}
}
