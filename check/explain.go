package check

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/internal/blame"
	"github.com/sandrepro/sandrepro/internal/blame/decode"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// explain finds the causes of a pair's differences.
func (j *job) explain(ctx context.Context, builds pair, differences *diffing.Result) ([]report.Finding, error) {
	defer j.step("finding the causes")()
	first, lab := builds.first, &lab{job: j, pair: builds}
	defer lab.countReplays()
	return blame.Explain(ctx, blame.Input{
		Input: decode.Input{
			First: first.Recorded(), Second: builds.second.Recorded(), Varied: j.plan.Varied(), Canaries: j.plan.Canaries(),
			Env: slices.Concat(first.Env, builds.second.Env),
		},
		Source: j.source, Root: j.Root, Differences: differences, Seen: first.Copy.SeenPath, Name: first.Copy.Name,
		Lab: lab, Telling: j.telling, MaxBuilds: j.rebuildsLeft(), Thorough: len(j.Accept) > 0, Found: j.onFound, Tried: j.Try,
	})
}

// lab runs blame's experiments on a pair.
type lab struct {
	*job
	pair
	bench *replay.Bench
}

func (l *lab) Bench(graph *provenance.Graph) *replay.Bench {
	l.bench = l.builder.Bench(l.first, graph)
	return l.bench
}

func (l *lab) countReplays() {
	if l.bench != nil {
		l.report.Replays += l.bench.Count
	}
}

func (l *lab) Machine(second []string) *replay.Machine {
	return l.builder.Machine(l.first, l.plan.Values(second...))
}

func (l *lab) RanWhole(second []string, took time.Duration, exitCode int) {
	l.report.Replays--
	l.report.Builds = append(l.report.Builds, report.Build{Name: l.purpose(second), Seconds: took.Seconds(), ExitCode: exitCode, Varied: second})
}

func (l *lab) Rebuild(ctx context.Context, seconds ...[]string) (results []*diffing.Result, err error) {
	var rebuilds []*build.Build
	for _, second := range seconds {
		// Starting where the earlier clock did keeps a hashed time from looking random.
		like := l.first.Trace
		if slices.Contains(second, variations.Time) {
			like = l.second.Trace
		}
		b := newBuild(l.purpose(second), l.plan, second...)
		b.StartAt = like.Start.Add(like.ClockShift).Round(0)
		rebuilds = append(rebuilds, b)
	}
	if err := l.buildAll(ctx, rebuilds...); err != nil {
		return nil, err
	}
	for _, b := range rebuilds {
		differences, err := l.differences(ctx, pair{l.first, b})
		if err := errors.Join(err, b.Remove()); err != nil {
			return nil, err
		}
		results = append(results, differences)
	}
	return results, nil
}

// purpose names a build by what is varied in it.
func (l *lab) purpose(second []string) string {
	switch others := bisect.Without(l.plan.Varied(), second); {
	case len(second) == 0:
		return "nothing varied"
	case len(others) == 0:
		return "all varied"
	case len(others) < len(second)-1:
		return "all but " + strings.Join(others, ", ") + " varied"
	}
	return strings.Join(second, ", ") + " varied"
}
