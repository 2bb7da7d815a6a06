package debian

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/debian/roots"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/internal/workspace/scratch"
	"github.com/sandrepro/sandrepro/report"
)

// Command builds all binary packages of the source in the working folder.
func Command() []string { return buildCommand("binary") }

// Request is a check of a Debian source.
type Request struct {
	// Source is a .dsc, an unpacked package or deb:NAME[=VERSION]. Without a Command, it is
	// [Command], and without Artifacts or Select they are the packages in the .changes file.
	check.Spec
	check.Hooks
	// Mirrors, if set, have a clean root made for the builds. It is kept if Root names its folder.
	// For deb:NAME with no Root, they are this machine's unless set.
	Mirrors *roots.Mirrors
}

// IsDebian tells whether the request is for [Check], and not for [check.Run].
func (r Request) IsDebian() bool {
	return IsName(r.Source) || IsDsc(r.Source) || IsSource(r.Source) && (len(r.Command) == 0 || r.Mirrors != nil)
}

// Validate reports the first setting that is wrong, whatever the source holds.
func (r Request) Validate() error {
	if err := CheckName(r.Source); err != nil {
		return err
	}
	if r.Mirrors == nil {
		return r.Spec.Validate()
	}
	if !r.IsDebian() {
		return fmt.Errorf("%s has no debian/control to tell --bootstrap what to install: use --root DIR", r.Source)
	}
	if err := checkBootstrap(r.Mirrors.Lines, r.Mirrors.Suite, r.Root); err != nil {
		return err
	}
	r.Root = ""
	return r.Spec.Validate()
}

// Check is [check.Run] for a Debian source.
func Check(ctx context.Context, request Request, observer check.Observer) *report.Report {
	start := time.Now()
	p, err := Open(ctx, request, observer)
	if err != nil {
		failed := &report.Report{Schema: report.SchemaVersion, Verdict: report.CouldNotTell, Error: build.Explained(ctx, err)}
		failed.Seconds = time.Since(start).Seconds()
		return report.Mask(failed, request.secrets())
	}
	defer p.Close()
	if failing := observer.Failing; failing != nil {
		observer.Failing = func(sofar *report.Report) {
			p.Annotate(sofar)
			failing(sofar)
		}
	}
	r := p.Hooks.Run(ctx, p.Spec, observer)
	p.Annotate(r)
	r.Seconds = time.Since(start).Seconds()
	return r
}

// Package is a source that is ready for [check.Hooks.Run], any number of times.
type Package struct {
	// Spec's Source is the unpacked tree with its patches applied, and its Root has the dependencies.
	Spec  check.Spec
	Hooks check.Hooks

	release release
	spaces  []*scratch.Space
}

// Open fetches and unpacks a source, and finds or makes the system to build it in.
func Open(ctx context.Context, request Request, observer check.Observer) (*Package, error) {
	if request.Env == nil {
		request.Env = os.Environ()
	}
	p := &Package{Spec: request.Spec, Hooks: request.Hooks}
	if err := p.open(ctx, request, observer); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Package) open(ctx context.Context, request Request, observer check.Observer) error {
	space, err := workspace.NewScratch(request.Source)
	if err != nil {
		return err
	}
	p.spaces = append(p.spaces, space)
	if err := p.provide(ctx, request, space.Dir, observer); err != nil {
		return err
	}
	if p.release, err = readSource(p.Spec.Source); err != nil {
		return err
	}
	b, err := newBuilder(p.Spec.Root, space.Dir)
	if err != nil {
		return err
	}
	tree, err := filepath.Abs(p.Spec.Source)
	if err == nil && !IsDsc(tree) {
		tree, err = filepath.EvalSymlinks(tree)
	}
	if err != nil {
		return err
	}
	// Patches go in ahead of the builds, so that the lines to blame are those that ran.
	if IsDsc(tree) || hasPendingPatches(tree) {
		if tree, err = b.unpack(ctx, tree, p.release); err != nil {
			return err
		}
	}
	if len(request.Command) == 0 {
		wanted := needs{tree: tree, target: aptTarget(request.Source), buildType: "binary", env: request.Env, fakeroot: b.wantsRoot(tree)}
		if err := b.requireBuildDependencies(ctx, wanted); err != nil {
			return err
		}
		p.Spec.Command = Command()
		if p.Hooks.Select == nil && len(p.Spec.Artifacts) == 0 {
			p.Hooks.Select = BuiltPackages
		}
	}
	p.Spec.Source, p.Spec.Packaged, p.Hooks.Adjust = tree, true, withParallel(p.Hooks.Adjust)
	return nil
}

// Annotate puts in a report the package's name, and the patches that wrote the lines at fault.
func (p *Package) Annotate(r *report.Report) {
	r.Project = p.release.String()
	for i, finding := range r.Findings {
		if finding.Source != nil {
			r.Findings[i].Patch = patchOrigin(p.Spec.Source, finding.Source.Path, finding.Source.Line)
		}
	}
}

// Close removes the tree and the root. What will not go is swept by a later run.
func (p *Package) Close() {
	for _, space := range p.spaces {
		_ = space.Close()
	}
}

func readSource(path string) (release, error) {
	if !IsDsc(path) {
		return readTree(path)
	}
	d, err := readDsc(path, filepath.Dir(path))
	return d.release, err
}

// withParallel makes parallel=N follow the number of CPUs that a build sees, and then calls next.
func withParallel(next func(*check.Setup) error) func(*check.Setup) error {
	return func(b *check.Setup) error {
		if cpus := b.Policy.NumCPUs; cpus > 0 {
			words := slices.DeleteFunc(strings.Fields(b.Env.Get("DEB_BUILD_OPTIONS")), func(word string) bool { return strings.HasPrefix(word, "parallel=") })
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
