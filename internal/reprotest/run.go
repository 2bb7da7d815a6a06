package reprotest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/debian"
	"github.com/sandrepro/sandrepro/internal/progress"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// Outcome is what a [Job] found.
type Outcome struct {
	// Report covers all experiments.
	Report *report.Report
	// Sums has a line of sha256sum(1) for each artifact, if all is reproducible.
	Sums string
}

// settings is what the checks of a job are run with.
type settings struct {
	check.Spec
	check.Hooks
	observer check.Observer
}

// Run runs the experiments in the caller's environment.
func (j *Job) Run(ctx context.Context, env []string, display *progress.Display) Outcome {
	start := time.Now()
	a := j.args
	options := settings{observer: display.Observer(), Spec: check.Spec{
		Env: env, Timeout: a.timeout, Network: a.network, Writable: a.writable,
		Root: a.root, Include: a.include, Whole: true,
	}}
	outcome, err := j.run(ctx, options)
	if err != nil {
		outcome = Outcome{Report: &report.Report{Schema: report.SchemaVersion, Verdict: report.CouldNotTell, Error: build.Explained(ctx, err)}}
	}
	outcome.Report.Notes = append(outcome.Report.Notes, j.notes...)
	outcome.Report.Seconds = time.Since(start).Seconds()
	return outcome
}

func (j *Job) run(ctx context.Context, options settings) (Outcome, error) {
	store, err := j.openStore()
	if err != nil {
		return Outcome{}, err
	}
	scratch, err := workspace.NewScratch(j.source)
	if err != nil {
		return Outcome{}, err
	}
	defer scratch.Close()
	if options.Source, err = j.setUp(ctx, options, scratch.Dir); err != nil {
		return Outcome{}, err
	}
	var reports []*report.Report
	for _, e := range j.experiments {
		options.Built = store.keeper(e.name)
		r, err := j.runExperiment(ctx, options, e)
		if err != nil {
			return Outcome{}, err
		}
		reports = append(reports, r)
		if r.Verdict == report.CouldNotTell {
			break
		}
		if err := store.record(e.name, r); err != nil {
			return Outcome{}, err
		}
	}
	outcome := Outcome{Report: merge(j.experiments, reports)}
	if outcome.Report.Verdict == report.Reproducible {
		outcome.Sums, err = store.seal()
	}
	return outcome, err
}

func (j *Job) runExperiment(ctx context.Context, options settings, e experiment) (_ *report.Report, err error) {
	if options.Second, err = e.secondSide(ctx, options.Root); err != nil {
		return nil, err
	}
	// Under Vary, a variation that this machine lacks would fail a job that never named it.
	options.Skip, options.Classic = slices.Clone(e.held), len(bisect.Without(e.varied, reprotestsOwn())) == 0
	notes := slices.Clone(e.notes)
	cpus := sandbox.Probe().CPUs
	if options.Given.NumCPUs = min(j.args.minCPUs, cpus); e.cpus > 0 {
		options.Given.NumCPUs, cpus = max(options.Given.NumCPUs, 1), e.cpus
	}
	if options.Given.NumCPUs == cpus && slices.Contains(e.varied, variations.NumCPUs) {
		options.Skip = append(options.Skip, variations.NumCPUs)
		notes = append(notes, fmt.Sprintf("both builds were given the same number of CPUs, %d, so num_cpus was not varied", cpus))
	}
	if j.script != "" {
		options.Command = []string{"sh", "-ec", j.script}
	}
	options.Adjust, options.Select = j.adjuster(ctx, options, e), debian.BuiltPackages
	if len(j.artifacts) > 0 {
		options.Select = j.artifacts.match
	}
	run := func() *report.Report { return options.Run(ctx, options.Spec, options.observer) }
	if j.debian {
		run = func() *report.Report {
			return debian.Check(ctx, debian.Request{Spec: options.Spec, Hooks: options.Hooks}, options.observer)
		}
		options.Source = filepath.Join(options.Source, j.dsc)
	}

	var salvaged string
	if j.args.noCleanOnError {
		if salvaged, err = os.MkdirTemp("", "reprotest."); err != nil {
			return nil, err
		}
		options.Built = salvager(ctx, options, salvaged, options.Built)
	}

	// reprotest's builds have the network. Ours get it only if they need it, since it narrows the clock's shift.
	r := run()
	if !options.Network && wantedNetwork(r) {
		options.Network = true
		notes = append(notes, "the build failed without the network, so it was run again with it; --network does that at once")
		r = run()
	}
	if r.Error != nil && len(r.Error.Variations) > 0 {
		r.Error.Next = fmt.Sprintf("Get past it with --vary=-%s. Leaks of that kind then go unseen.", strings.Join(r.Error.Variations, ",-"))
	}
	// An empty folder goes in any case.
	if salvaged != "" && r.Error != nil && os.Remove(salvaged) != nil {
		notes = append(notes, "the builds' folders are kept in "+salvaged)
	} else {
		err = os.RemoveAll(salvaged)
	}
	r.Notes = append(r.Notes, notes...)
	return r, err
}

func wantedNetwork(r *report.Report) bool {
	return r.Error != nil && slices.ContainsFunc(r.Error.Denials, func(d report.Denial) bool { return d.Kind == string(sandbox.DeniedNetwork) })
}

// merge returns the report with the worst verdict, and adds to it the causes that
// only other experiments found.
func merge(experiments []experiment, reports []*report.Report) *report.Report {
	if len(experiments) == 1 {
		return reports[0]
	}
	merged := *slices.MaxFunc(reports, func(a, b *report.Report) int { return a.ExitStatus() - b.ExitStatus() })
	merged.Builds, merged.Notes = nil, slices.Clone(merged.Notes)
	for i, r := range reports {
		merged.Builds = append(merged.Builds, r.Builds...)
		known := slices.Clone(merged.Findings)
		for _, finding := range r.Findings {
			if !slices.ContainsFunc(known, func(f report.Finding) bool { return f.Variation == finding.Variation }) {
				merged.Findings = append(slices.Clip(merged.Findings), finding)
			}
		}
		merged.Notes = append(merged.Notes, bisect.Without(r.Notes, merged.Notes)...)
		merged.Notes = append(merged.Notes, fmt.Sprintf("%s (%s): %s", experiments[i].name, strings.Join(experiments[i].varied, ", "), r.Verdict))
	}
	return &merged
}
