// Package build runs builds from a recipe, each in its own copy of the source, and says
// why one failed.
package build

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sandrepro/sandrepro/internal/audit"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// Recipe is what all builds of one source share.
type Recipe struct {
	// Options names the source. [Open] sets Mounts.
	workspace.Options
	// Patch is a unified diff, relative to the source, that all builds get.
	Patch   string
	Command []string
	// Inherited is the environment that each build's values are applied to.
	Inherited []string
	// Root is [sandbox.Policy.Root].
	Root string
	// Adjust, if set, may change each build just before it runs. Two calls may overlap.
	Adjust func(*Setup) error
	Watch  Watch
}

// Builder runs the builds of a recipe, from any number of goroutines.
type Builder struct {
	Recipe
	Space *workspace.Workspace
	// unpatched holds the source of Space, if there is a patch.
	unpatched *workspace.Workspace
	// origin is the caller's source, with links resolved.
	origin string
	opened time.Time
	// nesting is set once a build has turned out to make namespaces.
	nesting atomic.Bool
}

// Open lists the source and makes scratch space. The caller must call Close.
func Open(ctx context.Context, recipe Recipe) (*Builder, error) {
	recipe.Mounts = sandbox.Probe().Mounts
	space, err := workspace.Open(ctx, recipe.Options)
	if err != nil {
		return nil, err
	}
	r := &Builder{Recipe: recipe, Space: space, origin: space.Source(), opened: time.Now()}
	if r.Patch != "" {
		if err := r.applyPatch(ctx); err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	return r, nil
}

// Close removes the scratch space with every build in it.
func (r *Builder) Close() error {
	err := r.Space.Close()
	if r.unpatched != nil {
		err = errors.Join(err, r.unpatched.Close())
	}
	return err
}

// Artifacts lists what either of two builds made.
func (r *Builder) Artifacts(first, second *Build) ([]workspace.Artifact, error) {
	if err := CheckInputs(first, second); err != nil {
		return nil, err
	}
	return r.Space.Artifacts(first.Copy, second.Copy)
}

// CheckInputs fails if the first of two builds, whose trace holds its reads, used what was
// compiled before or changed while it was being copied.
func CheckInputs(first, second *Build) error {
	if err := workspace.CheckCopies(first.Copy, second.Copy); err != nil {
		return err
	}
	return audit.CheckUnbuilt(first.Copy)
}

// Prepare runs a shell command that fetches dependencies, which later builds inherit.
// Its failure is an error.
func (r *Builder) Prepare(ctx context.Context, script string, values variations.Values) (*Build, error) {
	b := &Build{Setup: Setup{Name: "--prepare command", Command: []string{"/bin/sh", "-c", script}}, Values: values, Record: sandbox.RecordReads}
	if err := r.sourcePaths("").checkCommand(b.Command); err != nil {
		return nil, err
	}
	r.confine(b, r.Inherited)
	var err error
	b.Outcome, err = r.Watch.watch(ctx, b.Name, nil, func(ctx context.Context, output io.Writer) (trace *sandbox.Trace, err error) {
		b.Copy, trace, err = r.Space.Prepare(ctx, b.Policy, b.command(output))
		return trace, err
	})
	if err != nil {
		return nil, fmt.Errorf("--prepare: %w", err)
	}
	b.Tree, b.Dir = b.Copy.Real.Tree, b.Copy.Seen.Tree
	if r.learnNesting(b); b.Failed() && b.Again {
		return r.Prepare(ctx, script, values)
	} else if b.Failed() {
		b.diagnose()
		return nil, b.Failure
	}
	return b, nil
}

// confine makes a build's environment and policy from its values, and from what it may touch.
func (r *Builder) confine(b *Build, env []string) {
	setting := b.Values.Setting(env)
	policy := setting.Policy
	policy.Network, policy.Root, policy.Record, policy.Cores = r.Network, r.Root, b.Record, b.Cores
	policy.RecordEnv = []string{"*"} // what a build sets by itself shows in the comparison of two
	policy.Writable = slices.Concat(policy.Writable, r.Writable)
	// The source is listed so that a build which strays into it is seen to.
	policy.Readable = slices.Concat(policy.Readable, b.Readable, []string{r.origin})
	policy.Rehearsal.Seed, policy.Nesting = b.Seed, r.nesting.Load()
	if !b.StartAt.IsZero() {
		policy.TimeStart = b.StartAt
	}
	if b.Env, b.Policy = setting.Env, policy; policy.Nesting {
		b.keepImagesApart()
	}
}
