package job

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sandrepro/sandrepro/internal/build"
)

// describeSource writes all of a local subject that a build could depend on, and nothing of where it lies.
func describeSource(ctx context.Context, w io.Writer, path, ignored string) error {
	names, err := files(path)
	for _, name := range names {
		top, err := filepath.EvalSymlinks(filepath.Join(filepath.Dir(path), name))
		if err == nil {
			err = describeTree(w, top, ignored)
		}
		if err != nil {
			return err
		}
	}
	// A folder is copied with the work tree around it, and its build may ask git. Elsewhere these fail.
	for _, question := range [][]string{{"rev-parse", "HEAD"}, {"describe", "--tags"}, {"diff-index", "--patch", "--binary", "HEAD"}} {
		_ = build.Watch{}.OnHost(ctx, "git command", build.Program{Args: append([]string{"git", "-c", "core.fsmonitor=false", "-C", path}, question...), Stdout: w})
	}
	return err
}

func describeTree(w io.Writer, top, ignored string) error {
	return filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return err
		case info.Name() == ".git" && info.IsDir():
			return fs.SkipDir
		case ignored != "" && strings.HasPrefix(path, ignored):
			return nil
		}
		name, _ := filepath.Rel(top, path)
		target, _ := os.Readlink(path)
		if fmt.Fprintf(w, "%q %q %v\n", name, target, info.Mode()&(fs.ModeType|0o100)); !info.Mode().IsRegular() {
			return nil
		}
		return describeFile(w, path)
	})
}

func describeFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := io.Copy(w, file)
	fmt.Fprintln(w, size)
	return err
}

// describeHost writes what stands for the dependencies of a build with no root of its
// own: the system's packages, and the programs on PATH, which may come from elsewhere.
func describeHost(w io.Writer) {
	_ = describeFile(w, "/var/lib/dpkg/status") // other systems have the programs alone
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if info, err := os.Stat(filepath.Join(folder, entry.Name())); err == nil && info.Mode().IsRegular() {
				fmt.Fprintln(w, entry.Name(), info.Size(), info.ModTime().Unix())
			}
		}
	}
}
