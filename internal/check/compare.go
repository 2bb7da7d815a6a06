package check

import (
	"context"
	"errors"
	"io/fs"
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
	defer j.Progress.Step("comparing").Done("done")
	counted, owners, err := j.artifactsOf(builds)
	if err != nil {
		return nil, err
	}
	j.judged, j.artifacts = builds, counted
	options := j.diffOptions()
	artifacts, differences, err := Compare(ctx, builds.first.Tree, builds.second.Tree, counted, options)
	if err != nil {
		return nil, err
	}
	options.MaxDifferences = 1
	var records []string
	for path := range owners {
		records = append(records, path)
	}
	bookkeeping, _, err := Compare(ctx, builds.first.Tree, builds.second.Tree, records, options)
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
	return diffing.Options{TempDir: j.space.Dir(), MaxDifferences: 20000}
}

// artifactsOf returns the paths that count, and the build system behind each that does not.
func (j *job) artifactsOf(builds pair) (counted []string, owners map[string]string, err error) {
	var artifacts []workspace.Artifact
	if j.Select != nil {
		counted, err = j.selected(builds)
	} else {
		artifacts, err = j.space.Artifacts(builds.first.copy, builds.second.copy)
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

// selected returns what [Options.Select] names in either build, with folders opened
// and links followed.
func (j *job) selected(builds pair) ([]string, error) {
	if err := workspace.CheckInputs(builds.first.copy, builds.second.copy); err != nil {
		return nil, err
	}
	var paths []string
	built := false
	for _, b := range []*Build{builds.first, builds.second} {
		named, err := j.Select(b.Tree)
		if err != nil {
			return nil, err
		}
		leaves, err := leavesOf(b.Tree, named)
		if err != nil {
			return nil, err
		}
		if leaves, err = b.copy.FollowLinks(leaves); err != nil {
			return nil, err
		}
		built = built || slices.ContainsFunc(leaves, func(name string) bool {
			info, err := os.Lstat(filepath.Join(b.Tree, name))
			return err == nil && !info.IsDir()
		})
		paths = append(paths, leaves...)
	}
	if !built {
		return nil, errors.New("the builds made no artifact, so there is nothing to compare")
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// leavesOf lists the files, links and empty folders at or below the names in a tree.
func leavesOf(tree string, names []string) ([]string, error) {
	var leaves []string
	for _, name := range names {
		err := filepath.WalkDir(filepath.Join(tree, name), func(path string, _ fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			path, err = filepath.Rel(tree, path)
			// A folder comes just ahead of its first entry, which takes its place.
			if last := len(leaves) - 1; last >= 0 && leaves[last] == filepath.Dir(path) {
				leaves = leaves[:last]
			}
			leaves = append(leaves, path)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return leaves, nil
}

// Compare compares the given paths below two folders, and returns an artifact for
// each that at least one folder has.
func Compare(ctx context.Context, first, second string, paths []string, options diffing.Options) ([]report.Artifact, *diffing.Result, error) {
	trees := [2]diffing.Tree{{Root: first}, {Root: second}}
	artifacts := make([]report.Artifact, 0, len(paths))
	for _, path := range paths {
		artifact := report.Artifact{Path: path}
		if info, err := os.Lstat(filepath.Join(second, path)); err == nil {
			trees[1].Paths = append(trees[1].Paths, path)
			artifact.Status, artifact.Size = report.OnlySecond, fileSize(info)
		}
		if info, err := os.Lstat(filepath.Join(first, path)); err == nil {
			trees[0].Paths = append(trees[0].Paths, path)
			if artifact.Size = fileSize(info); artifact.Status == "" {
				artifact.Status = report.OnlyFirst
			} else {
				artifact.Status = report.Identical
			}
		} else if errors.Is(err, fs.ErrPermission) {
			return nil, nil, err
		}
		if artifact.Status != "" {
			artifacts = append(artifacts, artifact)
		}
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
