package check

import (
	"context"
	"errors"
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/blame"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// explain finds the causes of a pair's differences.
func (j *job) explain(ctx context.Context, builds pair, differences *diffing.Result) ([]report.Finding, error) {
	defer j.Progress.Step("finding the causes").Done("done")
	input := blame.Input{
		Source:      j.space.Source(),
		First:       builds.first.evidence(),
		Second:      builds.second.evidence(),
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

func (b *Build) evidence() blame.Build {
	return blame.Build{Tree: b.Tree, Dir: b.Dir, Home: b.copy.Seen.Home, Tmp: b.copy.Seen.Tmp, Trace: b.trace}
}

// rebuildsLeft is how many builds a diagnosis that starts now may take.
func (j *job) rebuildsLeft() int {
	if j.MaxBuilds == 0 {
		return DefaultRebuilds
	}
	return max(0, j.MaxBuilds-len(j.report.Builds))
}

// rebuild runs experiments two at a time, and compares each with the pair's first build.
func (j *job) rebuild(ctx context.Context, builds pair, experiments []blame.Experiment) ([]blame.Outcome, error) {
	var outcomes []blame.Outcome
	for batch := range slices.Chunk(experiments, 2) {
		var rebuilds []*Build
		for _, experiment := range batch {
			// Starting where the earlier clock did keeps a hashed time from looking random.
			like := builds.first.trace
			if slices.Contains(experiment.Second, variations.Time) {
				like = builds.second.trace
			}
			rebuilds = append(rebuilds, &Build{
				Name: experiment.Purpose, Second: experiment.Second,
				values: j.plan.Values(experiment.Second...), startAt: like.Start.Add(like.ClockShift).Round(0),
			})
		}
		if err := j.buildAll(ctx, rebuilds...); err != nil {
			return nil, err
		}
		for _, b := range rebuilds {
			differences, err := j.differences(ctx, pair{builds.first, b})
			if err := errors.Join(err, b.remove()); err != nil {
				return nil, err
			}
			outcomes = append(outcomes, blame.Outcome{Differences: differences})
		}
	}
	return outcomes, nil
}

// differences returns nil if the second of the pair failed or left nothing to compare.
func (j *job) differences(ctx context.Context, builds pair) (*diffing.Result, error) {
	if builds.second.failed() {
		return nil, nil
	}
	counted, _, err := j.artifactsOf(builds)
	if err != nil {
		return nil, ctx.Err()
	}
	_, differences, err := comparePaths(ctx, builds.first.Tree, builds.second.Tree, counted, j.diffOptions())
	return differences, err
}
