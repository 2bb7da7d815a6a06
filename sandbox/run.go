package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox/internal/wire"
)

// Command is a program to run.
type Command struct {
	// Args holds the program, which is looked up on Env's PATH, and its arguments.
	Args []string
	// Env is the whole environment, in order. Nil means the caller's.
	Env []string
	// Dir is the working folder as the command sees it. Empty means the caller's.
	Dir string
	// Stdin, Stdout and Stderr are as in [os/exec.Cmd].
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Terminal keeps the command in the caller's session and process group, so
	// that it has the terminal and the signals typed there.
	Terminal bool
	// Signals are passed on to the command.
	Signals <-chan os.Signal
}

// Run runs the command under the policy, ends whatever it left running, and
// returns its trace. A command that fails is no error: see [Trace.ExitCode]. If
// ctx ends first, Run kills the command and returns the trace so far with ctx's error.
func Run(ctx context.Context, policy Policy, command Command) (*Trace, error) {
	req, err := newRequest(policy, command)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !req.Namespaces.Mount {
		if req.Private, err = os.MkdirTemp(req.Policy.Scratch, "sandrepro-run"); err != nil {
			return nil, fmt.Errorf("cannot make the run's private folder: set TMPDIR to a writable one (%w)", err)
		}
		defer func() { _ = tree.Remove(req.Private) }() // the supervisor does so too, unless it is killed
	}
	rep, err := supervise(ctx, req, command)
	if err != nil {
		return nil, err
	}
	rep.Envs.Fill(rep.Trace)
	fillForks(rep.Trace)
	if rep.Killed && ctx.Err() == nil {
		return nil, errors.New("the sandbox's supervisor lost touch with its caller and killed the command: check the system's security profile, and run again")
	}
	if rep.Killed {
		return rep.Trace, ctx.Err()
	}
	return rep.Trace, nil
}

// newRequest checks the policy and the command, and makes their paths absolute.
func newRequest(policy Policy, command Command) (*wire.Request, error) {
	if err := policy.Validate(); err != nil {
		return nil, err
	}
	if len(command.Args) == 0 {
		return nil, errors.New("no command to run: set Command.Args")
	}
	if slices.ContainsFunc(slices.Concat(command.Args, command.Env), func(s string) bool { return strings.ContainsRune(s, 0) }) {
		return nil, errors.New("the command or its environment holds a NUL byte, which no program can be given: remove it")
	}
	here := probe()
	if err := here.allows(policy); err != nil {
		return nil, err
	}
	req := &wire.Request{Args: command.Args, Env: command.Env, Terminal: command.Terminal, Namespaces: here.namespaces, Umask: -1}
	req.Namespaces.Network = here.namespaces.Network && !policy.Network
	if policy.Nesting {
		// A detour goes by a path's text, which the command's mounts give another meaning.
		req.Namespaces, policy.NoDetours = nested(req.Namespaces, policy.User), true
	}
	req.TrapsCPUID, req.AddsInterface = here.CPUID, req.Namespaces.Network && here.Addresses
	if req.Env == nil {
		req.Env = os.Environ()
	}
	if policy.Umask != nil {
		req.Umask = int(*policy.Umask)
	}
	var err error
	if req.Dir, err = filepath.Abs(command.Dir); err != nil {
		return nil, err
	}
	req.Policy, err = withRealPaths(policy)
	return req, err
}

// withRealPaths resolves links, since the kernel reports paths without them.
func withRealPaths(p Policy) (Policy, error) {
	var errs []error
	realPath := func(path, role string) string {
		abs, err := filepath.Abs(path)
		if err == nil {
			abs, err = filepath.EvalSymlinks(abs)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("cannot use %q as %s: create it first, or correct the path (%w)", path, role, err))
		}
		return abs
	}
	p.Writable, p.Readable, p.Binds = slices.Clone(p.Writable), slices.Clone(p.Readable), slices.Clone(p.Binds)
	for i, path := range p.Writable {
		p.Writable[i] = realPath(path, "a writable path")
	}
	for i, path := range p.Readable {
		p.Readable[i] = realPath(path, "a readable path")
	}
	p.System = slices.Clone(p.System)
	for i, path := range p.System {
		p.System[i] = realPath(path, "a folder of the system")
	}
	p.Readable = append(p.Readable, p.System...)
	for i, bind := range p.Binds {
		p.Binds[i] = Bind{From: realPath(bind.From, "the source of a bind"), To: filepath.Clean(bind.To), ReadOnly: bind.ReadOnly}
	}
	if p.Root != "" {
		p.Root = realPath(p.Root, "the root")
	}
	if p.Private != "" {
		p.Private = realPath(p.Private, "the folder of temporary folders")
	}
	if p.Scratch == "" {
		p.Scratch = os.TempDir()
	}
	// Only some machines use it, and those report a bad one when they do.
	if scratch, err := filepath.EvalSymlinks(p.Scratch); err == nil {
		p.Scratch, _ = filepath.Abs(scratch)
	}
	return p, errors.Join(errs...)
}

// fillForks shares with each fork what the supervisor left out to keep the trace small.
func fillForks(t *Trace) {
	for i := range t.Processes {
		if p := &t.Processes[i]; p.Forked && p.Parent >= 0 {
			parent := &t.Processes[p.Parent]
			p.Args, p.Env, p.Program, p.Interpreter, p.Dir = parent.Args, parent.Env, parent.Program, parent.Interpreter, parent.Dir
		}
	}
}
