package check

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/report"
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
		if path := filepath.Join(folder, side); exists(path) && !exists(path+".log") {
			return fmt.Errorf("cannot keep the builds in %s: %s is in the way: choose another folder", folder, path)
		}
	}
	nearest := folder
	for !exists(nearest) && nearest != filepath.Dir(nearest) {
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

// buildLog is a log on its way to a file, with its secrets masked. A write never
// fails, so that a full disk is told as such and not as a build with a broken pipe.
type buildLog struct {
	masked io.WriteCloser
	file   *os.File
	err    error
}

// openLog starts the whole log of a build that may be kept, and else discards it.
func (j *job) openLog(b *Build) (*buildLog, error) {
	if j.Keep == "" || b.record == 0 {
		return &buildLog{}, nil
	}
	file, err := os.CreateTemp(j.space.Dir(), "log")
	if err != nil {
		return nil, err
	}
	b.logFile = file.Name()
	return &buildLog{masked: report.NewMasker(slices.Concat(j.Env, j.Command, []string{j.Prepare})).Writer(file), file: file}, nil
}

func (l *buildLog) Write(p []byte) (int, error) {
	if l.file != nil && l.err == nil {
		_, l.err = l.masked.Write(p)
	}
	return len(p), nil
}

func (l *buildLog) Close() error {
	if l.file == nil {
		return nil
	}
	return errors.Join(l.err, l.masked.Close(), l.file.Close())
}

// handOver gives the judged builds to [Options.Built] and [Options.Keep].
func (j *job) handOver() error {
	for side, b := range []*Build{j.judged.first, j.judged.second} {
		if b == nil || b.trace == nil {
			continue
		}
		artifacts := slices.DeleteFunc(slices.Clone(j.artifacts), func(path string) bool { return !exists(filepath.Join(b.Tree, path)) })
		if j.Built != nil {
			if err := j.Built(b, artifacts); err != nil {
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

func keep(b *Build, artifacts []string, folder string) error {
	if err := errors.Join(os.RemoveAll(folder), os.RemoveAll(folder+".log"), CopyFile(b.logFile, folder+".log")); err != nil {
		return err
	}
	for i, name := range keptNames(artifacts) {
		if err := CopyFile(filepath.Join(b.Tree, artifacts[i]), filepath.Join(folder, name)); err != nil {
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

// CopyFile copies a file, a link or a bare folder, and makes the folders above it.
func CopyFile(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	switch info.Mode().Type() {
	case fs.ModeDir:
		return os.MkdirAll(to, 0o777)
	case fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case 0:
		return copyContent(from, to, info.Mode().Perm())
	}
	return nil // A pipe or a socket has nothing to keep.
}

func copyContent(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
