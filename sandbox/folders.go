package sandbox

import (
	"slices"
	"strings"
)

// below returns what follows dir in a clean path: nothing, or a slash and more.
func below(dir, path string) (string, bool) {
	if dir == "/" {
		return path, strings.HasPrefix(path, "/")
	}
	rest, ok := strings.CutPrefix(path, dir)
	return rest, ok && (rest == "" || rest[0] == '/')
}

// folders is a set of clean paths, each standing for all below it too.
type folders []string

func (f folders) contain(path string) bool {
	return slices.ContainsFunc(f, func(dir string) bool {
		_, ok := below(dir, path)
		return ok
	})
}
