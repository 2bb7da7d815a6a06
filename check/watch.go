package check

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

// outcome is how a command ended.
type outcome struct {
	trace *sandbox.Trace
	// log is the end of what it printed.
	log string
	// timeout is the limit that ended it, if one did.
	timeout time.Duration
}

func (o outcome) failed() bool { return o.timeout != 0 || o.trace.ExitCode != 0 }

func (o outcome) took() time.Duration { return o.trace.End.Sub(o.trace.Start) }

// clashed tells whether the command wanted a port that was taken.
func (o outcome) clashed() bool {
	return slices.ContainsFunc(o.trace.Denials, func(d sandbox.Denial) bool { return d.Kind == sandbox.DeniedPort }) ||
		o.failed() && strings.Contains(strings.ToLower(o.log), "address already in use")
}

// entry is the outcome as the report lists it.
func (o outcome) entry(name string, second []string) report.Build {
	return report.Build{Name: name, Seconds: o.took().Seconds(), ExitCode: o.trace.ExitCode, Varied: second}
}

// list adds a build to the report, in which the first stands before the second
// whichever ended sooner.
func (j *job) list(entry report.Build) {
	j.mu.Lock()
	defer j.mu.Unlock()
	at := len(j.report.Builds)
	if at == 1 && entry.Name == "first" && j.report.Builds[0].Name == "second" {
		at = 0
	}
	j.report.Builds = slices.Insert(j.report.Builds, at, entry)
}

// title is a build's name in a sentence.
func title(name string) string {
	if side, round, _ := strings.Cut(name, " "); side == "first" || side == "second" {
		return strings.TrimSpace(side + " build " + round)
	}
	return name
}

// watch runs a command under the options' timeout, and shows its progress. Its
// output goes to log as well. Neither failing nor timing out is an error.
func watch(ctx context.Context, options Options, name string, log io.Writer,
	run func(ctx context.Context, output io.Writer) (*sandbox.Trace, error),
) (outcome, error) {
	limited := ctx
	if options.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, options.Timeout)
		defer cancel()
	}
	task := options.Progress.Start(title(name))
	var end tail
	trace, err := run(limited, io.MultiWriter(&end, task, log))
	result := outcome{trace: trace, log: end.String()}
	switch {
	case trace != nil && ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded):
		result.timeout, err = options.Timeout, nil
		task.Done("timed out")
	case ctx.Err() != nil:
		task.Done("stopped")
	case err != nil || result.failed():
		task.Done("failed")
	default:
		task.Done("done")
	}
	return result, err
}

// RunBuild watches one command that the caller runs, with no copy and no
// variation. Of the options it uses Timeout and Progress. If the command fails,
// the error is a [*report.Error] with the end of its log and what it was denied.
func RunBuild(ctx context.Context, options Options, name string,
	run func(ctx context.Context, output io.Writer) (*sandbox.Trace, error),
) (report.Build, error) {
	result, err := watch(ctx, options, name, io.Discard, run)
	if err != nil {
		return report.Build{Name: name}, err
	}
	if result.failed() {
		return result.entry(name, nil), result.failure(name)
	}
	return result.entry(name, nil), nil
}
