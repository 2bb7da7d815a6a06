package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/keep"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// open refuses all that can be known to be wrong before a build, and makes the workspace.
func (j *job) open(ctx context.Context) (*build.Builder, error) {
	if err := j.Validate(); err != nil {
		return nil, err
	}
	if len(j.Command) == 0 {
		return nil, errors.New("there is no build command: give one after --, or set command in sandrepro.toml")
	}
	abilities := sandbox.Probe()
	if abilities.Unusable != nil {
		return nil, build.Classed(fmt.Errorf("the sandbox cannot run here: %w", abilities.Unusable), report.ErrorMachine)
	}
	if j.Root != "" && !abilities.Mounts {
		return nil, errors.New("a root of its own needs mount namespaces, which this machine forbids: run the check inside that root instead")
	}
	if err := keep.Check(j.Keep, j.Source); err != nil {
		return nil, err
	}
	defer j.step("listing the source")()
	builder, err := build.Open(ctx, build.Recipe{
		Options: workspace.Options{
			Source: j.Source, Include: j.Include, Artifacts: j.Artifacts, Packaged: j.Packaged, Whole: j.Whole,
			Omit: keep.Paths(j.Keep), Env: j.Env, Network: j.Network, Writable: j.Writable,
		},
		Patch: j.Patch, Command: j.Command, Inherited: build.Inherit(j.Env), Root: j.Root, Adjust: j.Adjust,
		Watch: build.Watch{Timeout: j.Timeout, Show: j.observer.Command, Secrets: j.secrets()},
	})
	if err != nil {
		return nil, err
	}
	j.builder, j.source, j.scratch = builder, builder.Space.Source(), builder.Space.Dir()
	j.report.Project, j.report.SourcePrefix = filepath.Base(j.source), sourcePrefix(j.source)
	return builder, nil
}

// secrets lists the words in which the caller may have given secrets.
func (j *job) secrets() []string { return slices.Concat(j.Env, j.Command, []string{j.Prepare}) }

// prepare runs the user's command that fetches dependencies. It sees the host as it
// is, but for a kernel and a host name by which its output can be known.
func (j *job) prepare(ctx context.Context, builder *build.Builder) (err error) {
	if first := j.plan.Values().Setting(nil).Policy; j.Prepare != "" {
		j.prepared, err = builder.Prepare(ctx, j.Prepare, variations.Given{Name: first.Name, Uname: first.Uname}.Values())
	}
	if j.prepared != nil && j.prepared.Copy.Reused != "" {
		j.note(j.prepared.Copy.Reused)
	}
	return err
}

// close hands over what the caller wants of the builds, and removes them.
func (j *job) close(builder *build.Builder) error {
	err := j.handOver()
	// Scratch space that will not go is swept by the next check, and spoils no verdict.
	if leftover := builder.Close(); leftover != nil {
		j.note("scratch space was left behind: " + leftover.Error())
	}
	return err
}

func (j *job) note(text string) {
	if !slices.Contains(j.report.Notes, text) {
		j.report.Notes = append(j.report.Notes, text)
	}
}

// sourcePrefix is the source's path below the top of its git work tree, if it has one.
func sourcePrefix(source string) string {
	for top := source; top != "/"; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			if top == source {
				break
			}
			return source[len(top)+1:] + "/"
		}
	}
	return ""
}
