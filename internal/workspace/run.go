package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/checkout"
	"github.com/sandrepro/sandrepro/internal/workspace/home"
	"github.com/sandrepro/sandrepro/sandbox"
)

// Run is [sandbox.Run] in the build's folders, to be called once. It adds them to
// the policy (Writable, Readable, Binds, Scratch), starts the command in Seen.Tree,
// sets HOME, TMPDIR and PWD, and turns cache variables away from shared folders,
// keeping the order of the rest. Both streams go to Stdout, in batches.
// If the command succeeds, Run finds what it wrote.
func (b *Build) Run(ctx context.Context, policy sandbox.Policy, command sandbox.Command) (*sandbox.Trace, error) {
	w := b.workspace
	command.Dir, command.Env = b.Seen.Tree, b.environment(command.Env)
	policy.Scratch, policy.User = w.space.Dir, withHome(policy.User, b.Seen.Home)
	policy.Readable = slices.Concat(policy.Readable, w.readable, hiddenBySandbox(b.linkedTo))
	policy.Binds = slices.Concat(policy.Binds, b.binds)
	b.policy, b.command = policy, command
	leave, err := b.enter(ctx, &policy)
	if err != nil {
		return nil, err
	}
	b.trace, err = runGathered(ctx, policy, command)
	if err = errors.Join(err, leave()); b.trace != nil {
		b.nameOriginals()
	}
	if err == nil && b.trace.ExitCode == 0 {
		err = b.findOutput(ctx)
	}
	if err == nil && b.diskIsFull() {
		// Builds often ignore a failed write, so not even a success can be trusted.
		err = unix.ENOSPC
	}
	return b.trace, nameFullDisk(err, w.space.Dir)
}

// environment returns the environment that [Build.Run] makes of env. Nil stands for the caller's.
func (b *Build) environment(env []string) []string {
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
		if isBelowAny(path, sandbox.PrivateFolders()...) && tree.Reachable(path) {
			hidden = append(hidden, path)
		}
	}
	slices.Sort(hidden)
	return slices.Compact(hidden)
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
