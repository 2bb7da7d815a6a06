package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strings"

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
func (c *Copy) Run(ctx context.Context, policy sandbox.Policy, command sandbox.Command) (*sandbox.Trace, error) {
	w := c.workspace
	command.Dir, command.Env = c.Seen.Tree, c.environment(command.Env)
	c.complete(&policy)
	c.policy, c.command = policy, command
	leave, err := c.enter(ctx, &policy)
	if err != nil {
		return nil, err
	}
	c.trace, err = runGathered(ctx, policy, command)
	if err = errors.Join(err, leave()); c.trace != nil {
		c.nameOriginals()
	}
	if err == nil && c.trace.ExitCode == 0 {
		err = c.findOutput(ctx)
	}
	const minFree = 256 << 10
	if err == nil && tree.IsFull(c.slot, minFree) {
		// Builds often ignore a failed write, so not even a success can be trusted.
		err = unix.ENOSPC
	}
	return c.trace, nameFullDisk(err, w.space.Dir)
}

// complete adds to a policy what the build needs beside its own folders.
func (c *Copy) complete(policy *sandbox.Policy) {
	policy.Private = c.private()
	policy.Scratch, policy.User = c.workspace.space.Dir, withHome(policy.User, c.Seen.Home)
	policy.Readable = slices.Concat(policy.Readable, c.workspace.readable, hiddenBySandbox(c.linkedTo))
	policy.Binds = slices.Concat(policy.Binds, c.binds)
}

// Inspect runs a shell script in the tree as the build left it, which is read-only meanwhile,
// and returns what it printed. That is cut short if ctx ends, or if the script cannot be run.
func (c *Copy) Inspect(ctx context.Context, script string) (string, error) {
	policy, parent := c.policy, c.folders()[0]
	policy.Readable = slices.Concat(policy.Readable, policy.Writable)
	policy.Network, policy.Writable, policy.Cores, policy.Record = false, nil, nil, sandbox.RecordNothing
	leave, err := c.enter(ctx, &policy)
	if err != nil {
		return "", err
	}
	if c.workspace.options.Mounts {
		policy.Binds = append(policy.Binds, sandbox.Bind{From: c.RealPath(parent), To: parent, ReadOnly: true})
	} else {
		policy.Writable = slices.DeleteFunc(policy.Writable, func(folder string) bool { return folder == parent })
		policy.Readable = append(policy.Readable, parent)
	}
	// Of the host's /tmp the sandbox shows what a command and its environment name, so
	// this one has the build's, though it uses neither.
	var output strings.Builder
	_, _ = sandbox.Run(ctx, policy, sandbox.Command{
		Args: append([]string{"/usr/bin/env", "-i", "/bin/sh", "-s", "--"}, c.command.Args...), Env: c.command.Env, Dir: "/",
		Stdin: strings.NewReader(script), Stdout: &output, Stderr: &output,
	})
	return output.String(), leave()
}

// Trace is that of the build's run.
func (c *Copy) Trace() *sandbox.Trace { return c.trace }

// environment returns the environment that [Copy.Run] makes of env. Nil stands for the caller's.
func (c *Copy) environment(env []string) []string {
	if env == nil {
		env = c.workspace.options.Env
	}
	return c.home.Environment(slices.DeleteFunc(slices.Clone(env), checkout.Locates),
		home.Places{Source: c.workspace.Source(), Tree: c.Seen.Tree, Home: c.Seen.Home, Tmp: c.Seen.Tmp})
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
