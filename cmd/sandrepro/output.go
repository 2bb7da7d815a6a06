package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sandrepro/sandrepro/internal/progress"
	"github.com/sandrepro/sandrepro/report"
)

// output takes a command's report to its files and to standard output.
type output struct {
	command *cobra.Command
	paths   []string
	// secrets holds commands whose secrets are masked, beside those of the command line and the environment.
	secrets []string
	// begun tells that the headline is printed, and printed how many findings are.
	begun   bool
	printed int
	// saved is when the files were last written.
	saved time.Time
}

// finish masks a report, writes it to each path and to the terminal, and gives its exit status.
func finish(command *cobra.Command, r *report.Report, paths []string, secrets ...string) error {
	return (&output{command: command, paths: paths, secrets: secrets}).finish(r)
}

func (o *output) masked(r *report.Report) *report.Report {
	r.Version = version()
	return report.Mask(r, slices.Concat(os.Environ(), os.Args, o.secrets))
}

// early takes the report of a check that is failing and still at work.
func (o *output) early(r *report.Report, display *progress.Display) {
	r = o.masked(r)
	// The files get it now, since kill -9 or a lack of memory leaves no time later.
	if time.Since(o.saved) > time.Second {
		o.save(r)
	}
	// A reader that has had enough, such as head, must not end the check.
	closed := make(chan os.Signal, 1)
	signal.Notify(closed, syscall.SIGPIPE)
	defer signal.Stop(closed)
	display.Aside(func() { _ = o.print(r) }) // The last print tells of an error.
}

// print writes what is new of the headline and the findings.
func (o *output) print(r *report.Report) (err error) {
	out := o.command.OutOrStdout()
	if !o.begun {
		o.begun, err = true, report.Headline(out, r, progress.Color(out))
	}
	fresh := r.Findings[min(o.printed, len(r.Findings)):]
	o.printed += len(fresh)
	return errors.Join(err, report.Findings(out, fresh, progress.Color(out)))
}

func (o *output) save(r *report.Report) {
	for _, path := range o.paths {
		// A pipe can take one report only.
		if info, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() {
			_ = report.WriteFile(path, r) // The last write tells of an error.
		}
	}
	o.saved = time.Now()
}

func (o *output) finish(r *report.Report) error {
	r = o.masked(r)
	// The files come first, since a closed pipe on standard output ends the program.
	var failed error
	for _, path := range o.paths {
		failed = errors.Join(failed, report.WriteFile(path, r))
	}
	interrupted := context.Cause(o.command.Context())
	if interrupted == nil || r.Verdict != report.CouldNotTell {
		out := o.command.OutOrStdout()
		failed = errors.Join(failed, o.print(r), report.Closing(out, r, progress.Color(out)))
	}
	if err := errors.Join(failed, interrupted); err != nil {
		return err
	}
	return exitWith(r.ExitStatus())
}
