package debian

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// unpack returns a tree that is ready for the recorded build, and chooses the command.
func (v *verification) unpack(ctx context.Context, b builder, source, target string) (string, error) {
	defer v.Progress.Step("unpacking the source").Done("done")
	tree, err := b.unpack(ctx, source, v.record.source)
	if err != nil {
		return "", err
	}
	if v.record.binNMU != "" {
		if err := addChangelogEntry(tree, v.record.binNMU); err != nil {
			return "", err
		}
	}
	wanted := needs{tree: tree, target: target, buildType: v.record.buildType(), env: v.record.env, fakeroot: b.wantsRoot(tree)}
	v.report.Command = buildCommand(wanted.buildType)
	if host := v.record.hostArchitecture(); host != "" && host != b.architecture {
		if v.record.buildArchitecture == "" || v.record.buildArchitecture == host {
			return "", &report.Error{
				Cause: fmt.Sprintf("the package is for %s, and this system is for %s", host, b.architecture),
				Next:  "Verify it on a machine of that kind, or in a root for it with --root or --bootstrap.",
			}
		}
		wanted.crossArchitecture = host
		v.report.Command = append(v.report.Command, "--host-arch="+host)
	}
	err = b.requireBuildDependencies(ctx, wanted)
	if err != nil && v.buildinfo != "" && len(v.Mirrors) == 0 {
		v.note("--bootstrap MIRROR makes a root with just the recorded dependencies, and installs nothing here")
	}
	return tree, err
}

// rebuild builds a copy of the tree at the recorded path, and gives the verdict.
func (v *verification) rebuild(ctx context.Context, b builder, tree string) error {
	options := workspace.Options{Source: tree, Packaged: true, Env: []string{standardPath}, Mounts: sandbox.Probe().Mounts}
	if v.record.path != "" {
		options.Avoid = filepath.Dir(v.record.path)
	}
	space, err := workspace.Open(ctx, options)
	if err != nil {
		return err
	}
	defer space.Close()
	layout := workspace.Layout{Tree: v.record.path, Home: filepath.Join(space.Dir(), "home"), Umask: standardUmask}
	if layout.Tree == "" {
		layout.Tree = filepath.Join(space.Dir(), "build", filepath.Base(tree))
	}
	build, err := space.NewBuild(ctx, layout)
	if err != nil {
		return v.explainPath(err)
	}
	// Nothing of the caller's environment goes in, and a name that is set twice keeps its last value.
	env := variations.Env{standardPath}
	env.SetAll(v.record.env)
	policy := sandbox.Policy{Root: b.root, Uname: v.record.uname(), Umask: new(standardUmask)}
	entry, err := check.RunBuild(ctx, check.Options{Timeout: v.Timeout, Progress: v.Progress}, "rebuild",
		func(ctx context.Context, log io.Writer) (*sandbox.Trace, error) {
			return build.Run(ctx, policy, sandbox.Command{Args: v.report.Command, Env: env, Stdout: log, Stderr: log})
		})
	if errors.Is(err, workspace.ErrPath) {
		return v.explainPath(err)
	}
	if v.report.Builds = append(v.report.Builds, entry); err != nil {
		return err
	}
	// Without this, output that went astray would pass for a mismatch.
	if _, err := BuiltPackages(build.Real.Tree); err != nil {
		return err
	}
	return v.match(ctx, b, filepath.Dir(build.Real.Tree), layout.Tree)
}

func (v *verification) explainPath(err error) error {
	if !errors.Is(err, workspace.ErrPath) {
		return err
	}
	failure := &report.Error{Cause: "the package was built in " + v.record.path + ", a path that cannot be had here", Details: []string{err.Error()}}
	if !sandbox.Probe().Mounts {
		failure.Next = "Verify it where user namespaces are allowed, or make " + filepath.Dir(v.record.path) + " an empty folder of your own."
	}
	return failure
}
