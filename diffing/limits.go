package diffing

import (
	"cmp"
	"fmt"
	"io"
)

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

// limitError says that a container is sound, but too much.
type limitError struct {
	limit int64
	of    string
}

func (e limitError) Error() string { return fmt.Sprintf("past the limit of %d %s", e.limit, e.of) }

func (c *comparison) countMembers(side, n int) error {
	if c.members[side].Add(int64(n)) > int64(c.opts.MaxMembers) {
		return limitError{int64(c.opts.MaxMembers), "members"}
	}
	return c.ctx.Err()
}

func (c *comparison) countExpanded(side int, n int64) error {
	// Checking n alone keeps a size from a header from wrapping the sum.
	if n > c.opts.MaxExpanded || c.expanded[side].Add(n) > c.opts.MaxExpanded {
		return limitError{c.opts.MaxExpanded, "expanded bytes"}
	}
	return c.ctx.Err()
}

// meter counts what a decoder yields against the limit.
type meter struct {
	io.Reader
	c    *comparison
	side int
}

func (m meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	return n, cmp.Or(m.c.countExpanded(m.side, int64(n)), err)
}
