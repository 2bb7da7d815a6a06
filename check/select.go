package check

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/sandrepro/sandrepro/internal/workspace"
)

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
func leavesOf(root string, names []string) ([]string, error) {
	var leaves []string
	for _, name := range names {
		err := filepath.WalkDir(filepath.Join(root, name), func(path string, _ fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			path, err = filepath.Rel(root, path)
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
