// Package provenance reads a build's trace as a graph: which process wrote each file and
// pipe, and what that process had read. With the second build beside it, it tells which
// of those differ.
package provenance

import (
	"path"
	"path/filepath"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// Build is one finished build. Its paths are as the build saw them, like those of its trace.
type Build struct {
	// Dir is its copy of the source, and Home and Tmp its HOME and TMPDIR.
	Dir, Home, Tmp string
	Trace          *sandbox.Trace
	// Real says where a path lies now. It returns one outside the build's folders as it is.
	Real func(seen string) string
}

// Owned returns where a path lies now, if it is in the build's folders.
func (b *Build) Owned(seen string) (string, bool) {
	if !path.IsAbs(seen) {
		return "", false
	}
	now := b.Real(seen)
	return now, now != seen
}

// Temporary returns a path's name within the temporary folder that it lies in.
func (b *Build) Temporary(seen string) (string, bool) {
	if name, ok := tree.Within(b.Tmp, seen); ok {
		return name, true
	}
	// The build's own folders may lie in the host's /tmp.
	if _, own := tree.Within(path.Dir(b.Tmp), seen); own {
		return "", false
	}
	for _, folder := range sandbox.PrivateFolders() {
		if name, ok := tree.Within(folder, seen); ok {
			_, inTree := tree.Within(b.Dir, seen)
			return name, !inTree
		}
	}
	return "", false
}

// In returns the path that stands for seen in another build's folders.
func (b *Build) In(other *Build, seen string) string {
	for _, folder := range [...][2]string{{b.Dir, other.Dir}, {b.Home, other.Home}, {b.Tmp, other.Tmp}} {
		if rest, ok := tree.Below(folder[0], seen); ok {
			return folder[1] + rest
		}
	}
	// What is left of its own lies above the tree, by at most the depth of the source in its work tree.
	if _, temporary := b.Temporary(seen); !temporary {
		if up, err := filepath.Rel(b.Dir, seen); err == nil && b.Dir != other.Dir {
			if _, owned := b.Owned(seen); owned {
				return path.Join(other.Dir, up)
			}
		}
	}
	return seen
}
