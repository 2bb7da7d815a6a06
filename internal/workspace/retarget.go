package workspace

import (
	"path"
	"path/filepath"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// retarget makes a link lead in the copy where it led in the source: to the copy of
// a file of the source, or to the same file outside. It tells whether that is outside.
func retarget(top, link, target string) (string, bool) {
	from := filepath.Join(top, path.Dir(link))
	if !path.IsAbs(target) && filepath.IsLocal(path.Join(path.Dir(link), target)) {
		return target, false
	}
	full := target
	if !path.IsAbs(target) {
		full = from + "/" + target
	}
	// The source itself may be reached through a link.
	dir, name := path.Split(full)
	parent, err := filepath.EvalSymlinks(dir)
	resolved, _ := filepath.EvalSymlinks(full)
	for _, candidate := range []string{path.Clean(full), filepath.Join(parent, name), resolved} {
		if _, inside := tree.Within(top, candidate); inside {
			relative, _ := filepath.Rel(from, candidate)
			return relative, false
		}
	}
	if err != nil || resolved == "" {
		return target, false
	}
	if path.IsAbs(target) {
		return target, true
	}
	return resolved, true
}
