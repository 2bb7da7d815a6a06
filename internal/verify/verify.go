// Package verify rebuilds published files from their source, and matches the bytes. Where a
// file tells how or where it was built, the rebuild is shown the same.
package verify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// maxBuilds bounds the tries. Each may show more of the builder, since what it got right no longer shifts the rest.
const maxBuilds = 4

// Options says what to verify, and how to build it.
type Options struct {
	// Files are the published files, or lists of their SHA-256 sums.
	Files []string
	// Source is the folder to copy, and Command runs in the copy with the caller's Env.
	Source       string
	Command, Env []string
	// Include, Artifacts, Prepare, Network and Root are as in a check.
	Include, Artifacts []string
	Prepare, Root      string
	Network            bool
	// Keep is a folder that gets the rebuilt files.
	Keep  string
	Watch build.Watch
}

// Validate reports the first option that is wrong, whatever the files hold.
func (o Options) Validate() error {
	for _, file := range o.Files {
		if info, err := os.Stat(file); err != nil {
			return fmt.Errorf("cannot read %s (%w): correct the path", file, errors.Unwrap(err))
		} else if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is no plain file: name the published files, and the source with --source", file)
		}
	}
	kept, _ := os.ReadDir(o.Keep)
	switch {
	case len(o.Files) == 0 || len(o.Command) == 0:
		return errors.New("give the published files, and after -- the command that builds them")
	case len(kept) > 0:
		return fmt.Errorf("%s is not empty: give --keep a new folder, so that no published file is overwritten", o.Keep)
	case o.Watch.Timeout < 0:
		return errors.New("the timeout is negative: give 0 for none")
	}
	return nil
}

// job is one run of [Run].
type job struct {
	Options
	published []published
	builder   *build.Builder
	report    report.Report
}

// attempt is one build, and how its files compare.
type attempt struct {
	machine machine
	build   *build.Build
	matches []match
}

// Run builds the source and matches the published files. Whatever keeps it from a verdict is in the report's Error.
func Run(ctx context.Context, options Options) *report.Report {
	start := time.Now()
	j := &job{Options: options, report: report.Report{Schema: report.SchemaVersion, Command: options.Command}}
	j.report.Verification = &report.Verification{Subject: filepath.Base(options.Files[0]), Signature: report.Signature{Status: report.SignatureUnchecked}}
	if err := j.run(ctx); err != nil {
		j.report.Verdict, j.report.Error = report.CouldNotTell, build.Explained(ctx, err)
	}
	j.report.Seconds = time.Since(start).Seconds()
	return &j.report
}

func (j *job) run(ctx context.Context) (err error) {
	if j.published, err = readPublished(j.Files); err != nil {
		return err
	}
	if unusable := sandbox.Probe().Unusable; unusable != nil {
		return fmt.Errorf("the sandbox cannot run here: %w", unusable)
	}
	first, err := j.open(ctx)
	if err != nil {
		return err
	}
	defer j.builder.Close()
	best, err := j.try(ctx, "rebuild", first)
	if err != nil {
		return err
	}
	for last := best; len(j.report.Builds) < maxBuilds && last.distance() > 0; {
		next := last.learn()
		if next == last.machine {
			break
		}
		if last, err = j.tryAgain(ctx, last, next); err != nil {
			// The verdict of the builds so far stands.
			j.note("a rebuild with more of the builder's values gave nothing to compare: " + build.Explained(ctx, err).Cause)
			break
		}
		if last.distance() < best.distance() {
			best = last
		}
	}
	j.report.Verification.Taken = append(j.report.Verification.Taken, best.machine.taken(first)...)
	return errors.Join(j.keep(best), j.judge(best))
}

