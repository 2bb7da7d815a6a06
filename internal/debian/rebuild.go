package debian

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/debian/roots"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// unpack returns a tree that is ready for the recorded build, and chooses the command.
func (v *verification) unpack(ctx context.Context, b builder, source, target string) (string, error) {
	defer v.step("unpacking the source")()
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
	options := workspace.Options{Source: tree, Packaged: true, Env: []string{roots.Path}}
	if v.record.path != "" {
		options.Avoid = filepath.Dir(v.record.path)
	}
	// Nothing of the caller's environment goes in, and a name that is set twice keeps its last value.
	env := variations.Env{roots.Path}
	env.SetAll(v.record.env)
	runner, err := build.Open(ctx, build.Recipe{
		Options: options, Command: v.report.Command, Inherited: env, Root: b.root,
		Watch: build.Watch{Timeout: v.Timeout, Show: v.Observer.Command, Secrets: v.Env},
	})
	if err != nil {
		return err
	}
	defer runner.Close()
	rebuild := &build.Build{
		Setup:  build.Setup{Name: "rebuild"},
		Values: variations.Given{BuildPath: v.record.path, Uname: v.record.uname(), Umask: new(standardUmask)}.Values(),
	}
	if err := runner.Run(ctx, rebuild); err != nil {
		return v.explainPath(err)
	}
	if v.report.Builds = append(v.report.Builds, rebuild.Entry()); rebuild.Failed() {
		return rebuild.Failure
	}
	// Without this, output that went astray would pass for a mismatch.
	if _, err := BuiltPackages(rebuild.Tree); err != nil {
		return err
	}
	return v.match(ctx, b, filepath.Dir(rebuild.Tree), rebuild.Dir)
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
