package check

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/tree"
)

// sideNames are the folders that --keep makes. Each has a log beside it.
var sideNames = [...]string{"first", "second"}

// checkKeep finds out before the builds whether they can be kept in folder.
func checkKeep(folder string) error {
	if folder == "" {
		return nil
	}
	for _, side := range sideNames {
		// What an earlier check kept is replaced. Anything else is not ours to remove.
		if path := filepath.Join(folder, side); tree.Exists(path) && !tree.Exists(path+".log") {
			return fmt.Errorf("cannot keep the builds in %s: %s is in the way: choose another folder", folder, path)
		}
	}
	nearest := folder
	for !tree.Exists(nearest) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
	}
	probe, err := os.MkdirTemp(nearest, ".sandrepro")
	if err != nil {
		return fmt.Errorf("cannot keep the builds in %s: %s takes no new folder: %w: choose another", folder, nearest, errors.Unwrap(err))
	}
	return os.Remove(probe)
}

// keptBefore lists what an earlier check may have kept in folder.
func keptBefore(folder string) []string {
	if folder == "" {
		return nil
	}
	folder, err := filepath.Abs(folder)
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil {
		return nil
	}
	var paths []string
	for _, side := range sideNames {
		paths = append(paths, filepath.Join(folder, side), filepath.Join(folder, side+".log"))
	}
	return paths
}

// handOver gives the judged builds to [Hooks.Built] and [Spec.Keep].
func (j *job) handOver() error {
	for side, b := range []*build.Build{j.judged.first, j.judged.second} {
		if b == nil || b.Trace == nil {
			continue
		}
		artifacts := slices.DeleteFunc(slices.Clone(j.artifacts), func(path string) bool { return !tree.Exists(filepath.Join(b.Tree, path)) })
		if j.Built != nil {
			if err := j.Built(&b.Setup, artifacts); err != nil {
				return err
			}
		}
		if j.Keep != "" {
			if err := keep(b, artifacts, filepath.Join(j.Keep, sideNames[side])); err != nil {
				return fmt.Errorf("cannot keep the builds in %s: %w", j.Keep, err)
			}
		}
	}
	return nil
}

func keep(b *build.Build, artifacts []string, folder string) error {
	if err := errors.Join(os.RemoveAll(folder), os.RemoveAll(folder+".log"), tree.CopyFile(b.LogFile, folder+".log")); err != nil {
		return err
	}
	for i, name := range keptNames(artifacts) {
		if err := tree.CopyFile(filepath.Join(b.Tree, artifacts[i]), filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}

// keptNames gives artifacts names that stay within a folder. Packages lie beside
// their source, and need no folder of their own if they are all there is.
func keptNames(artifacts []string) []string {
	allBeside := !slices.ContainsFunc(artifacts, filepath.IsLocal)
	var names []string
	for _, path := range artifacts {
		if allBeside {
			path = strings.TrimPrefix(path, "../")
		}
		levels := 0
		for ; strings.HasPrefix(path, "../"); levels++ {
			path = path[len("../"):]
		}
		names = append(names, strings.Repeat("_parent/", levels)+path)
	}
	return names
}
