package reprotest

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/debian"
	"github.com/sandrepro/sandrepro/variations"
)

// setUp runs the hooks that come before all builds, and returns the folder to
// build from: the source, or a copy in scratch that a pattern or a hook has shaped.
func (j *Job) setUp(ctx context.Context, options settings, scratch string) (source string, err error) {
	source = j.source
	if len(j.sources) > 0 || j.args.testbedPre != "" || j.dsc != "" && j.args.testbedBuildPre != "" {
		if source, err = j.stage(ctx, options, scratch); err != nil {
			return "", err
		}
	}
	if err := runHook(ctx, options, "--testbed-pre", j.args.testbedPre, source); err != nil {
		return "", err
	}
	return source, runHook(ctx, options, "--testbed-init", j.args.testbedInit, "")
}

// stage copies what the source patterns match, or all.
func (j *Job) stage(ctx context.Context, options settings, scratch string) (string, error) {
	source, err := filepath.Abs(j.source)
	if err != nil {
		return "", err
	}
	paths, err := j.sources.match(source)
	if err != nil {
		return "", err
	}
	if j.dsc != "" {
		files, err := debian.DscFiles(filepath.Join(source, j.dsc))
		if err != nil {
			return "", err
		}
		paths = slices.Concat(files, bisect.Without(paths, files))
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	staged := filepath.Join(scratch, "staged", filepath.Base(source))
	if err := os.MkdirAll(staged, 0o755); err != nil {
		return "", err
	}
	copyCommand := []string{"cp", "--archive", "--no-preserve=ownership", "--reflink=auto", "--parents", "--target-directory", staged, "--"}
	if j.dsc != "" {
		// An upstream tarball is often a link into a shared folder.
		copyCommand = slices.Insert(copyCommand, 2, "-H")
	}
	return staged, runOnHost(ctx, options, "copy of the source", source, append(copyCommand, paths...))
}

// adjuster returns what is done to each build's copy before it runs.
func (j *Job) adjuster(ctx context.Context, options settings, e experiment) func(*check.Setup) error {
	// The hook is mostly a package manager, which will not run twice at once.
	var oneAtATime sync.Mutex
	return func(b *check.Setup) error {
		if slices.Contains(b.Second, variations.Environment) {
			b.Env.Unset(e.unset...)
		}
		if err := j.artifacts.remove(b.Tree); err != nil {
			return err
		}
		dir := b.Tree
		if j.dsc != "" {
			dir = options.Source
		}
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		return runHook(ctx, options, "--testbed-build-pre", j.args.testbedBuildPre, dir)
	}
}

// runHook runs a flag's commands, if it has any. Their purpose is to change this
// machine, so they run outside the sandbox, as under reprotest's null backend.
func runHook(ctx context.Context, options settings, flag, script, dir string) error {
	if script == "" {
		return nil
	}
	return runOnHost(ctx, options, flag+" command", dir, []string{"sh", "-ec", script})
}

// runOnHost shows a command's progress, and explains its failure, like a build's.
func runOnHost(ctx context.Context, options settings, name, dir string, args []string) error {
	watch := build.Watch{Timeout: options.Timeout, Show: options.observer.Command, Secrets: slices.Concat(options.Env, args)}
	return watch.OnHost(ctx, name, build.Program{Args: args, Dir: dir, Env: options.Env})
}

// salvager returns a [check.Hooks.Built] that calls next, and also saves the
// folder of each build that gave no artifacts, for --no-clean-on-error.
func salvager(ctx context.Context, options settings, folder string, next func(*check.Setup, []string) error) func(*check.Setup, []string) error {
	return func(b *check.Setup, artifacts []string) error {
		if len(artifacts) > 0 {
			return next(b, artifacts)
		}
		return runOnHost(ctx, options, "copy of the "+b.Name+" build", "", []string{
			"cp", "--archive", "--force", "--no-target-directory", "--reflink=auto", "--", filepath.Dir(b.Tree), filepath.Join(folder, b.Name),
		})
	}
}
