package check

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// logLines is how much of a failed build's log the report shows.
const logLines = 25

// A trial or an inquiry hangs if it takes hangFactor times as long as a build that passed, and hangMargin more.
const (
	hangFactor = 4
	hangMargin = 5 * time.Second
)

// diagnose says why a pair has no verdict, given that one of its builds failed.
func (j *job) diagnose(ctx context.Context, builds pair) error {
	failed, other := builds.first, builds.second
	if !failed.failed() {
		failed, other = other, failed
	}
	failure, settled := j.failure(failed)
	if other.failed() && settled || j.diskFull(failed) {
		return failure
	}
	if failed.timeout != 0 {
		// The build that passed shows how long a trial needs, which spares each a whole
		// timeout. If it came near the limit itself, the other was merely slow.
		enough := hangFactor * other.took()
		if enough > j.Timeout {
			return failure
		}
		j.Timeout = min(j.Timeout, enough+hangMargin)
	}
	if err := j.blameVariations(ctx, builds, failure); err != nil {
		return err
	}
	return failure
}

// failure describes a failed build. It is settled if the cause is known to be no variation.
func (j *job) failure(b *Build) (failure *report.Error, settled bool) {
	failure = b.failure(b.Name)
	ignored := b.ignored(b.log)
	failure.Denials = append(ignored, failure.Denials...)
	switch fault := scriptFault(b); {
	case b.timeout != 0:
	case j.diskFull(b):
		failure.Cause, failure.Next = failure.Cause+", because the disk is full", freeSpace
	case fault != nil && len(ignored) == 0:
		failure.Cause, failure.Next = failure.Cause+", because "+fault.Cause, fault.Next
	default:
		// A refused write is often harmless, as with a cache, so it settles nothing.
		return failure, len(ignored) > 0 || failure.Next != ""
	}
	return failure, true
}

// ignored lists the files that git ignores, and that the build or its log asked for.
func (b *Build) ignored(log string) []report.Denial {
	// make looks for its file in a listing, and does not say which names it missed.
	if strings.Contains(log, "no makefile found") || strings.Contains(log, "No rule to make target") {
		log += " GNUmakefile makefile Makefile"
	}
	var denials []report.Denial
	for _, path := range b.copy.LeftBehind(b.trace, log) {
		denials = append(denials, report.Denial{Kind: "ignored", Target: path, Flag: "--include " + report.ShellWords([]string{path})})
	}
	return denials
}

// explainStart says so if a command was not found because git ignores it.
func (b *Build) explainStart(err error) error {
	if start, ok := errors.AsType[*sandbox.StartError](err); ok {
		if ignored := b.ignored(start.Program); len(ignored) > 0 {
			return &report.Error{Cause: "cannot run " + start.Program + ", which is not in the copy", Denials: ignored}
		}
	}
	return err
}

func (j *job) diskFull(b *Build) bool {
	var disk unix.Statfs_t
	return strings.Contains(strings.ToLower(b.log), "no space left on device") ||
		unix.Statfs(j.space.Dir(), &disk) == nil && disk.Blocks > 0 && disk.Bavail == 0
}

// failure tells how a command ended, what it last printed and what it was denied.
func (o outcome) failure(name string) *report.Error {
	failure := &report.Error{Build: name, Log: lastLines(o.log, logLines), Denials: Denials(o.trace)}
	subject := "the " + title(name)
	switch {
	case o.timeout != 0:
		failure.Cause = fmt.Sprintf("%s was stopped by the timeout of %s", subject, o.timeout)
		failure.Next = "Raise --timeout, or watch with --verbose where it hangs."
	case o.trace.Signal != 0:
		failure.Cause = fmt.Sprintf("%s was killed by %s", subject, unix.SignalName(o.trace.Signal))
	default:
		failure.Cause = fmt.Sprintf("%s exited with status %d", subject, o.trace.ExitCode)
	}
	for _, denial := range failure.Denials {
		if failure.Next == "" {
			failure.Next = wayRound[sandbox.DenialKind(denial.Kind)]
		}
	}
	return failure
}
