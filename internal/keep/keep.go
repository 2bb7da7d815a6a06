// Package keep owns the folder of --keep, in which nothing is replaced but what sandrepro wrote.
package keep

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// keptList has a line for each thing that a check kept, so that the next one
// replaces those and nothing else. It begins with keptHeading.
const (
	keptList    = ".sandrepro-kept"
	keptHeading = "# What sandrepro kept here, and will replace.\n"
)

// keptPaths lists all that --keep makes in a folder: each side and its log, and last the list.
func keptPaths(folder string) (paths []string) {
	for _, name := range [...]string{"first", "first.log", "second", "second.log", keptList} {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

// walkKept visits what lies in the places of the sides and the logs, each with its line for the list.
func walkKept(folder string, visit func(path, line string) error) error {
	for _, top := range keptPaths(folder)[:4] {
		err := filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
			if err != nil {
				return err
			}
			name, _ := filepath.Rel(folder, path)
			if info.IsDir() {
				return visit(path, fmt.Sprintf("%q\n", name))
			}
			return visit(path, fmt.Sprintf("%q %d %d\n", name, info.Size(), info.ModTime().UnixNano()))
		})
		if err != nil && tree.Exists(top) {
			return err
		}
	}
	return nil
}

// checkReplaceable refuses a folder in which keeping would cost anything that a check did not write.
func checkReplaceable(folder string) error {
	inTheWay := func(path string) error {
		return fmt.Errorf("%s is in the way, and is not as a check left it: move it, or choose another folder", path)
	}
	list, _ := os.ReadFile(filepath.Join(folder, keptList))
	if path := filepath.Join(folder, keptList); tree.Exists(path) && !strings.HasPrefix(string(list), keptHeading) {
		return inTheWay(path)
	}
	ours := slices.Sorted(strings.Lines(string(list)))
	return walkKept(folder, func(path, line string) error {
		if _, found := slices.BinarySearch(ours, line); !found {
			return inTheWay(path)
		}
		return nil
	})
}

// Check finds out before the builds whether they can be kept in folder.
func Check(folder, source string) error {
	if folder == "" {
		return nil
	}
	for _, path := range Paths(folder) {
		if _, inside := tree.Within(path, resolved(source)); inside {
			return fmt.Errorf("cannot keep the builds in %s, since that would replace the source: choose another folder", folder)
		}
	}
	if err := checkReplaceable(folder); err != nil {
		return fmt.Errorf("cannot keep the builds in %s: %w", folder, err)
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

// Paths lists what an earlier check may have kept in folder.
func Paths(folder string) []string {
	if folder == "" {
		return nil
	}
	return keptPaths(resolved(folder))
}

// resolved makes a path absolute, and free of links if it exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Write replaces what was kept in a folder. fill makes each side's folder and log, if there are any.
func Write(folder string, fill func(side int, artifacts, log string) error) (err error) {
	// The builds took a while, in which anything may have been put there.
	if err := checkReplaceable(folder); err != nil {
		return err
	}
	paths := keptPaths(folder)
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	// What a full disk leaves half done is ours too.
	defer func() {
		list := []byte(keptHeading)
		listed := walkKept(folder, func(_, line string) error { list = append(list, line...); return nil })
		err = errors.Join(err, listed, os.WriteFile(paths[4], list, 0o666))
	}()
	return errors.Join(fill(0, paths[0], paths[1]), fill(1, paths[2], paths[3]))
}

// Copy keeps in a folder what is kept in another, if anything.
func Copy(from, to string) error {
	paths := keptPaths(from)
	if !tree.Exists(paths[4]) {
		return nil
	}
	return Write(to, func(side int, artifacts, log string) error {
		return errors.Join(copyFiles(paths[2*side], artifacts), copyFiles(paths[2*side+1], log))
	})
}

func copyFiles(from, to string) error {
	if !tree.Exists(from) {
		return nil
	}
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return tree.CopyFile(path, to+path[len(from):])
	})
}
