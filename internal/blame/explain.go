package blame

import (
	"context"

	"github.com/sandrepro/sandrepro/report"
)

// Explain returns a finding for each cause. Every differing file is in at least one.
func Explain(_ context.Context, in Input) ([]report.Finding, error) {
	if in.Differences.Equal() {
		return nil, nil
	}
	finding := report.Finding{Variation: report.Unknown}
	for _, file := range in.Differences.Files {
		finding.Places = append(finding.Places, report.Place{Artifact: file.Path})
	}
	return []report.Finding{finding}, nil
}
