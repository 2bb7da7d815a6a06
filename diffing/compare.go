package diffing

import (
	"context"
	"errors"
	"io"
)

// Options bounds a comparison. The zero value gives the defaults.
type Options struct {
	// MaxDifferences caps the differences kept for each file; the default is 1,000.
	MaxDifferences int
	// TempDir holds large members while they are compared; the default is os.TempDir.
	TempDir string
}

// Tree is a list of files, links and folders below a root.
type Tree struct {
	Root string
	// Paths are relative to Root. A folder stands for itself alone, not for what it holds.
	Paths []string
}

// Compare compares two files, or two folders with all that they hold.
func Compare(ctx context.Context, first, second string, opts Options) (*Result, error) {
	return nil, errors.ErrUnsupported
}

// CompareTrees compares the listed paths by name, type, content, link target
// and executable bit. Files that only one side lists are paired by content.
func CompareTrees(ctx context.Context, first, second Tree, opts Options) (*Result, error) {
	return nil, errors.ErrUnsupported
}

// WriteText renders the result for a terminal, with control characters escaped.
func (r *Result) WriteText(w io.Writer) error { return errors.ErrUnsupported }
