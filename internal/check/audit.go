package check

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// audit looks for leaks that both builds share, which no comparison shows. It refuses
// a pass where it finds one, and says in the report where it cannot tell.
func (j *job) audit(ctx context.Context) error {
	if j.report.ExitStatus() != report.ExitPass {
		return nil
	}
	for _, path := range j.identical() {
		if err := j.auditLink(ctx, path); err != nil {
			return err
		}
	}
	if err := j.auditPrepared(); err != nil {
		return err
	}
	j.notCovered("a leak in generated files that the build found up to date, unless a release ships them", j.judged.first.copy.KeptGenerated())
	if j.varies(variations.Home) {
		j.notCovered("a download's real path, if it is only hashed or compressed, in folders too large to copy", j.space.LinkedStores())
	}
	return nil
}

func (j *job) notCovered(what string, paths []string) {
	if len(paths) > 0 {
		j.note("not covered: " + what + ": " + workspace.Some(paths))
	}
}

// identical lists the artifacts that are the same in both builds.
func (j *job) identical() []string {
	var paths []string
	for _, artifact := range j.report.Artifacts {
		if artifact.Status == report.Identical {
			paths = append(paths, artifact.Path)
		}
	}
	return paths
}

// auditLink compares what the builds wrote in their homes behind an artifact, if that is a link.
func (j *job) auditLink(ctx context.Context, path string) error {
	first, second := j.judged.first.copy, j.judged.second.copy
	target := cmp.Or(first.HomeTarget(path), second.HomeTarget(path))
	if target == "" {
		return nil
	}
	behindFirst, behindSecond := filepath.Join(first.Real.Home, target), filepath.Join(second.Real.Home, target)
	if !tree.Exists(behindFirst) && !tree.Exists(behindSecond) {
		return nil
	}
	if differences, err := diffing.Compare(ctx, behindFirst, behindSecond, j.diffOptions()); err == nil && differences.Equal() {
		return nil
	}
	return &report.Error{
		Cause: fmt.Sprintf("%s is a link to ~/%s, which differs between the builds and is no artifact", path, target),
		Next:  "Make the build write that in its tree, or name what is shipped with --artifact.",
	}
}
