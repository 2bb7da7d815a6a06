package probe_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/probe"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// The step is the second run of its program, and must still draw as it does in a whole build.
func TestASuspectSeedChangesTheWholeBuild(t *testing.T) {
	source := t.TempDir()
	for name, text := range map[string]string{"a.c": "int a;", "keys.pl": "my %h = (a => 1, b => 2); print keys %h;"} {
		if err := os.WriteFile(filepath.Join(source, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	builder, err := build.Open(t.Context(), build.Recipe{
		Options: workspace.Options{Source: source}, Inherited: []string{"PATH=/usr/bin:/bin"},
		Command: []string{"sh", "-ec", "cc -c a.c; perl -e 1; perl keys.pl > out; :"},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer builder.Close()
	plan := variations.NewPlan(variations.Request{Host: variations.Inspect(""), Scratch: builder.Space.Dir()})
	run := func(seed uint64) (*build.Build, string) {
		b := &build.Build{Values: plan.Values(), Record: sandbox.RecordReads, Seed: seed}
		if err := builder.Run(t.Context(), b); err != nil || b.Failed() {
			t.Fatal(err, b.Failure)
		}
		return b, string(b.Recorded().Read(b.Dir + "/out").Data)
	}
	for seed := range uint64(4) {
		first, out := run(100 + seed)
		flow := provenance.New(first.Recorded()).FlowTo([]string{first.Dir + "/out"})
		prober := probe.Prober{
			Flow: flow, Bench: builder.Bench(first, flow.Graph), Plan: plan, Effort: 4,
			Machine: func(values variations.Values) *replay.Machine { return builder.Machine(first, values) },
		}
		suspects, err := prober.Suspects(t.Context())
		if err != nil || len(suspects) != 1 {
			t.Fatal(suspects, err)
		}
		if _, other := run(suspects[0].Seed); other == out || len(other) != 2 {
			t.Errorf("the first build wrote %q, and the suspect %q", out, other)
		}
	}
}
