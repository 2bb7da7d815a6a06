package check

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/sandrepro/sandrepro/internal/blame"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/report"
)

// Hooks fit a check to a kind of source, such as a Debian package. Any may be nil.
// [Hooks.Run] is [Run] with them.
type Hooks struct {
	// Adjust may change the command, the environment, the policy and the copy of each
	// build, rebuilds too, just before it runs. Two calls may overlap.
	Adjust func(*Setup) error
	// Select names the artifacts of a build that succeeded, given where its copy lies.
	// They are relative to that and may begin with "../". A folder stands for all in it.
	Select func(tree string) ([]string, error)
	// Built sees the first and then the second build before they are removed, whatever
	// the verdict. If none was reached, artifacts may be empty.
	Built func(b *Setup, artifacts []string) error
	// Try hears of each finding, not yet masked, while its step can still be replayed.
	Try func(finding report.Finding, replay Replay)
}

// Replay tells whether a finding's leak is gone if some files of the source, named by their
// paths, hold other text. It returns [errors.ErrUnsupported] where only a whole build could tell.
type Replay = blame.Try

// Setup is a build as [Hooks] see it: its Name, the variations that are on their Second
// side, the Tree where its copy lies and the Dir where it sees that, its Command, Env and Policy.
type Setup = build.Setup

// selected returns what [Hooks.Select] names in either build, with folders opened
// and links followed.
func (j *job) selected(builds pair) ([]string, error) {
	if err := build.CheckInputs(builds.first, builds.second); err != nil {
		return nil, err
	}
	var paths []string
	built := false
	for _, b := range []*build.Build{builds.first, builds.second} {
		named, err := j.Select(b.Tree)
		if err != nil {
			return nil, err
		}
		leaves, err := leavesOf(b.Tree, named)
		if err != nil {
			return nil, err
		}
		if leaves, err = b.Copy.FollowLinks(leaves); err != nil {
			return nil, err
		}
		built = built || slices.ContainsFunc(leaves, func(name string) bool {
			info, err := os.Lstat(b.Path(name))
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
