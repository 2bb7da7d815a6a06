package build

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// logLines is how much of a failed build's log the report shows.
const logLines = 25

// diagnose says why a build failed.
func (b *Build) diagnose() {
	failure, ignored := b.failure(b.Name), b.ignored(b.Log)
	failure.Denials = append(ignored, failure.Denials...)
	b.Failure = failure
	switch fault := cmp.Or(b.containerFault(), scriptFault(b)); {
	case b.Timeout != 0:
	case strings.Contains(strings.ToLower(b.Log), "no space left on device"):
		failure.Kind, b.DiskFull = report.ErrorMachine, true
		failure.Cause, failure.Next = failure.Cause+", because the disk is full", freeSpace
	case len(ignored) > 0:
		failure.Kind = report.ErrorDenial
	case fault != nil:
		failure.Kind, failure.Cause, failure.Next = cmp.Or(fault.Kind, report.ErrorBuild), failure.Cause+", because "+fault.Cause, fault.Next
	}
}

// ignored lists the files that git ignores, and that the build or its log asked for.
func (b *Build) ignored(log string) []report.Denial {
	// make looks for its file in a listing, and does not say which names it missed.
	if strings.Contains(log, "no makefile found") || strings.Contains(log, "No rule to make target") {
		log += " GNUmakefile makefile Makefile"
	}
	var denials []report.Denial
	for _, path := range b.Copy.LeftBehind(b.Trace, log) {
		denials = append(denials, report.Denial{Kind: "ignored", Target: path, Flag: "--include " + report.ShellWords([]string{path})})
	}
	return denials
}

// explainStart says so if a command was not found because git ignores it.
func (b *Build) explainStart(err error) error {
	if start, ok := errors.AsType[*sandbox.StartError](err); ok {
		if ignored := b.ignored(start.Program); len(ignored) > 0 {
			return &report.Error{Kind: report.ErrorDenial, Cause: "cannot run " + start.Program + ", which is not in the copy", Denials: ignored}
		}
	}
	return err
}

// failure tells how a command ended, what it last printed and what it was denied.
func (o Outcome) failure(name string) *report.Error {
	failure := &report.Error{Kind: report.ErrorBuild, Build: name, Log: lastLines(o.Log, logLines), Denials: Denials(o.Trace)}
	if len(failure.Denials) > 0 {
		failure.Kind = report.ErrorDenial
	}
	subject := "the " + title(name)
	switch {
	case o.Timeout != 0:
		failure.Kind, failure.Cause = report.ErrorTimeout, fmt.Sprintf("%s was stopped by the timeout of %s", subject, o.Timeout)
		failure.Next = "Raise --timeout, or watch with --verbose where it hangs."
	case o.Trace.Signal != 0:
		failure.Cause = fmt.Sprintf("%s was killed by %s", subject, unix.SignalName(o.Trace.Signal))
	default:
		failure.Cause = fmt.Sprintf("%s exited with status %d", subject, o.Trace.ExitCode)
	}
	for _, denial := range failure.Denials {
		if failure.Next == "" {
			failure.Next = wayRound[sandbox.DenialKind(denial.Kind)]
		}
	}
	return failure
}
