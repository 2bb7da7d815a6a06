package debian

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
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
	return v.match(ctx, filepath.Dir(build.Real.Tree), v.record.doubt(v.result.Dependencies, b.architecture))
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

// match compares the files in the folder that the build wrote to with the published ones.
func (v *verification) match(ctx context.Context, folder string, doubt *report.Error) error {
	defer v.Progress.Step("comparing").Done("done")
	var rebuilt []listedFile
	for _, want := range v.wanted {
		path := filepath.Join(folder, want.name)
		// A link could lead to the published file itself.
		if info, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
			continue
		}
		got, err := measure(path)
		if err != nil {
			return err
		}
		rebuilt = append(rebuilt, got)
		if want.mismatch(got) != "" {
			if err := v.showDifferences(ctx, want.name, path); err != nil {
				return err
			}
		}
		if v.Keep != "" {
			if err := check.CopyFile(path, filepath.Join(v.Keep, want.name)); err != nil {
				return fmt.Errorf("cannot keep the rebuilt files in %s: %w", v.Keep, err)
			}
		}
	}
	v.result.Checksums, v.report.Artifacts = compareFiles(v.wanted, rebuilt)
	v.report.Verdict, v.report.Error = judge(v.wanted, rebuilt, v.record.files, doubt)
	switch {
	case v.report.Verdict == report.Reproducible && v.unlisted && len(v.Keyrings) > 0:
		return &report.Error{
			Cause: "the package matches its rebuild, but the signature vouches for another: " + v.buildinfo + " lists other checksums",
			Next:  "Get the package and the source that were signed, or name this build's record with --buildinfo.",
		}
	case v.report.Verdict == report.Reproducible && v.unlisted && !IsPackage(v.File):
		return &report.Error{
			Cause: "the packages beside " + v.buildinfo + " match their rebuild, but it lists other checksums",
			Next:  "Get the .buildinfo of their build, or the packages that this one lists.",
		}
	case v.report.Verdict == report.Reproducible:
	case v.buildinfo == "":
		v.note("with no .buildinfo, the build's path and dependencies were unknown, and either may be the cause")
	case rebuiltAs(v.wanted, rebuilt, v.record.files):
		v.note("the rebuild is what the .buildinfo lists, so the package at hand was changed or comes from another build")
	case v.record.path == "":
		v.note("the .buildinfo records no Build-Path, so the path may be the cause")
	}
	return nil
}
