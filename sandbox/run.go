package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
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

// StartError says that the command's program could not be executed.
type StartError struct {
	// Program is the command's first word, and Path the file found for it, if any.
	Program, Path string
	// Err is a [syscall.Errno].
	Err error
	// Reason gives the cause and the next step: a missing command or interpreter,
	// no permission to execute, CRLF line ends or no "#!" line.
	Reason string
}

func (e *StartError) Error() string { return "cannot run " + e.Program + ": " + e.Reason }
func (e *StartError) Unwrap() error { return e.Err }

// Abilities is what this machine lets the sandbox do.
type Abilities struct {
	// Unusable says why nothing can run here. It is nil where [Run] works.
	Unusable error
	// Mounts tells whether mount namespaces work, as Binds and Root require.
	Mounts bool
	// OwnLoopback tells whether a run without Network has its own ports.
	OwnLoopback bool
	// NoASLR tells whether address space randomisation can be turned off, and
	// ASLR whether it is on otherwise.
	NoASLR, ASLR bool
	// CPUs is the number of CPUs that the caller may use.
	CPUs int
}

// Probe finds out what this machine allows. Only the first call takes time.
func Probe() Abilities {
	return Abilities{Unusable: errors.ErrUnsupported}
}

// Run runs the command under the policy, ends whatever it left running, and
// returns its trace. A command that fails is no error: see [Trace.ExitCode]. If
// ctx ends first, Run kills the command and returns the trace so far with ctx's error.
func Run(ctx context.Context, policy Policy, command Command) (*Trace, error) {
	return nil, errors.ErrUnsupported
}
