package check

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// logLines is how much of a failed build's log the report shows.
const logLines = 25

// A trial hangs if it takes hangFactor times as long as a build that passed, and hangMargin more.
const (
	hangFactor = 4
	hangMargin = 5 * time.Second
)

// Explained returns err in the form that a report holds.
func Explained(ctx context.Context, err error) *report.Error {
	if ctx.Err() != nil {
		return &report.Error{Cause: "the check was interrupted"}
	}
	if explained, ok := errors.AsType[*report.Error](err); ok {
		return explained
	}
	// Below its first line, an error has details, and sentences that say what to do.
	lines := strings.Split(err.Error(), "\n")
	explained := &report.Error{Cause: lines[0]}
	for _, line := range lines[1:] {
		if first, _ := utf8.DecodeRuneInString(line); unicode.IsUpper(first) {
			explained.Next = strings.TrimSpace(explained.Next + " " + strings.TrimSuffix(line, ".") + ".")
		} else {
			explained.Details = append(explained.Details, strings.TrimSpace(line))
		}
	}
	if explained.Next == "" && (errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT)) {
		explained.Next = freeSpace
	}
	return explained
}

const freeSpace = "Free some disk space, or set TMPDIR to a folder with room for two builds."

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
		enough := hangFactor * other.trace.End.Sub(other.trace.Start)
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

// wayRound has advice for the denials that a flag does not settle, or not well.
var wayRound = map[sandbox.DenialKind]string{
	sandbox.DeniedNetwork: "Fetch dependencies first with --prepare CMD, or give both builds the network with --network.",
	sandbox.DeniedSocket:  "A daemon outside the sandbox would do the work unvaried: turn it off for this build.",
	sandbox.DeniedTracing: "Leave out the step that traces, such as a test under gdb, strace or LeakSanitizer (ASAN_OPTIONS=detect_leaks=0).",
	sandbox.DeniedPort:    "Stop the program that holds the port, or let the build choose another.",
}

func lastLines(log string, count int) []string {
	if log = strings.TrimRight(log, "\n"); log == "" {
		return nil
	}
	lines := strings.Split(log, "\n")
	return lines[max(0, len(lines)-count):]
}

// routine holds parts of targets that programs try as a matter of course, and do without.
var routine = [...]string{"/__pycache__", "/run/nscd/", "/run/systemd/", "/dev/log", "/sss/pipes/"}

// Denials lists what a command was refused, latest first, each with the flag that allows it.
func Denials(trace *sandbox.Trace) []report.Denial {
	var all []report.Denial
	for _, d := range slices.Backward(trace.Denials) {
		if slices.ContainsFunc(routine[:], func(part string) bool { return strings.Contains(d.Target, part) }) {
			continue
		}
		denial := report.Denial{Kind: string(d.Kind), Target: d.Target, Program: d.Program}
		switch d.Kind {
		case sandbox.DeniedNetwork:
			denial.Flag = "--network"
		case sandbox.DeniedWrite:
			// A new file is allowed by way of the nearest folder that exists.
			path := d.Target
			for !exists(path) && path != filepath.Dir(path) {
				path = filepath.Dir(path)
			}
			if path != "/" {
				denial.Flag = "--fs-write " + report.ShellWords([]string{path})
			}
		}
		all = append(all, denial)
	}
	return all
}
