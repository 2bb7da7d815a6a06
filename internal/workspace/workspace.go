// Package workspace gives each build its own copy of the source, its own HOME
// and TMPDIR, and finds out afterwards what the build made.
package workspace

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/sandrepro/sandrepro/sandbox"
)

// Options says what is built.
type Options struct {
	// Source is the folder to copy. It is never written.
	Source string
	// Include holds globs of paths that are inputs, though git ignores them or
	// they look built. Artifacts holds globs of what is shipped. Both are relative
	// to Source, and a folder stands for all that is in it.
	Include, Artifacts []string
	// Packaged marks a Debian source: it is copied whole, with its own modes and
	// times and no regard for git, and all of it is input.
	Packaged bool
	// Env is the caller's environment, which tells where its toolchains and downloads are.
	Env []string
	// Mounts is [sandbox.Abilities.Mounts]. Without it, builds that share a path take turns.
	Mounts bool
	// Network tells that the builds may download, and so need download folders that they can write.
	Network bool
}

// Workspace is the scratch space of one check. Builds may be made and run from
// several goroutines.
type Workspace struct{}

// Open makes scratch space and lists the source. The caller must call Close.
func Open(ctx context.Context, options Options) (*Workspace, error) {
	return nil, errors.ErrUnsupported
}

// Close removes the scratch space with every build in it.
func (w *Workspace) Close() error { return nil }

// Dir is the folder below which a [Layout] puts its paths.
func (w *Workspace) Dir() string { return "" }

// TempDir makes a folder for the caller's own files, such as logs, a locale or a
// PATH entry. Builds can read it, and Close removes it.
func (w *Workspace) TempDir(name string) (string, error) { return "", nil }

// Source is the source's absolute path, with links resolved.
func (w *Workspace) Source() string { return "" }

// Prepare runs a command once, in a copy of the source, with the network and a
// writable home. If it succeeds, later builds inherit its tree and its downloads,
// less what it compiled. The build is returned for [Build.LeftBehind].
func (w *Workspace) Prepare(ctx context.Context, policy sandbox.Policy, command sandbox.Command) (*Build, *sandbox.Trace, error) {
	return nil, nil, errors.ErrUnsupported
}

// Layout is how one build sees its folders.
type Layout struct {
	// Tree is the path of the copy, and Home that of HOME. Both lie below
	// [Workspace.Dir]; Tree may also be a recorded path anywhere else. The build
	// owns Tree's parent too, so that must be neither Dir nor a parent of Home.
	// Builds may share paths.
	Tree, Home string
	// Umask and Clock are the build's. The files of a git work tree get their modes
	// from one, and times up to [CheckoutSpan] before the other. A zero Clock is the
	// moment of [Open].
	Umask fs.FileMode
	Clock time.Time
}

// CheckoutSpan is how long before a build's clock the oldest file of its checkout is dated.
const CheckoutSpan = 30 * time.Second

// ErrPath says that a [Layout.Tree] outside the scratch space cannot be had here.
var ErrPath = errors.New("the build path cannot be had")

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
}

// NewBuild copies the source and furnishes a home.
func (w *Workspace) NewBuild(ctx context.Context, layout Layout) (*Build, error) {
	return nil, errors.ErrUnsupported
}

// Run is [sandbox.Run] in the build's folders, to be called once. It adds them to
// the policy (Writable, Readable, Binds, Scratch), starts the command in Seen.Tree,
// sets HOME, TMPDIR and PWD, and turns cache variables away from shared folders,
// keeping the order of the rest. If the command succeeds, Run finds what it wrote.
func (b *Build) Run(ctx context.Context, policy sandbox.Policy, command sandbox.Command) (*sandbox.Trace, error) {
	return nil, errors.ErrUnsupported
}

// RealPath says where a path of the build's trace is now.
func (b *Build) RealPath(seen string) string { return seen }

// Wrote tells whether the build made or rewrote a path, relative to the source.
func (b *Build) Wrote(path string) bool { return false }

// LeftBehind lists the paths of the source, relative to it, that were not copied
// and that a failed build asked for, by its trace or by its log. --include brings them.
func (b *Build) LeftBehind(trace *sandbox.Trace, log string) []string { return nil }

// Remove frees the build's disk space ahead of [Workspace.Close].
func (b *Build) Remove() error { return nil }

// Artifact is a file, link or empty folder that at least one build wrote.
type Artifact struct {
	// Path is relative to the source, so it is at Real.Tree/Path in each build, if
	// that build has it. It begins with "../" if it was written beside the tree.
	Path string
	// Bookkeeping names the build system whose own record this is. Such a file is
	// listed when it differs, and does not count. It is empty for all that counts.
	Bookkeeping string
}

// Artifacts lists, in order, what is to be compared between builds that succeeded.
// It fails if there is no honest verdict to be had: nothing was built, a glob
// matches nothing that was written, or the first build, whose trace must hold its
// reads, used compiled files that were already in the source.
func (w *Workspace) Artifacts(builds ...*Build) ([]Artifact, error) {
	return nil, errors.ErrUnsupported
}
