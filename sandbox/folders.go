package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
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

// removeTree removes a folder, read-only ones in it included, as far as it can.
func removeTree(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
