package blame

import (
	"context"

	"github.com/sandrepro/sandrepro/report"
)

// Explain returns a finding for each cause, the best located first. Every
// differing file is in at least one.
func Explain(ctx context.Context, in Input) ([]report.Finding, error) {
	if in.Differences.Equal() {
		return nil, nil
	}
	locator := newLocator(&in)
	leaks, err := rebuild(ctx, &in, locator, locator.reopenFractions(scan(&in, in.Varied, in.Differences.Files)))
	if err != nil {
		return nil, err
	}
	return findings(ctx, locator, leaks)
}
