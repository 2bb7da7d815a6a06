package check

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/guard"
	"github.com/sandrepro/sandrepro/report"
)

// survey tells which paths differ between two folders, by what counts for diffing: type,
// content, a link's target and the executable bit. It looks into no format, so it is quick
// and the verdict rests on little code. It returns an artifact for each path that either
// folder has and, after an error, that it came to.
func survey(ctx context.Context, trees [2]diffing.Tree, paths []string, withSums bool) ([]report.Artifact, error) {
	artifacts := make([]report.Artifact, len(paths))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		artifacts[i].Path = path
		files := [2]string{trees[0].Path(path), trees[1].Path(path)}
		group.Go(func() error { return guard.Call(func() error { return describe(ctx, files, &artifacts[i], withSums) }) })
	}
	err := group.Wait()
	return slices.DeleteFunc(artifacts, func(a report.Artifact) bool { return a.Status == "" }), err
}

// describe sets an artifact's status as soon as it is known. Its size and sum are those
// in the first build that has it.
func describe(ctx context.Context, files [2]string, artifact *report.Artifact, withSum bool) error {
	first, err := os.Lstat(files[0])
	second, secondErr := os.Lstat(files[1])
	if err := errors.Join(err, secondErr); errors.Is(err, fs.ErrPermission) {
		return err
	}
	info := cmp.Or(first, second)
	if info == nil {
		return nil
	}
	if !info.IsDir() {
		artifact.Size = info.Size()
	}
	switch regular := info.Mode().IsRegular(); {
	case first == nil:
		artifact.Status, files[0] = report.OnlySecond, files[1]
	case second == nil:
		artifact.Status = report.OnlyFirst
	case first.Mode().Type() != second.Mode().Type(),
		regular && (first.Size() != second.Size() || (first.Mode()^second.Mode())&0o100 != 0),
		!regular && linkTarget(files[0]) != linkTarget(files[1]):
		artifact.Status = report.Different
	case !regular:
		artifact.Status = report.Identical
	}
	if !info.Mode().IsRegular() || artifact.Status != "" && !withSum {
		return nil
	}
	// A sum would have to take in each zero of a hole, where diffing skips them.
	const largestHoles = 1 << 30
	if info.Size()-512*info.Sys().(*syscall.Stat_t).Blocks > largestHoles {
		return compareSparse(ctx, files, artifact)
	}
	return read(ctx, files, artifact, withSum)
}

func compareSparse(ctx context.Context, files [2]string, artifact *report.Artifact) error {
	if artifact.Status != "" {
		return nil
	}
	differences, err := diffing.Compare(ctx, files[0], files[1], diffing.Options{MaxDifferences: 1, MaxDepth: 1})
	if err != nil {
		return err
	}
	if artifact.Status = report.Different; differences.Equal() {
		artifact.Status = report.Identical
	}
	return nil
}

func linkTarget(path string) string {
	target, _ := os.Readlink(path) // which is empty for all but a link
	return target
}

// read sums the first file, and in the same pass compares the second, if the status is still open.
func read(ctx context.Context, files [2]string, artifact *report.Artifact, withSum bool) error {
	var opened [2]*os.File
	for side := range 2 {
		if side == 0 || artifact.Status == "" {
			file, err := os.Open(files[side])
			if err != nil {
				return err
			}
			defer file.Close()
			opened[side] = file
		}
	}
	const chunk = 128 << 10
	sum, room := sha256.New(), min(artifact.Size, chunk)
	first, second := make([]byte, room), make([]byte, room)
	for left := artifact.Size; left > 0 && (withSum || artifact.Status == ""); left -= room {
		size := min(left, room)
		_, err := io.ReadFull(opened[0], first[:size])
		if err == nil && artifact.Status == "" {
			if _, err = io.ReadFull(opened[1], second[:size]); err == nil && !bytes.Equal(first[:size], second[:size]) {
				artifact.Status = report.Different
			}
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if withSum {
			sum.Write(first[:size])
		}
	}
	if artifact.Status = cmp.Or(artifact.Status, report.Identical); withSum {
		artifact.SHA256 = hex.EncodeToString(sum.Sum(nil))
	}
	return nil
}
