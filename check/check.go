// Package check is the main job: copy the source, build it twice, compare what
// the builds wrote, and explain the differences. A pass is then audited for leaks
// that both builds share.
package check

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// job is one check in progress.
type job struct {
	Options
	space   *workspace.Workspace
	opened  time.Time
	request variations.Request
	plan    *variations.Plan
	// revealed lists the folders in the host's /tmp and the like that builds turned out to need.
	revealed []string
	// prepared is the run of the prepare command, if there was one.
	prepared *Build

	// mu guards report.Builds, to which builds add themselves.
	mu     sync.Mutex
	report report.Report
	// judged is the pair on which the verdict rests, and artifacts what counted in it.
	judged    pair
	artifacts []string
}

// Run checks a build. Whatever keeps it from a verdict, the end of ctx included,
// is in the report's Error. Secrets are not yet masked: see [report.Mask].
func Run(ctx context.Context, options Options) *report.Report {
	start := time.Now()
	j := &job{Options: options, report: report.Report{Schema: report.SchemaVersion, Command: options.Command}}
	if err := j.run(ctx); err != nil {
		j.report.Verdict, j.report.Error = report.CouldNotTell, Explained(ctx, err)
	}
	j.report.Seconds = time.Since(start).Seconds()
	return &j.report
}

func (j *job) run(ctx context.Context) (err error) {
	if err := j.open(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, j.close()) }()
	if err := j.choose(ctx); err != nil {
		return err
	}
	if err := j.prepare(ctx); err != nil {
		return err
	}
	if j.judged, err = j.buildPair(ctx, ""); err != nil {
		return err
	}
	if err := j.judge(ctx, j.judged); err != nil {
		return err
	}
	if err := j.audit(ctx); err != nil {
		return err
	}
	return j.repeat(ctx)
}

// judge compares a pair, explains what differs, and gives the verdict.
func (j *job) judge(ctx context.Context, builds pair) error {
	differences, err := j.compare(ctx, builds)
	if err != nil {
		return err
	}
	j.report.Verdict = report.Reproducible
	var findings []report.Finding
	if !differences.Equal() {
		j.report.Verdict = report.Unreproducible
		builds.first.dropInquiry()
		if findings, err = j.explain(ctx, builds, differences); err != nil {
			return err
		}
	}
	j.report.Findings, j.report.UnusedAccepts = accept(findings, j.Accept)
	return nil
}
