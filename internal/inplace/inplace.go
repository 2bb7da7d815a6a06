// Package inplace runs one command in the current folder, in the sandbox, as a
// shell would: with the caller's terminal, signals and exit status.
package inplace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// The exit statuses that are not the command's own, which are those of timeout(1).
const (
	exitTimedOut      = 124
	exitNotExecutable = 126
	exitNotFound      = 127
)

// Options says what to run and what it sees.
type Options struct {
	Command []string
	// Env is the caller's environment. Set holds NAME=VALUE to add to it, and NAME
	// alone for a variable that Pin is to keep.
	Env, Set []string
	// Values holds the user's own settings, which win over Pin's.
	Values variations.Given
	// Pin fixes every variation to its constant.
	Pin bool
	// Writable lists what may be written beside the current folder.
	Writable []string
	Network  bool
	// Timeout limits the command, unless it is zero.
	Timeout time.Duration

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Warn is told what could not be pinned, and what a failed command was denied.
	Warn func(string)
}

// ErrInterrupted comes with the status of a command that SIGINT ended.
var ErrInterrupted = errors.New("the command was interrupted")

// Run returns the status to exit with and, unless that is the command's own, the reason.
func Run(ctx context.Context, options Options) (int, error) {
	dir, err := syscall.Getwd()
	if err != nil {
		return report.ExitCouldNotTell, fmt.Errorf("cannot find the current folder: %w", err)
	}
	setting, args := options.Values.Values().Setting(options.Env), options.Command
	// The caller's own temporary folder is not writable.
	if _, set := setting.Env.Lookup("TMPDIR"); set {
		setting.Env.Set("TMPDIR", "/tmp")
	}
	setting.Policy.Writable = []string{dir}
	seen := dir
	if options.Pin {
		pinned, err := pin(ctx, options, dir)
		if err != nil {
			return report.ExitCouldNotTell, err
		}
		defer pinned.space.Close()
		setting, args, seen = pinned.Setting, pinned.args, pinned.dir
	}
	var past *history
	if !setting.Policy.TimeStart.IsZero() {
		if past = loadHistory(dir); past.Delay > 0 {
			options.Warn(fmt.Sprintf("the clock starts %s late, so that the edit of %q is newer than the output of earlier runs: "+
				"remove that output for a build that others are to match", past.Delay, past.Edited))
		}
		setting.Policy.TimeStart, setting.Policy.Record = setting.Policy.TimeStart.Add(past.Delay), sandbox.RecordReads
	}
	setting.Env.SetAll(assignments(options.Set, options.Env))
	setting.Policy.Network = options.Network
	setting.Policy.Writable = slices.Concat(setting.Policy.Writable, options.Writable)

	// Signals are the command's to answer, so only the timeout ends it from here.
	ctx = context.WithoutCancel(ctx)
	if options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.Timeout)
		defer cancel()
	}
	signals, stop := forwardedSignals()
	defer stop()
	trace, err := sandbox.Run(ctx, setting.Policy, sandbox.Command{
		Args: args, Env: setting.Env, Dir: seen, Terminal: true, Signals: signals,
		Stdin: options.Stdin, Stdout: options.Stdout, Stderr: options.Stderr,
	})
	if past != nil && trace != nil {
		if err := past.save(trace, seen, options.Writable); err != nil {
			options.Warn("this run could not be noted, so remove its output before you build an edit: " + err.Error())
		}
	}
	return status(options, trace, err)
}

// assignments gives each bare name in set the value that it has in env, if any.
func assignments(set []string, env variations.Env) []string {
	var pairs []string
	for _, word := range set {
		if strings.Contains(word, "=") {
			pairs = append(pairs, word)
		} else if value, ok := env.Lookup(word); ok {
			pairs = append(pairs, word+"="+value)
		}
	}
	return pairs
}

func status(options Options, trace *sandbox.Trace, err error) (int, error) {
	start, unstarted := errors.AsType[*sandbox.StartError](err)
	switch {
	case unstarted && start.Path == "":
		return exitNotFound, err
	case unstarted:
		return exitNotExecutable, err
	case errors.Is(err, context.DeadlineExceeded):
		return exitTimedOut, fmt.Errorf("the command was stopped by the timeout of %s", options.Timeout)
	case err != nil:
		return report.ExitCouldNotTell, err
	case trace.Signal == syscall.SIGINT:
		return trace.ExitCode, ErrInterrupted
	}
	if trace.ExitCode != 0 {
		const room = 5
		denials := build.Denials(trace)
		for _, denial := range denials[:min(len(denials), room)] {
			options.Warn("denied " + denial.String())
		}
	}
	return trace.ExitCode, nil
}
