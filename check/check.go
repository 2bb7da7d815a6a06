// Package check finds out whether a build is reproducible: it copies the source, builds
// it twice on machines that seem to differ, compares what the builds wrote, and explains
// the differences. A pass is then audited for leaks that both builds share.
package check

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/guard"
	"github.com/sandrepro/sandrepro/internal/probe"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// Run checks a build. Whatever keeps it from a verdict, the end of ctx included, is in
// the report's Error. Once the builds are seen to differ, that verdict stands, with the
// causes found so far. The report's secrets are masked. Checks may run side by side.
func Run(ctx context.Context, spec Spec, observer Observer) *report.Report {
	return Hooks{}.Run(ctx, spec, observer)
}

// Run is [Run] with the hooks.
func (h Hooks) Run(ctx context.Context, spec Spec, observer Observer) *report.Report {
	j := newJob(spec, h, observer)
	return j.conclude(ctx, guard.Call(func() error { return j.run(ctx) }))
}

// run is the whole job.
func (j *job) run(ctx context.Context) (err error) {
	builder, err := j.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, j.close(builder)) }()
	if err := j.choose(ctx); err != nil {
		return err
	}
	if err := j.prepare(ctx, builder); err != nil {
		return err
	}
	return j.decide(ctx)
}

// decide builds a pair and judges it. A pass must then stand the audit, the probes and further pairs.
func (j *job) decide(ctx context.Context) (err error) {
	confirmed := j.startConfirming(ctx)
	j.judged, err = j.firstPair(ctx)
	unconfirmed := confirmed()
	if err != nil {
		return err
	}
	if err := j.judge(ctx, j.judged); err != nil {
		return err
	}
	if j.listInputs(ctx); !j.passes() {
		return nil
	}
	if unconfirmed != nil {
		return build.Classed(unconfirmed, report.ErrorMachine)
	}
	if err := j.stages.audit(ctx); err != nil {
		return build.Classed(err, report.ErrorInherited)
	}
	if err := j.trySuspects(ctx); err != nil {
		return err
	}
	return j.repeat(ctx)
}

// conclude returns the report of a job that ended with err, which can only undo a pass.
func (j *job) conclude(ctx context.Context, err error) *report.Report {
	switch {
	case err == nil:
	case j.report.ExitStatus() == report.ExitFail:
		j.note(build.Explained(ctx, err).Cause)
	default:
		j.report.Verdict, j.report.Error = report.CouldNotTell, build.Explained(ctx, err)
	}
	j.report.Seconds = time.Since(j.started).Seconds()
	return report.Mask(&j.report, j.secrets())
}

// job is one check in progress.
type job struct {
	Spec
	Hooks
	observer Observer
	started  time.Time

	builder builder
	stages  stages
	// source and scratch are the workspace's folders.
	source, scratch string
	request         variations.Request
	plan            *variations.Plan
	// revealed lists the folders in the host's /tmp and the like that builds turned out to need.
	revealed []string
	// prepared is the run of the prepare command, if there was one.
	prepared *build.Build

	// mu guards report.Builds, to which builds add themselves, and found.
	mu     sync.Mutex
	report report.Report
	// judged is the pair on which the verdict rests, and artifacts what counted in it.
	judged    pair
	artifacts []string
	// telling is the seed that gave a third build away, while that is judged.
	telling uint64
	// traced is what flow has worked out.
	traced provenance.Flow
	// differing is how they differ, and found the causes that are certain so far.
	differing *diffing.Result
	found     []report.Finding
}

// builder is what the job needs of a [build.Builder].
type builder interface {
	Run(context.Context, *build.Build) error
	Read(b *build.Build, seen string) provenance.File
	Bench(*build.Build, *provenance.Graph) *replay.Bench
	Machine(*build.Build, variations.Values) *replay.Machine
	Artifacts(first, second *build.Build) ([]workspace.Artifact, error)
}

// stages are the other parts of the job that run processes. Tests replace them, and the builder.
type stages struct {
	confirm func(plan *variations.Plan, ctx context.Context, env []string, scratch string) (*variations.Plan, error)
	explain func(context.Context, pair, *diffing.Result) ([]report.Finding, error)
	inputs  func(context.Context) []report.Input
	audit   func(context.Context) error
	probe   func(context.Context) ([]probe.Suspect, error)
}

func newJob(spec Spec, hooks Hooks, observer Observer) *job {
	if spec.Source = cmp.Or(spec.Source, "."); spec.Env == nil {
		spec.Env = os.Environ()
	}
	j := &job{
		Spec: spec, Hooks: hooks, observer: observer, started: time.Now(),
		report: report.Report{Schema: report.SchemaVersion, Command: spec.Command},
	}
	j.stages = stages{confirm: (*variations.Plan).Confirm, explain: j.explain, inputs: j.inputs, audit: j.audit, probe: j.probe}
	return j
}

func (j *job) passes() bool { return j.report.ExitStatus() == report.ExitPass }
