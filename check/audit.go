package check

import (
	"context"
	"slices"

	"github.com/sandrepro/sandrepro/internal/audit"
	"github.com/sandrepro/sandrepro/report"
)

// audit refuses a pass where it finds a leak that both builds share, and says in the report where it cannot tell.
func (j *job) audit(ctx context.Context) error {
	pass := audit.Pass{First: j.judged.first.Copy, Note: j.note}
	for _, artifact := range j.report.Artifacts {
		if artifact.Status == report.Identical {
			pass.Identical = append(pass.Identical, artifact.Path)
		}
	}
	if j.rebuildsLeft() >= 2 {
		pass.Afresh = j.buildWithout
	}
	if j.prepared != nil {
		pass.Prepared = &audit.Prepared{Copy: j.prepared.Copy, Saw: j.prepared.Policy, Given: j.Given, Varied: j.plan.Varied()}
	}
	return pass.Audit(ctx)
}

// buildWithout is [audit.Pass.Afresh].
func (j *job) buildWithout(ctx context.Context, old []string) (differing string, built bool, err error) {
	afresh := j.newPair(" (without old files)")
	afresh.first.Without, afresh.second.Without = old, old
	// Scratch space that will not go now goes with the rest.
	defer func() { _, _ = afresh.first.Remove(), afresh.second.Remove() }()
	if err := j.buildAll(ctx, afresh.first, afresh.second); err != nil || afresh.first.Failed() {
		return "", false, err
	}
	differences, err := j.differences(ctx, afresh)
	if err != nil || differences == nil {
		return "", false, err
	}
	for _, file := range differences.Files {
		// An accepted leak differs as it did before.
		if !slices.ContainsFunc(j.report.Artifacts, func(a report.Artifact) bool { return a.Path == file.Path && a.Status != report.Identical }) {
			return file.Path, true, nil
		}
	}
	return "", true, nil
}
