package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sandrepro/sandrepro/report"
)

// repeat builds further pairs while the verdict passes. Each new build is compared
// with the other side of the original pair, so that two pairs which differ only
// from each other are caught too.
func (j *job) repeat(ctx context.Context) error {
	original := j.judged
	for round := 1; round <= j.Repeat && j.passes(); round++ {
		if j.rebuildsLeft() < 2 {
			j.note(fmt.Sprintf("--max-builds ended the repeats after %d of %d", round-1, j.Repeat))
			return nil
		}
		fresh, err := j.buildPair(ctx, fmt.Sprintf(" (repeat %d)", round))
		if err != nil {
			j.judged, j.artifacts = fresh, nil
			return err
		}
		for _, crossed := range []pair{{original.first, fresh.second}, {fresh.first, original.second}} {
			if err := j.judgeAgain(ctx, crossed); err != nil || !j.passes() {
				return err
			}
		}
		if err := errors.Join(fresh.first.Remove(), fresh.second.Remove()); err != nil {
			return err
		}
	}
	return nil
}

// judgeAgain judges a further pair. The verdict goes on resting on the original one if this passes.
func (j *job) judgeAgain(ctx context.Context, builds pair) error {
	before, judged, artifacts := j.report, j.judged, j.artifacts
	if err := j.judge(ctx, builds); err != nil {
		return err
	}
	if j.report.Verdict == report.Reproducible {
		before.Builds, before.Replays = j.report.Builds, j.report.Replays
		j.report = before
	} else {
		j.recall(before)
	}
	if j.passes() {
		j.judged, j.artifacts = judged, artifacts
	}
	return nil
}

// recall keeps the accepted leaks that an earlier pair showed and this one does not.
func (j *job) recall(before report.Report) {
	shown := slices.Clone(j.report.Findings)
	for _, old := range before.Findings {
		if !slices.ContainsFunc(shown, func(f report.Finding) bool { return f.Variation == old.Variation && f.Reason == old.Reason }) {
			j.report.Findings = append(j.report.Findings, old)
		}
	}
	j.report.UnusedAccepts = slices.DeleteFunc(j.report.UnusedAccepts, func(entry report.Accept) bool { return !slices.Contains(before.UnusedAccepts, entry) })
}
