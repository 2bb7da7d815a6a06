// Package workspace gives each build its own copy of the source, its own HOME
// and TMPDIR, and finds out afterwards what the build made.
//
// The scratch space holds one folder for each build, its slot, and [Workspace.Dir],
// the stage, where a build's folders appear while it runs.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/home"
	"github.com/sandrepro/sandrepro/internal/workspace/scratch"
)

// Options says what is built.
type Options struct {
	// Source is the folder to copy. It is never written.
	Source string
	// Include holds globs of paths that are inputs, though git ignores them or
	// they look built. Artifacts holds globs of what is shipped. Both are relative
	// to Source, and a folder stands for all that is in it.
	Include, Artifacts []string
	// Omit holds absolute paths, with no links in them, that are no part of the source
	// even if they lie in it, such as what an earlier check kept there.
	Omit []string
	// Whole copies a git work tree like any other folder, ignored files and all.
	Whole bool
	// Packaged marks a Debian source: it is copied whole, and all of it is input.
	Packaged bool
	// Avoid is a folder that a recorded path will cover, and so should not hold the
	// scratch space. It takes the place of the source in that choice.
	Avoid string
	// Alone gives a build at a recorded path no folder around its tree, so that it hides no more of the host.
	Alone bool
	// Env is the caller's environment, which tells where its toolchains and downloads are.
	Env []string
	// Mounts is [sandbox.Abilities.Mounts]. Without it, builds that share a path take turns.
	Mounts bool
	// Network tells that the builds may download, and so need download folders that they can write.
	Network bool
	// Writable lists what the builds may write beside their own folders.
	Writable []string
}

// Workspace is the scratch space of one check. Builds may be made and run from
// several goroutines.
type Workspace struct {
	options            Options
	include, artifacts globs
	opened             time.Time
	space              *scratch.Space
	// shelved holds the result of Prepare, if that may outlast the check.
	shelved *scratch.Shelved
	// source and home are what each build starts from. Prepare replaces them.
	source *source
	home   *home.Home
	// readable lists what builds need outside their own folders.
	readable []string
	turns    turns
}

// Open makes scratch space and lists the source. The caller must call Close.
func Open(ctx context.Context, options Options) (*Workspace, error) {
	dir, err := resolveSource(options.Source)
	if err != nil {
		return nil, err
	}
	options.Source = dir
	if options.Env == nil {
		options.Env = os.Environ()
	}
	w := &Workspace{options: options, opened: time.Now()}
	if w.include, err = parseGlobs("--include", options.Include, dir); err != nil {
		return nil, err
	}
	if w.artifacts, err = parseGlobs("--artifact", options.Artifacts, dir, outsideNames(options.Env)...); err != nil {
		return nil, err
	}
	if w.source, err = w.listSource(ctx); err != nil {
		return nil, err
	}
	w.home = home.Survey(options.Env, options.Network, w.sourceHas)
	w.findModules()
	if w.space, err = NewScratch(cmp.Or(options.Avoid, w.source.top)); err != nil {
		return nil, err
	}
	w.readable = hiddenBySandbox(append(w.home.Roots(), w.source.objectDirs()...))
	if err := os.Mkdir(w.Dir(), 0o755); err != nil {
		return nil, errors.Join(nameFullDisk(err, w.space.Dir), w.Close())
	}
	return w, nil
}

// NewScratch makes scratch space, outside the source if it can. A caller needs its
// own to unpack or shape a source ahead of [Open], and must close it.
func NewScratch(source string) (*scratch.Space, error) {
	if dir, err := resolveSource(source); err == nil {
		source = dir
	}
	space, err := scratch.New(append([]string{os.TempDir()}, toolchain.TemporaryFolders()...), source)
	return space, nameFullDisk(err, os.TempDir())
}

func resolveSource(path string) (string, error) {
	dir, err := tree.Resolve(path)
	if err == nil {
		_, err = os.Stat(dir + "/.")
	}
	if err != nil {
		return "", fmt.Errorf("cannot use %q as the source: name the project's folder (%w)", path, err)
	}
	return dir, nil
}

// sourceHas tells whether the source has a file of this name. A Debian source builds
// with the system's packages, whatever it has.
func (w *Workspace) sourceHas(name string) bool { return !w.options.Packaged && w.source.names()[name] }

// Close removes the scratch space with every build in it.
func (w *Workspace) Close() error {
	remove := w.space.Close
	if w.source.isLarge() {
		remove = w.space.CloseLater
	}
	if w.shelved != nil {
		_ = w.shelved.Close() // what will not go has no label, and goes with the next check
	}
	if err := remove(); err != nil {
		return fmt.Errorf("cannot remove the scratch space %s: %w", w.space.Dir, err)
	}
	return nil
}

// Dir is the folder below which a [Layout] puts its paths.
func (w *Workspace) Dir() string { return filepath.Join(w.space.Dir, "w") }

// Source is the source's absolute path, with links resolved.
func (w *Workspace) Source() string { return w.options.Source }

// Top is the folder that is copied: the source, or the git work tree around it.
func (w *Workspace) Top() string { return w.source.top }

// nameFullDisk says which disk it is that an error calls full.
func nameFullDisk(err error, dir string) error {
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return fmt.Errorf("the disk that holds %s is full (%w)", dir, err)
	}
	return err
}
