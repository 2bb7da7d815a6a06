// Sandrepro builds a project twice in a sandbox that tells each build a
// different story about the machine, compares what they wrote, and points at the
// line of source that let the difference in.
//
// Run "sandrepro help" for its commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"
)

func main() {
	os.Exit(execute(interruptible(), os.Args, os.Stdout, os.Stderr))
}

// interruption is the cause of a context that a signal ended.
type interruption struct{ signal syscall.Signal }

func (interruption) Error() string { return "interrupted" }

// Unwrap makes an interruption count as the cancellation that it is.
func (interruption) Unwrap() error { return context.Canceled }

// interruptible returns a context that ends on Ctrl-C, SIGTERM or SIGHUP, so
// that a command can clean up. A second signal ends the program at once.
func interruptible() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		// Asking for an ignored signal would undo nohup.
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	go func() {
		sig, _ := (<-signals).(syscall.Signal)
		signal.Stop(signals)
		cancel(interruption{sig})
	}()
	return ctx
}

// passOnInterrupt ends the program by SIGINT, unless that is ignored. A shell takes any
// other end to mean that Ctrl-C was dealt with, and goes on with its loop or script.
func passOnInterrupt() {
	if os.Getpid() == 1 {
		return // no such signal ends a container's first process
	}
	signal.Reset(syscall.SIGINT)
	runtime.LockOSThread() // so that the signal arrives before the call returns
	_ = syscall.Tgkill(os.Getpid(), syscall.Gettid(), syscall.SIGINT)
}
