package build

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// Program is a command to run outside the sandbox. Args, Dir and Env are [exec.Cmd]'s.
type Program struct {
	Args, Env []string
	Dir       string
	// Stdout, if set, gets the standard output, which otherwise goes to the log.
	Stdout io.Writer
	// Prepare, if set, may change the command before it starts.
	Prepare func(*exec.Cmd)
	// Grace is its time to clean up once it is asked to stop, if it needs over a second.
	Grace time.Duration
}

// OnHost is [Watch.Command] for a program outside the sandbox.
func (w Watch) OnHost(ctx context.Context, name string, p Program) error {
	return w.Command(ctx, name, func(ctx context.Context, log io.Writer) (*sandbox.Trace, error) {
		command := exec.CommandContext(ctx, p.Args[0], p.Args[1:]...)
		command.Dir, command.Env, command.Stdout, command.Stderr = p.Dir, p.Env, cmp.Or(p.Stdout, log), log
		// The program stays in our process group, so that sudo can ask for a password.
		command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
		// The delay also ends the wait for a daemon that keeps the output open.
		command.WaitDelay = cmp.Or(p.Grace, time.Second)
		if p.Prepare != nil {
			p.Prepare(command)
		}
		// A signal that is asked for at the parent's death comes when the starting thread ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Run()
		if errors.Is(err, exec.ErrNotFound) {
			return nil, &report.Error{Cause: p.Args[0] + " is not on PATH", Next: "Install it."}
		} else if command.ProcessState == nil {
			return nil, errors.Join(err, ctx.Err())
		}
		return &sandbox.Trace{ExitCode: command.ProcessState.ExitCode()}, ctx.Err()
	})
}

// Exited returns the failure of a program that ran, or nil for any other error.
func Exited(err error) *report.Error {
	if failure, ok := errors.AsType[*report.Error](err); ok && failure.Build != "" {
		return failure
	}
	return nil
}

// Reworded gives the failure of a program other words, and keeps its log. Other errors stay as they are.
func Reworded(err error, words report.Error) error {
	failure := Exited(err)
	if failure == nil {
		return err
	}
	if words.Log = failure.Log; strings.Contains(strings.Join(words.Log, " "), "No space left on device") {
		words.Kind, words.Cause, words.Next = report.ErrorMachine, words.Cause+", because the disk is full", "Free some disk space."
	}
	return &words
}
