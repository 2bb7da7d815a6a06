package sandbox

import (
	"slices"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// folders is a set of clean paths, each standing for all below it too.
type folders []string

func (f folders) contain(path string) bool {
	return slices.ContainsFunc(f, func(dir string) bool {
		_, ok := tree.Below(dir, path)
		return ok
	})
}
