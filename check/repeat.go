package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/sandrepro/sandrepro/report"
)

// repeat builds further pairs while the verdict passes. Each new build is compared
// with the other side of the original pair, so that two pairs which differ only
// from each other are caught too.
func (j *job) repeat(ctx context.Context) error {
	original := j.judged
	for round := 1; round <= j.Repeat && j.report.ExitStatus() == report.ExitPass; round++ {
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
			before := j.report
			if err := j.judge(ctx, crossed); err != nil || j.report.ExitStatus() != report.ExitPass {
				return err
			}
			// A pair that agrees does not undo an accepted leak that another showed.
			if j.report.Verdict == report.Reproducible {
				before.Builds = j.report.Builds
				j.report = before
			}
		}
		j.judged = original
		if err := errors.Join(fresh.first.Remove(), fresh.second.Remove()); err != nil {
			return err
		}
	}
	return nil
}