// open makes the workspace, with all that the published files record, and returns the machine for the first build.
func (j *job) open(ctx context.Context) (m machine, err error) {
	recipe := build.Recipe{
		Options: workspace.Options{Source: j.Source, Include: j.Include, Artifacts: j.Artifacts, Env: j.Env, Network: j.Network, Alone: true},
		Command: j.Command, Inherited: build.Inherit(j.Env), Root: j.Root, Watch: j.Watch,
	}
	for _, file := range j.published {
		recipe.Omit = append(recipe.Omit, file.path)
	}
	recorded, prepare := j.readRecords(ctx), j.Prepare
	env := variations.Env(recipe.Inherited)
	env.SetAll(recorded.env)
	if recipe.Inherited = env; recorded.revision != "" {
		checkout := "git checkout --quiet --detach " + recorded.revision + " && "
		recipe.Command, prepare = slices.Concat([]string{"/bin/sh", "-c", checkout + `exec "$@"`, "sh"}, j.Command), checkout+"{\n"+prepare+"\n}"
	}
	if j.builder, err = build.Open(ctx, recipe); err != nil {
		return m, err
	}
	j.report.Project = filepath.Base(j.builder.Space.Source())
	if j.Prepare != "" {
		prepared, err := j.builder.Prepare(ctx, prepare, variations.Values{})
		if err != nil {
			return m, errors.Join(err, j.builder.Close())
		}
		j.note(prepared.Copy.Reused)
	}
	return newMachine(j.builder.Space, recorded.epoch), nil
}

// try builds on a machine, and matches what that wrote.
func (j *job) try(ctx context.Context, name string, m machine) (attempt, error) {
	a := attempt{machine: m, build: &build.Build{Setup: build.Setup{Name: name}, Values: m.values(), Record: sandbox.RecordReads}}
	j.builder.Adjust = m.adjust
	for _, file := range j.published {
		if file.path != "" {
			a.build.Readable = append(a.build.Readable, file.path) // so that a read of it is traced
		}
	}
	if err := j.builder.Run(ctx, a.build); err != nil {
		return a, err
	}
	if j.report.Builds = append(j.report.Builds, a.build.Entry()); a.build.Again {
		return j.try(ctx, name, m)
	} else if a.build.Failed() {
		return a, a.build.Failure
	}
	for _, file := range j.published {
		if slices.Contains(a.build.Trace.Files, file.path) && a.build.Copy.RealPath(file.path) == file.path {
			return a, &report.Error{Kind: report.ErrorSetup, Cause: "the build read the published " + file.name, Next: "Give a command that makes it from the source."}
		}
	}
	artifacts, err := j.builder.Artifacts(a.build, a.build)
	if err != nil {
		return a, build.Classed(err, report.ErrorArtifacts)
	}
	a.matches, err = j.match(ctx, a.build, artifacts)
	return a, err
}

// tryAgain goes without the builder's folders where those cannot be had.
func (j *job) tryAgain(ctx context.Context, last attempt, m machine) (attempt, error) {
	const name = "rebuild with the builder's values"
	// A build may wait for a clock that stands still.
	if limit := 20*last.build.Took() + time.Minute; j.Watch.Timeout == 0 {
		j.builder.Watch.Timeout = limit
	}
	a, err := j.try(ctx, name, m)
	if !errors.Is(err, workspace.ErrPath) {
		return a, err
	}
	j.note("the published file seems to have been built in " + m.text[folder] + ", but " + err.Error())
	if m.text[folder], m.text[home] = last.machine.text[folder], last.machine.text[home]; m == last.machine {
		return attempt{}, err
	}
	return j.try(ctx, name, m)
}

func (j *job) keep(a attempt) error {
	for _, m := range a.matches {
		if j.Keep != "" && m.rebuilt != "" {
			if err := tree.CopyFile(a.build.Path(m.rebuilt), filepath.Join(j.Keep, filepath.Base(m.name))); err != nil {
				return fmt.Errorf("cannot keep the rebuilt files in %s: %w", j.Keep, err)
			}
		}
	}
	return nil
}

func (j *job) note(text string) {
	if text != "" && !slices.Contains(j.report.Notes, text) {
		j.report.Notes = append(j.report.Notes, text)
	}
}
