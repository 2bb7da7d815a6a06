package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/checkout"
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
	// from one, and times up to [CheckoutSpan] before the other. A zero Clock is the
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

	trace *sandbox.Trace
	output
}

// NewBuild copies the source and furnishes a home.
func (w *Workspace) NewBuild(ctx context.Context, layout Layout) (*Build, error) {
	slot, err := os.MkdirTemp(w.space.Dir, "b")
	if err != nil {
		return nil, explain(err, w.space.Dir)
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
	err := errors.Join(os.MkdirAll(b.Real.Tmp, 0o700), b.home.Furnish(ctx, b.Real.Home))
	if err == nil {
		err = b.copySource(ctx)
	}
	return explain(err, b.workspace.space.Dir)
}

// Run is [sandbox.Run] in the build's folders, to be called once. It adds them to
// the policy (Writable, Readable, Binds, Scratch), starts the command in Seen.Tree,
// sets HOME, TMPDIR and PWD, and turns cache variables away from shared folders,
// keeping the order of the rest. If the command succeeds, Run finds what it wrote.
func (b *Build) Run(ctx context.Context, policy sandbox.Policy, command sandbox.Command) (*sandbox.Trace, error) {
	return b.run(ctx, policy, command, sandbox.Run)
}

// runner is the type of [sandbox.Run].
type runner func(context.Context, sandbox.Policy, sandbox.Command) (*sandbox.Trace, error)

func (b *Build) run(ctx context.Context, policy sandbox.Policy, command sandbox.Command, run runner) (*sandbox.Trace, error) {
	w := b.workspace
	command.Dir, command.Env = b.Seen.Tree, b.Environment(command.Env)
	policy.Scratch, policy.User = w.space.Dir, withHome(policy.User, b.Seen.Home)
	policy.Readable = slices.Concat(policy.Readable, w.readable, hiddenBySandbox(b.linkedTo))
	leave, err := b.enter(ctx, &policy)
	if err != nil {
		return nil, err
	}
	b.trace, err = run(ctx, policy, command)
	err = errors.Join(err, leave())
	if err == nil && b.trace.ExitCode == 0 {
		err = b.findOutput(ctx)
	}
	if err == nil && b.diskIsFull() {
		// Builds often ignore a failed write, so not even a success can be trusted.
		err = unix.ENOSPC
	}
	return b.trace, explain(err, w.space.Dir)
}

// Environment returns the environment that [Build.Run] makes of env. Nil stands for the caller's.
func (b *Build) Environment(env []string) []string {
	if env == nil {
		env = b.workspace.options.Env
	}
	return b.home.Environment(slices.DeleteFunc(slices.Clone(env), checkout.Locates),
		home.Places{Source: b.workspace.Source(), Tree: b.Seen.Tree, Home: b.Seen.Home, Tmp: b.Seen.Tmp})
}

// withHome puts the build's home in its passwd entry, which Java trusts over HOME.
func withHome(given *sandbox.User, dir string) *sandbox.User {
	if given != nil {
		changed := *given
		changed.Home = dir
		return &changed
	}
	caller, err := user.Current()
	if err != nil {
		return nil
	}
	group, err := user.LookupGroupId(fmt.Sprint(os.Getgid()))
	if err != nil {
		group = &user.Group{Name: caller.Username}
	}
	return &sandbox.User{UID: os.Getuid(), GID: os.Getgid(), Name: caller.Username, Group: group.Name, GECOS: caller.Name, Home: dir, Shell: "/bin/sh"}
}

// hiddenBySandbox picks the paths that a build would not see, since its temporary folders are its own.
func hiddenBySandbox(paths []string) []string {
	var hidden []string
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil && isTemporary(path) {
			hidden = append(hidden, path)
		}
	}
	slices.Sort(hidden)
	return slices.Compact(hidden)
}

func isTemporary(path string) bool { return isBelowAny(path, "/tmp", "/var/tmp", "/dev/shm") }

func isBelowAny(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(path, dir+"/") })
}

func (b *Build) diskIsFull() bool {
	const minFree = 256 << 10
	var stat unix.Statfs_t
	if unix.Statfs(b.slot, &stat) != nil || stat.Blocks == 0 {
		return false
	}
	free := stat.Bavail
	if os.Geteuid() == 0 {
		free = stat.Bfree
	}
	return free*uint64(stat.Bsize) < minFree || stat.Files > 0 && stat.Ffree == 0
}

// Remove frees the build's disk space ahead of [Workspace.Close].
func (b *Build) Remove() error { return tree.Remove(b.slot) }
