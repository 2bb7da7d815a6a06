package check

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/build"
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

// checkKeep finds out before the builds whether they can be kept in folder.
func checkKeep(folder, source string) error {
	if folder == "" {
		return nil
	}
	for _, path := range keptBefore(folder) {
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

// keptBefore lists what an earlier check may have kept in folder.
func keptBefore(folder string) []string {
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

// handOver gives the judged builds to [Hooks.Built] and [Spec.Keep].
func (j *job) handOver() error {
	var ran [2]*build.Build
	for side, b := range []*build.Build{j.judged.first, j.judged.second} {
		if b == nil || b.Trace == nil {
			continue
		}
		if ran[side] = b; j.Built != nil {
			inTree := slices.DeleteFunc(j.madeBy(b), func(path string) bool { return b.Path(path) != filepath.Join(b.Tree, path) })
			if err := j.Built(&b.Setup, inTree); err != nil {
				return err
			}
		}
	}
	if j.Keep == "" || ran == [2]*build.Build{} {
		return nil
	}
	if err := j.keep(ran); err != nil {
		return fmt.Errorf("cannot keep the builds in %s: %w", j.Keep, err)
	}
	return nil
}

func (j *job) madeBy(b *build.Build) []string {
	return slices.DeleteFunc(slices.Clone(j.artifacts), func(path string) bool { return !tree.Exists(b.Path(path)) })
}

func (j *job) keep(ran [2]*build.Build) (err error) {
	// The builds took a while, in which anything may have been put there.
	if err := checkReplaceable(j.Keep); err != nil {
		return err
	}
	paths := keptPaths(j.Keep)
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	// What a full disk leaves half done is ours too.
	defer func() {
		list := []byte(keptHeading)
		listed := walkKept(j.Keep, func(_, line string) error { list = append(list, line...); return nil })
		err = errors.Join(err, listed, os.WriteFile(paths[4], list, 0o666))
	}()
	for side, b := range ran {
		if b == nil {
			continue
		}
		artifacts := j.madeBy(b)
		err = tree.CopyFile(b.LogFile, paths[2*side+1])
		for i, name := range keptNames(artifacts) {
			if err == nil {
				err = tree.CopyFile(b.Path(artifacts[i]), filepath.Join(paths[2*side], name))
			}
		}
		if err != nil {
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
		// Nobody should have to remove a folder named "~".
		for _, place := range [][2]string{{"~/", "_home/"}, {"$TMPDIR/", "_tmpdir/"}, {"/", "_root/"}} {
			if rest, ok := strings.CutPrefix(path, place[0]); ok {
				path = place[1] + rest
			}
		}
		levels := 0
		for ; strings.HasPrefix(path, "../"); levels++ {
			path = path[len("../"):]
		}
		names = append(names, strings.Repeat("_parent/", levels)+path)
	}
	return names
}
