// Package fix writes the patch that makes a build reproducible, and proves it. Edits come
// from package rules. One is kept only if a check of the patched source shows that its
// leak is gone, and that nothing else about the artifacts has changed.
package fix

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/debian"
	"github.com/sandrepro/sandrepro/internal/keep"
	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/edit"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// Result is what came of a fix.
type Result struct {
	// Patch is a unified diff of the source, for git apply. It is empty if no edit was proven.
	// Unlike the rest, it is not masked.
	Patch string
	// Report is the check of the patched source, so its findings are the leaks that are left.
	// If there was no verdict, its Error says why.
	Report *report.Report
	// Cures lists the leaks that the patch removes.
	Cures []Cure

	// files is the patch, file by file.
	files []*edit.File
}

// Cure is a leak that was edited out. Its line is that of the unpatched source.
type Cure struct {
	report.Finding
	// Caveat is what the reader of the patch has to judge, if anything.
	Caveat string
	// Workaround tells that the edit makes up for a fault of Finding.Tool.
	Workaround bool
}

// Run fixes a source, which it never writes. The request's accepted leaks count like any other.
func Run(ctx context.Context, request debian.Request, observer check.Observer) *Result {
	start := time.Now()
	result, err := run(ctx, request, observer)
	if err != nil {
		failed := &report.Report{Schema: report.SchemaVersion, Verdict: report.CouldNotTell, Error: build.Explained(ctx, err)}
		result = &Result{Report: report.Mask(failed, slices.Concat(os.Environ(), request.Env, request.Command))}
	}
	result.Report.Seconds = time.Since(start).Seconds()
	return result
}

func run(ctx context.Context, request debian.Request, observer check.Observer) (*Result, error) {
	observer.Failing, request.Accept = nil, nil
	if request.Env == nil {
		request.Env = os.Environ()
	}
	spec, hooks, annotate := request.Spec, request.Hooks, func(*report.Report) {}
	if request.IsDebian() {
		p, err := debian.Open(ctx, request, observer)
		if err != nil {
			return nil, err
		}
		defer p.Close()
		spec, hooks, annotate = p.Spec, p.Hooks, p.Annotate
	}
	if err := keep.Check(spec.Keep, spec.Source); err != nil {
		return nil, err
	}
	space, err := workspace.NewScratch(spec.Source)
	if err != nil {
		return nil, err
	}
	defer space.Close()
	project := rules.NewProject(spec.Source)
	project.Epoch = max(project.Epoch, sourceTime(ctx, spec.Source))
	project.HasEpoch = request.IsDebian() || variations.Env(spec.Env).Get("SOURCE_DATE_EPOCH") != ""

	s := newSearch(project, spec.Command, &checker{spec: spec, hooks: hooks, observer: observer, scratch: space.Dir})
	if err := s.run(ctx); err != nil {
		return nil, err
	}
	result := s.result()
	annotate(result.Report)
	if request.IsDebian() {
		result.files = forDebian(project.Tree, result)
	}
	for _, f := range result.files {
		result.Patch += f.Diff()
	}
	if spec.Keep != "" {
		if err := keep.Copy(s.best.kept, spec.Keep); err != nil {
			// The patch is worth more than the builds.
			result.Report.Notes = append(result.Report.Notes, fmt.Sprintf("cannot keep the builds in %s: %v", spec.Keep, err))
		}
	}
	return result, nil
}
