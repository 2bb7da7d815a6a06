package check

import (
	"context"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/guard"
	"github.com/sandrepro/sandrepro/internal/inputs"
	"github.com/sandrepro/sandrepro/report"
)

// listInputs puts the inputs in the report. They fail nothing, and so neither does a fault in finding them.
func (j *job) listInputs(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	if err := guard.Call(func() error { j.report.Inputs = j.stages.inputs(ctx); return nil }); err != nil {
		j.note("the inputs are not listed: " + err.Error())
	}
}

// inputs lists what the first build's artifacts depend on, beside the source.
func (j *job) inputs(ctx context.Context) []report.Input {
	return inputs.Find(ctx, inputs.Traced{Flow: j.flow(), Caller: j.Env, Root: j.Root, InSource: j.judged.first.Copy.SourceHolds})
}

// flow is the part of the first build that the artifacts came from.
func (j *job) flow() provenance.Flow {
	if first := j.judged.first; j.traced.Graph == nil {
		var paths []string
		for _, name := range j.artifacts {
			paths = append(paths, first.Copy.SeenPath(name))
		}
		j.traced = provenance.New(first.Recorded()).FlowTo(paths)
	}
	return j.traced
}
