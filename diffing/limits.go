package diffing

import "cmp"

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
