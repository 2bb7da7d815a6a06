package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/guard"
	"github.com/sandrepro/sandrepro/internal/probe"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// probe replays steps of the first build, in search of a third build that would differ from it.
func (j *job) probe(ctx context.Context) (suspects []probe.Suspect, err error) {
	defer j.step("probing")()
	first, flow := j.judged.first, j.flow()
	prober := probe.Prober{
		Flow: flow, Bench: j.builder.Bench(first, flow.Graph), Plan: j.plan, Effort: 1 + j.Repeat,
		Machine: func(values variations.Values) *replay.Machine { return j.builder.Machine(first, values) },
	}
	err = guard.Call(func() (err error) { suspects, err = prober.Suspects(ctx); return err })
	j.report.Replays += prober.Bench.Count
	return suspects, errors.Join(err, prober.Bench.Close())
}

// trySuspects builds what the probes point to, while the verdict passes. A third build
// that fails shows nothing, since a sound build need not stand a third value.
func (j *job) trySuspects(ctx context.Context) error {
	if j.Classic {
		return nil
	}
	suspects, err := j.stages.probe(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		j.note("the probes are unfinished: " + build.Explained(ctx, err).Cause)
	}
	const most = 6
	suspects = append(suspects, j.races()...)
	for i := 0; i < len(suspects); i++ {
		if i == most || j.rebuildsLeft() < 1 {
			j.note("not covered: a step can come out otherwise, and no build was left to see whether that reaches an artifact")
			break
		}
		missed, err := j.trySuspect(ctx, suspects[i])
		if err != nil || !j.passes() {
			return err
		} else if missed {
			suspects = append(suspects, suspects[i])
		}
	}
	return nil
}

// races returns the builds that decide each way round a race which the pair met too late to order.
func (j *job) races() (suspects []probe.Suspect) {
	for _, b := range []*build.Build{j.judged.first, j.judged.second} {
		for _, third := range j.plan.Races(b.Trace) {
			suspects = append(suspects, probe.Suspect{Third: []variations.Third{third}, Second: b.Second})
		}
		if suspects != nil {
			break
		}
	}
	return suspects
}

// trySuspect judges the first build beside a third. missed tells that chance went the first one's way.
func (j *job) trySuspect(ctx context.Context, suspect probe.Suspect) (missed bool, err error) {
	first, plan := j.judged.first, j.plan
	j.plan = plan.Against(suspect.Second, suspect.Third...)
	j.telling = suspect.Telling
	defer func() { j.plan, j.telling = plan, 0 }()
	with := "fresh chance"
	for _, third := range suspect.Third {
		with = third.Variation + " " + third.Value
	}
	third := newBuild("third", j.plan, j.plan.Varied()...)
	third.StartAt, third.Seed, third.Record, third.KeepLog = first.ClockStart(), suspect.Seed, sandbox.RecordReads, first.KeepLog
	if suspect.Second != nil {
		third.StartAt = j.judged.second.ClockStart()
	}
	if err := j.buildAll(ctx, third); err != nil {
		return false, err
	}
	if !third.Failed() {
		if err := j.judgeAgain(ctx, pair{first, third}); err != nil || !j.passes() {
			j.note(fmt.Sprintf("the first two builds agree: the one shown as the second is a third, with %s", with))
			return false, err
		}
		missed = suspect.Output != "" && j.builder.Read(first, suspect.Output).Same(j.builder.Read(third, suspect.Output))
	}
	return missed, third.Remove()
}
