package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
)

// auditGenerated looks at the old files that the judged builds found up to date, and returns them.
func (j *job) auditGenerated(ctx context.Context) (workspace.Generated, error) {
	found, err := j.inquiry.answer(ctx, j.judged.first)
	open := found
	if err == nil && found.Leftovers != nil {
		open, err = j.buildWithout(ctx, found)
	}
	if err != nil {
		return found, err
	}
	j.notCovered("a leak in generated files that the build found up to date, unless a release ships them", slices.Concat(open.Leftovers, open.Others))
	j.notCovered("a leak in old generated files, since make would not list the rules of", open.Unknown)
	return found, nil
}

// buildWithout tells leftovers that hide a leak from those that do not, such as a release
// may ship, by building a pair that lacks them. It returns what is still open after that.
func (j *job) buildWithout(ctx context.Context, old workspace.Generated) (workspace.Generated, error) {
	refusal := &report.Error{
		Cause: fmt.Sprintf("the source may have been built before: the build left as it found %s", workspace.Some(old.Leftovers)),
		Next:  "Check a clean tree (after `make clean`, say), or name a file that a release ships with --include.",
	}
	if j.rebuildsLeft() < 2 {
		refusal.Cause += ", and --max-builds allows no pair that makes that afresh"
		return old, refusal
	}
	afresh := j.newPair(" (without old files)")
	afresh.first.Without, afresh.second.Without = old.Leftovers, old.Leftovers
	// Scratch space that will not go now goes with the rest.
	defer func() { _, _ = afresh.first.Remove(), afresh.second.Remove() }()
	if err := j.buildAll(ctx, afresh.first, afresh.second); err != nil || afresh.first.Failed() {
		return old, err
	}
	differences, err := j.differences(ctx, afresh)
	if err != nil || differences == nil {
		return old, err
	}
	if differences.Equal() {
		return j.inquiry.answer(ctx, afresh.first)
	}
	// An accepted leak differs as it did before.
	differed := map[string]bool{}
	for _, artifact := range j.report.Artifacts {
		differed[artifact.Path] = artifact.Status != report.Identical
	}
	for _, file := range differences.Files {
		if !differed[file.Path] {
			refusal.Cause += ", and with that made afresh the builds differ in " + file.Path
			return old, refusal
		}
	}
	return old, nil
}
