package check

import (
	"path/filepath"
	"slices"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// maxRevealed bounds the retries of a build that fails for some other reason.
const maxRevealed = 8

// reveal lets later builds see what a failed one missed because its /tmp is
// private, such as a toolchain there. It tells whether that is anything new.
func (j *job) reveal(builds pair) bool {
	known := len(j.revealed)
	for _, b := range []*Build{builds.first, builds.second} {
		if b.trace.ExitCode == 0 || b.timeout != 0 {
			continue
		}
		for _, denial := range b.trace.Denials {
			if denial.Kind != sandbox.DeniedHidden || len(j.revealed) == maxRevealed {
				continue
			}
			if folder := topmost(denial.Target, j.space.Dir()); folder != "" && !slices.Contains(j.revealed, folder) {
				j.revealed = append(j.revealed, folder)
			}
		}
	}
	return len(j.revealed) > known
}

// topmost returns the highest folder around path that is neither a temporary
// folder itself nor holds the scratch space, since a tool needs the files near it.
func topmost(path, scratch string) string {
	top := ""
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, holdsScratch := tree.Within(path, scratch); holdsScratch || slices.Contains([]string{"/tmp", "/var/tmp", "/dev/shm"}, path) {
			break
		}
		top = path
	}
	return top
}
