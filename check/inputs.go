package check

import (
	"context"

	"github.com/sandrepro/sandrepro/internal/inputs"
	"github.com/sandrepro/sandrepro/report"
)

// inputs lists what the first build's artifacts depend on, beside the source.
func (j *job) inputs(ctx context.Context) []report.Input {
	first := j.judged.first
	return inputs.Find(ctx, inputs.Build{
		Trace: first.Trace, Artifacts: j.seenArtifacts(), Locate: first.Copy.RealPath,
		Caller: j.Env, Root: j.Root, InSource: first.Copy.SourceHolds,
	})
}

// seenArtifacts returns the paths by which the first build's trace knows the artifacts.
func (j *job) seenArtifacts() (paths []string) {
	for _, name := range j.artifacts {
		paths = append(paths, j.judged.first.Copy.SeenPath(name))
	}
	return paths
}
