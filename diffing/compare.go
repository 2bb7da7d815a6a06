// Package diffing compares two files or trees and says what differs, at any
// depth of archives, compression and executable sections.
//
// Formats are known by content, no outside program is run, and nothing is
// unpacked under a name that an archive chose. Unequal bytes always give at
// least one [Difference]: what cannot be parsed, or lies past a limit, is
// compared as bytes and carries a note that says so.
//
// Checksums, sizes, offsets and build ids that merely follow from another
// difference are kept, marked with [Difference.Follows].
package diffing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
)

// smallFile is the size up to which a file is read whole.
const smallFile = 256 << 10

// Compare compares two files by content, or two folders with all that they
// hold as [CompareTrees] does. If first or second is a link, it is followed.
func Compare(ctx context.Context, first, second string, opts Options) (*Result, error) {
	a, errA := os.Stat(first)
	b, errB := os.Stat(second)
	if failure, ok := errors.AsType[*fs.PathError](cmp.Or(errA, errB)); ok {
		return nil, fmt.Errorf("cannot read %s (%w): correct the path", failure.Path, failure.Err)
	}
	switch {
	case a.IsDir() && b.IsDir():
		return compareFolders(ctx, first, second, opts)
	case a.IsDir():
		return nil, fmt.Errorf("%s is a folder and %s is not: give two files or two folders", first, second)
	case b.IsDir():
		return nil, fmt.Errorf("%s is a folder and %s is not: give two files or two folders", second, first)
	case os.SameFile(a, b):
		return &Result{Files: []File{}}, nil
	}
	c := newComparison(ctx, opts)
	c.compareFiles(first, second)
	file, err := c.conclude(File{Path: first, SecondPath: second})
	if err != nil {
		return nil, err
	}
	if len(file.Differences) == 0 {
		return &Result{Files: []File{}}, nil
	}
	files := []File{file}
	markMirrors(files, filepath.Clean)
	return &Result{Files: files}, nil
}

func compareFolders(ctx context.Context, first, second string, opts Options) (*Result, error) {
	var trees [2]Tree
	for side, root := range [2]string{first, second} {
		// Joining paths drops "link/..", so links are resolved before.
		root, err := filepath.EvalSymlinks(root)
		if err != nil {
			return nil, err
		}
		if trees[side], err = walk(root); err != nil {
			return nil, err
		}
	}
	return CompareTrees(ctx, trees[0], trees[1], opts)
}

// compareFiles compares the contents at two paths.
func (c *comparison) compareFiles(first, second string) {
	held := c.newSpools()
	defer held.reset()
	var content [2]blob.Blob
	for side, path := range [2]string{first, second} {
		file, err := os.Open(path)
		if err != nil {
			c.fail(err)
			return
		}
		defer release(file)
		if content[side], err = c.fileContent(file, &held[side]); err != nil {
			c.fail(err)
			return
		}
	}
	c.compareBlobs(content[0], content[1])
}

func (c *comparison) compareBlobs(a, b blob.Blob) {
	c.opts = c.opts.withDefaults(max(a.Size, b.Size))
	for side := range c.budgets {
		c.budgets[side] = blob.Budget{MaxMembers: int64(c.opts.MaxMembers), MaxExpanded: c.opts.MaxExpanded, Stopped: c.ctx.Err}
	}
	c.compare(location{}, a, b)
}

// fileContent reads a pipe or a small file to its end, whatever size it
// claims, and leaves a large file where it is.
func (c *comparison) fileContent(file *os.File, held *blob.Spool) (blob.Blob, error) {
	info, err := file.Stat()
	if err != nil {
		return blob.Blob{}, err
	}
	if info.Mode().IsRegular() {
		if info.Size() > smallFile {
			return blob.OfDisk(file, info.Size(), c.fail), nil
		}
		return held.Add(file)
	}
	limit := c.opts.withDefaults(0).MaxExpanded
	content, err := held.Add(io.LimitReader(file, limit))
	if err == nil && content.Size == limit {
		return blob.Blob{}, fmt.Errorf("%s is no regular file and yields %d bytes or more: save it to a file first", file.Name(), limit)
	}
	return content, err
}

// conclude ends the comparison and fills in its differences.
func (c *comparison) conclude(file File) (File, error) {
	defer c.fail(nil)
	if err := context.Cause(c.ctx); err != nil {
		return File{}, err
	}
	file.Differences, file.Omitted = c.finish()
	file.Unexamined = c.gaps
	return file, nil
}

// The defaults of [Options].
const (
	DefaultMaxDifferences = 1000
	DefaultMaxDepth       = 16
	DefaultMaxMembers     = 2_000_000

	expandedBase  = 4 << 30
	expandedRatio = 200
)

// Options bounds a comparison. A field left zero gets its default. Past a
// limit, files still differ, and a [Difference.Note] names the limit.
type Options struct {
	// MaxDifferences caps the differences kept for each file. Every member
	// and section gets its turn before any gets a second.
	MaxDifferences int
	// MaxDepth limits how many containers are opened within each other.
	MaxDepth int
	// MaxMembers limits the members read from each file, at all depths.
	MaxMembers int
	// MaxExpanded limits the bytes decompressed from each file. The default
	// is 4 GiB plus 200 times the size of the larger file.
	MaxExpanded int64
	// TempDir holds large members while they are compared; the default is os.TempDir.
	TempDir string
}

func (o Options) withDefaults(fileSize int64) Options {
	o.MaxDifferences = cmp.Or(max(o.MaxDifferences, 0), DefaultMaxDifferences)
	o.MaxDepth = cmp.Or(max(o.MaxDepth, 0), DefaultMaxDepth)
	o.MaxMembers = cmp.Or(max(o.MaxMembers, 0), DefaultMaxMembers)
	o.MaxExpanded = cmp.Or(max(o.MaxExpanded, 0), expandedBase+expandedRatio*fileSize)
	return o
}
