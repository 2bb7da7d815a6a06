package debian

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
)

// Command builds all binary packages of the source in the working folder.
func Command() []string { return buildCommand("binary") }

// Check is [check.Run] for a Source that is a .dsc or an unpacked package. Where
// the options name none, the command is [Command], once its dependencies are
// seen to be there, and the artifacts are the packages in the .changes file.
func Check(ctx context.Context, options check.Spec, hooks check.Hooks, observer check.Observer) *report.Report {
	start := time.Now()
	r, err := checkSource(ctx, options, hooks, observer)
	if err != nil {
		r = &report.Report{Schema: report.SchemaVersion, Verdict: report.CouldNotTell, Error: build.Explained(ctx, err)}
	}
	r.Seconds = time.Since(start).Seconds()
	return r
}

func checkSource(ctx context.Context, options check.Spec, hooks check.Hooks, observer check.Observer) (*report.Report, error) {
	source, err := readSource(options.Source)
	if err != nil {
		return nil, err
	}
	scratch, err := workspace.NewScratch(options.Source)
	if err != nil {
		return nil, err
	}
	defer scratch.Close()
	b, err := newBuilder(options.Root, scratch.Dir)
	if err != nil {
		return nil, err
	}
	tree, err := filepath.Abs(options.Source)
	if err == nil && !IsDsc(tree) {
		tree, err = filepath.EvalSymlinks(tree)
	}
	if err != nil {
		return nil, err
	}
	// Patches go in ahead of the builds, so that the lines to blame are those that ran.
	if IsDsc(tree) || hasPendingPatches(tree) {
		if tree, err = b.unpack(ctx, tree, source); err != nil {
			return nil, err
		}
	}
	if len(options.Command) == 0 {
		wanted := needs{tree: tree, target: aptTarget(options.Source), buildType: "binary", env: options.Env, fakeroot: b.wantsRoot(tree)}
		if err := b.requireBuildDependencies(ctx, wanted); err != nil {
			return nil, err
		}
		options.Command = Command()
		if hooks.Select == nil && len(options.Artifacts) == 0 {
			hooks.Select = BuiltPackages
		}
	}
	options.Source, options.Packaged, hooks.Adjust = tree, true, withParallel(hooks.Adjust)

	complete := func(r *report.Report) *report.Report {
		r.Project = source.String()
		for i, finding := range r.Findings {
			if finding.Source != nil {
				r.Findings[i].Patch = patchOrigin(tree, finding.Source.Path, finding.Source.Line)
			}
		}
		return r
	}
	if failing := observer.Failing; failing != nil {
		observer.Failing = func(sofar *report.Report) { failing(complete(sofar)) }
	}
	return complete(hooks.Run(ctx, options, observer)), nil
}

func readSource(path string) (release, error) {
	if !IsDsc(path) {
		return readTree(path)
	}
	d, err := readDsc(path, filepath.Dir(path))
	return d.release, err
}

// withParallel makes parallel=N follow the number of CPUs that a build sees, and then calls next.
func withParallel(next func(*check.Build) error) func(*check.Build) error {
	return func(b *check.Build) error {
		if cpus := b.Policy.NumCPUs; cpus > 0 {
			inherited, _ := b.Env.Lookup("DEB_BUILD_OPTIONS")
			words := slices.DeleteFunc(strings.Fields(inherited), func(word string) bool { return strings.HasPrefix(word, "parallel=") })
			b.Env.Set("DEB_BUILD_OPTIONS", strings.Join(append(words, "parallel="+strconv.Itoa(cpus)), " "))
		}
		if next == nil {
			return nil
		}
		return next(b)
	}
}

// BuiltPackages lists, relative to the tree, the packages that the .changes file beside it names.
func BuiltPackages(tree string) ([]string, error) {
	parent := filepath.Dir(tree)
	entries, err := os.ReadDir(parent)
	if err != nil {
		return nil, err
	}
	var packages []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".changes" || entry.IsDir() {
			continue
		}
		files, err := load(filepath.Join(parent, entry.Name()), parseChanges)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if IsPackage(file.name) {
				packages = append(packages, "../"+file.name)
			}
		}
	}
	if len(packages) == 0 {
		return nil, errors.New("the build left no .changes file beside its tree that lists a package")
	}
	return packages, nil
}

func parseChanges(text []byte) ([]listedFile, error) {
	p, err := parseParagraph(text)
	if err != nil {
		return nil, err
	}
	return listedFiles(p)
}
