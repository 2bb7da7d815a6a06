package check

import (
	"context"
	"errors"
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/blame"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// explain finds the causes of a pair's differences.
func (j *job) explain(ctx context.Context, builds pair, differences *diffing.Result) ([]report.Finding, error) {
	defer j.step("finding the causes")()
	input := blame.Input{
		Source:      j.source,
		First:       evidence(builds.first),
		Second:      evidence(builds.second),
		Differences: differences,
		Varied:      j.plan.Varied(),
		Canaries:    j.plan.Canaries(),
		Env:         builds.first.Env,
		MaxRebuilds: j.rebuildsLeft(),
		Rebuild: func(ctx context.Context, experiments []blame.Experiment) ([]blame.Outcome, error) {
			return j.rebuild(ctx, builds, experiments)
		},
	}
	return blame.Explain(ctx, input)
}

func evidence(b *build.Build) blame.Build {
	return blame.Build{Tree: b.Tree, Dir: b.Dir, Home: b.Home, Tmp: b.Tmp, Trace: b.Trace}
}

// rebuild runs experiments two at a time, and compares each with the pair's first build.
func (j *job) rebuild(ctx context.Context, builds pair, experiments []blame.Experiment) ([]blame.Outcome, error) {
	var outcomes []blame.Outcome
	for batch := range slices.Chunk(experiments, 2) {
		var rebuilds []*build.Build
		for _, experiment := range batch {
			// Starting where the earlier clock did keeps a hashed time from looking random.
			like := builds.first.Trace
			if slices.Contains(experiment.Second, variations.Time) {
				like = builds.second.Trace
			}
			b := newBuild(experiment.Purpose, j.plan, experiment.Second...)
			b.StartAt = like.Start.Add(like.ClockShift).Round(0)
			rebuilds = append(rebuilds, b)
		}
		if err := j.buildAll(ctx, rebuilds...); err != nil {
			return nil, err
		}
		for _, b := range rebuilds {
			differences, err := j.differences(ctx, pair{builds.first, b})
			if err := errors.Join(err, b.Remove()); err != nil {
				return nil, err
			}
			outcomes = append(outcomes, blame.Outcome{Differences: differences})
		}
	}
	return outcomes, nil
}
