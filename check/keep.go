package check

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/keep"
	"github.com/sandrepro/sandrepro/internal/tree"
)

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

func (j *job) keep(ran [2]*build.Build) error {
	return keep.Write(j.Keep, func(side int, folder, log string) error {
		b := ran[side]
		if b == nil {
			return nil
		}
		artifacts, err := j.madeBy(b), tree.CopyFile(b.LogFile, log)
		for i, name := range keptNames(artifacts) {
			if err == nil {
				err = tree.CopyFile(b.Path(artifacts[i]), filepath.Join(folder, name))
			}
		}
		return err
	})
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
