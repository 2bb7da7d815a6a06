package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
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
	generated, err := j.auditGenerated(ctx)
	if err != nil {
		return err
	}
	return j.auditPrepared(generated)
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
