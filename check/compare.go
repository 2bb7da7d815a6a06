package check

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
)

// compare lists a pair's artifacts in the report. After an error, it has listed those that it came to.
func (j *job) compare(ctx context.Context, builds pair) error {
	defer j.step("comparing")()
	j.report.Artifacts = nil
	counted, owners, err := j.artifactsOf(builds)
	if err != nil {
		return build.Classed(err, report.ErrorArtifacts)
	}
	j.judged, j.artifacts = builds, counted
	if j.report.Artifacts, err = survey(ctx, builds.trees(), counted, true); err != nil {
		return err
	}
	bookkeeping, err := survey(ctx, builds.trees(), slices.Collect(maps.Keys(owners)), false)
	for _, record := range bookkeeping {
		if record.Status.Differs() {
			record.Status, record.Owner = report.Bookkeeping, owners[record.Path]
			j.report.Artifacts = append(j.report.Artifacts, record)
		}
	}
	slices.SortFunc(j.report.Artifacts, func(a, b report.Artifact) int { return strings.Compare(a.Path, b.Path) })
	return err
}

func (p pair) trees() [2]diffing.Tree {
	return [2]diffing.Tree{{Locate: p.first.Path}, {Locate: p.second.Path}}
}

// diff looks into the artifacts that differ.
func (j *job) diff(ctx context.Context, trees [2]diffing.Tree, artifacts []report.Artifact) (*diffing.Result, error) {
	first, second := trees[0], trees[1]
	for _, artifact := range artifacts {
		if artifact.Status == report.Different || artifact.Status == report.OnlyFirst {
			first.Paths = append(first.Paths, artifact.Path)
		}
		if artifact.Status == report.Different || artifact.Status == report.OnlySecond {
			second.Paths = append(second.Paths, artifact.Path)
		}
	}
	return diffing.CompareTrees(ctx, first, second, j.diffOptions())
}

// differences returns nil if the second of the pair failed or left nothing to compare.
func (j *job) differences(ctx context.Context, builds pair) (*diffing.Result, error) {
	if builds.second.Failed() {
		return nil, nil
	}
	counted, _, err := j.artifactsOf(builds)
	if err != nil {
		return nil, ctx.Err()
	}
	artifacts, err := survey(ctx, builds.trees(), counted, false)
	if err != nil {
		return nil, err
	}
	return j.diff(ctx, builds.trees(), artifacts)
}

// diffOptions keeps far more differences than a reader wants, since each may have its own cause.
func (j *job) diffOptions() diffing.Options {
	return diffing.Options{TempDir: j.scratch, MaxDifferences: 20000}
}

// artifactsOf returns the paths that count, and the build system behind each that does not.
func (j *job) artifactsOf(builds pair) (counted []string, owners map[string]string, err error) {
	var artifacts []workspace.Artifact
	if j.Select != nil {
		counted, err = j.selected(builds)
	} else {
		artifacts, err = j.builder.Artifacts(builds.first, builds.second)
	}
	owners = map[string]string{}
	for _, artifact := range artifacts {
		if artifact.Bookkeeping != "" {
			owners[artifact.Path] = artifact.Bookkeeping
		} else {
			counted = append(counted, artifact.Path)
		}
	}
	return counted, owners, err
}
