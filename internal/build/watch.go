package build

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// Outcome is how a command ended.
type Outcome struct {
	// Trace is nil if it never started.
	Trace *sandbox.Trace
	// Log is the end of what it printed, not masked.
	Log string
	// Timeout is the limit that ended it, if one did.
	Timeout time.Duration
}

// Failed tells whether the command, which started, failed or ran out of time.
func (o Outcome) Failed() bool { return o.Timeout != 0 || o.Trace.ExitCode != 0 }

// Took is how long the command ran.
func (o Outcome) Took() time.Duration { return o.Trace.End.Sub(o.Trace.Start) }

// Clashed tells whether the command wanted a port that was taken.
func (o Outcome) Clashed() bool {
	return slices.ContainsFunc(o.Trace.Denials, func(d sandbox.Denial) bool { return d.Kind == sandbox.DeniedPort }) ||
		o.Failed() && strings.Contains(strings.ToLower(o.Log), "address already in use")
}

// title is a build's name in a sentence.
func title(name string) string {
	if side, round, _ := strings.Cut(name, " "); side == "first" || side == "second" || side == "third" {
		return strings.TrimSpace(side + " build " + round)
	}
	return name
}

// Watch runs commands under a time limit, and shows their progress.
type Watch struct {
	// Timeout limits each command, unless it is zero.
	Timeout time.Duration
	// Show, if set, hears that a command starts. It returns a place for the log, or nil,
	// and a function that hears how the command ended.
	Show func(name string) (log io.Writer, done func(outcome string))
	// Secrets holds environments and command lines, whose secrets are masked in the logs.
	Secrets []string
}

// Runner runs a command that prints to output.
type Runner func(ctx context.Context, output io.Writer) (*sandbox.Trace, error)

// Command watches a command that is no build. If it fails, the error is a
// [*report.Error] with the end of its log and what it was denied.
func (w Watch) Command(ctx context.Context, name string, run Runner) error {
	outcome, err := w.watch(ctx, name, nil, run)
	if err == nil && outcome.Failed() {
		return outcome.failure(name)
	}
	return err
}

// watch also writes the log to kept, unless that is nil. Neither failing nor timing out is an error.
func (w Watch) watch(ctx context.Context, name string, kept io.Writer, run Runner) (Outcome, error) {
	limited := ctx
	if w.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, w.Timeout)
		defer cancel()
	}
	shown, ending := io.Writer(nil), "done"
	if w.Show != nil {
		var done func(string)
		shown, done = w.Show(title(name))
		defer func() { done(ending) }()
	}
	end := new(tail)
	output := io.Writer(end)
	// Masking is slow, so a log that nobody reads is spared it.
	if shown != nil || kept != nil {
		masked := report.NewMasker(w.Secrets).Writer(io.MultiWriter(forgiving{shown}, forgiving{kept}))
		defer masked.Close()
		output = io.MultiWriter(end, masked)
	}
	trace, err := run(limited, output)
	outcome := Outcome{Trace: trace, Log: end.String()}
	switch {
	case trace != nil && ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded):
		outcome.Timeout, err, ending = w.Timeout, nil, "timed out"
	case ctx.Err() != nil:
		ending = "stopped"
	case err != nil || outcome.Failed():
		ending = "failed"
	}
	return outcome, err
}
