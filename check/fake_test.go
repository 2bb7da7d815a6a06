package check

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/probe"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// project stands for a build command. It returns what the one artifact holds, or "" to fail.
type project func(b *build.Build) string

// fakeBuilder runs no process, so that a test of the job's decisions takes no time.
type fakeBuilder struct {
	builder
	project project
	dir     string

	mu            sync.Mutex
	running, most int
}

func (f *fakeBuilder) count(change int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.running += change
	f.most = max(f.most, f.running)
}

func (f *fakeBuilder) Run(ctx context.Context, b *build.Build) (err error) {
	f.count(1)
	defer f.count(-1)
	if b.Tree, err = os.MkdirTemp(f.dir, ""); err != nil {
		return err
	}
	b.Dir, b.Home, b.Failure = b.Values.BuildPath, b.Values.Home, nil
	b.Trace = &sandbox.Trace{Start: time.Now(), End: time.Now()}
	b.Policy = b.Values.Setting(nil).Policy
	output := f.project(b)
	if output == "" {
		b.Trace.ExitCode = 1
		b.Failure = &report.Error{Cause: fmt.Sprintf("the %s build failed", b.Name), Build: b.Name}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.Tree, "out"), []byte(output), 0o644)
}

func (f *fakeBuilder) Artifacts(_, _ *build.Build) ([]workspace.Artifact, error) {
	return []workspace.Artifact{{Path: "out"}}, nil
}

func (f *fakeBuilder) Read(b *build.Build, seen string) provenance.File {
	data, _ := os.ReadFile(filepath.Join(b.Tree, filepath.Base(seen)))
	return provenance.NewFile(data)
}

// fakeCheck is a check of a project on a machine that can do everything.
type fakeCheck struct {
	*job
	fake *fakeBuilder
}

func newFakeCheck(t *testing.T, spec Spec, p project) *fakeCheck {
	t.Helper()
	if spec.Vary == nil {
		spec.Vary = []string{variations.Kernel, variations.BuildPath, variations.Home, variations.Umask, variations.Timezone}
	}
	c := &fakeCheck{newJob(spec, Hooks{}, Observer{}), &fakeBuilder{project: p, dir: t.TempDir()}}
	c.builder, c.source, c.scratch = c.fake, t.TempDir(), t.TempDir()
	c.stages = stages{
		confirm: func(plan *variations.Plan, _ context.Context, _ []string, _ string) (*variations.Plan, error) {
			return plan, nil
		},
		explain: blameKernel,
		inputs:  func(context.Context) []report.Input { return nil },
		probe:   func(context.Context) ([]probe.Suspect, error) { return nil, nil },
		audit:   func(context.Context) error { return nil },
	}
	host := variations.Host{Abilities: sandbox.Abilities{Mounts: true, OwnLoopback: true, CPUs: 4}}
	c.request = variations.Request{Host: host, Vary: spec.Vary, Scratch: c.scratch, Project: "p"}
	c.plan = variations.NewPlan(c.request)
	return c
}

func (c *fakeCheck) run(ctx context.Context) *report.Report {
	return c.conclude(ctx, c.decide(ctx))
}

// blameKernel puts all that differs down to the kernel.
func blameKernel(_ context.Context, _ pair, differences *diffing.Result) ([]report.Finding, error) {
	place := report.Place{Artifact: "out", First: string(differences.Files[0].Differences[0].First.Data)}
	return []report.Finding{{Variation: variations.Kernel, Places: []report.Place{place}}}, nil
}

func sound(*build.Build) string { return "text\n" }

func leaksKernel(b *build.Build) string { return "built on " + b.Policy.Uname["release"] + "\n" }

// brokenBy fails on the second side of a variation.
func brokenBy(name string) project {
	return func(b *build.Build) string {
		if slices.Contains(b.Second, name) {
			return ""
		}
		return sound(b)
	}
}

func buildNames(r *report.Report) (names []string) {
	for _, b := range r.Builds {
		names = append(names, b.Name)
	}
	return names
}
