package check

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
)

// compare lists a pair's artifacts in the report, and returns the differences that count.
func (j *job) compare(ctx context.Context, builds pair) (*diffing.Result, error) {
	defer j.step("comparing")()
	counted, owners, err := j.artifactsOf(builds)
	if err != nil {
		return nil, err
	}
	j.judged, j.artifacts = builds, counted
	options := j.diffOptions()
	artifacts, differences, err := comparePaths(ctx, builds.first.Tree, builds.second.Tree, counted, options)
	if err != nil {
		return nil, err
	}
	options.MaxDifferences = 1
	records := slices.Collect(maps.Keys(owners))
	bookkeeping, _, err := comparePaths(ctx, builds.first.Tree, builds.second.Tree, records, options)
	if err != nil {
		return nil, err
	}
	for _, record := range bookkeeping {
		if record.Status.Differs() {
			record.Status, record.Owner = report.Bookkeeping, owners[record.Path]
			artifacts = append(artifacts, record)
		}
	}
	slices.SortFunc(artifacts, func(a, b report.Artifact) int { return strings.Compare(a.Path, b.Path) })
	j.report.Artifacts = artifacts
	return differences, nil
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

// comparePaths compares the given paths below two folders, and returns an artifact for
// each that at least one folder has.
func comparePaths(ctx context.Context, first, second string, paths []string, options diffing.Options) ([]report.Artifact, *diffing.Result, error) {
	trees := [2]diffing.Tree{{Root: first}, {Root: second}}
	artifacts := make([]report.Artifact, 0, len(paths))
	for _, path := range paths {
		inFirst, err := os.Lstat(filepath.Join(first, path))
		if errors.Is(err, fs.ErrPermission) {
			return nil, nil, err
		}
		inSecond, _ := os.Lstat(filepath.Join(second, path))
		status := report.Identical
		switch {
		case inFirst == nil && inSecond == nil:
			continue
		case inFirst == nil:
			status = report.OnlySecond
		case inSecond == nil:
			status = report.OnlyFirst
		}
		for side, info := range []fs.FileInfo{inFirst, inSecond} {
			if info != nil {
				trees[side].Paths = append(trees[side].Paths, path)
			}
		}
		artifacts = append(artifacts, report.Artifact{Path: path, Status: status, Size: fileSize(cmp.Or(inFirst, inSecond))})
	}
	differences, err := diffing.CompareTrees(ctx, trees[0], trees[1], options)
	if err != nil {
		return nil, nil, err
	}
	differs := map[string]bool{}
	for _, file := range differences.Files {
		differs[file.Path] = true
	}
	for i, artifact := range artifacts {
		if artifact.Status == report.Identical && differs[artifact.Path] {
			artifacts[i].Status = report.Different
		}
	}
	return artifacts, differences, nil
}

func fileSize(info fs.FileInfo) int64 {
	if info.IsDir() {
		return 0
	}
	return info.Size()
}
