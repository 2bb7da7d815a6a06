package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/audit"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
)

// audit refuses a pass where it finds a leak that both builds share, and says in the report where it cannot tell.
func (j *job) audit(ctx context.Context) error {
	pass := audit.Pass{First: j.judged.first.Copy, Note: j.note}
	for _, artifact := range j.report.Artifacts {
		if artifact.Status == report.Identical {
			pass.Identical = append(pass.Identical, artifact.Path)
			if err := j.auditLink(ctx, artifact.Path); err != nil {
				return err
			}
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

// auditLink compares what the builds wrote behind an artifact, if that is a link into their homes.
func (j *job) auditLink(ctx context.Context, path string) error {
	first, second := j.judged.first.Copy, j.judged.second.Copy
	for _, target := range slices.Concat(first.BehindHomeLink(path), second.BehindHomeLink(path)) {
		if j.agree(ctx, first.RealPath(target), second.RealPath(target)) {
			continue
		}
		if inside, ok := tree.Within(first.Seen.Home, target); ok {
			target = "~/" + inside
		}
		return &report.Error{
			Cause: fmt.Sprintf("%s is a link to %s, which differs between the builds and is no artifact", path, target),
			Next:  "Make the build write that in its tree, or name what is shipped with --artifact.",
		}
	}
	return nil
}

// agree tells whether two paths are known to hold the same. One path for both builds,
// such as that of a private /tmp, shows nothing.
func (j *job) agree(ctx context.Context, first, second string) bool {
	if first == second {
		return false
	}
	if !tree.Exists(first) && !tree.Exists(second) {
		return true
	}
	differences, err := diffing.Compare(ctx, first, second, j.diffOptions())
	return err == nil && differences.Equal()
}
