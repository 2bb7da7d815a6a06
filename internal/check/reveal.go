package check

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox"
)

// maxRevealed bounds the retries of a build that fails for some other reason.
const maxRevealed = 8

// reveal lets later builds see what a failed one missed because its /tmp is
// private, such as a toolchain there. It tells whether that is anything new.
func (j *job) reveal(builds pair) bool {
	known := len(j.revealed)
	for _, b := range []*Build{builds.first, builds.second} {
		for _, denial := range b.trace.Denials {
			if denial.Kind != sandbox.DeniedHidden || b.trace.ExitCode == 0 || b.timeout != 0 || len(j.revealed) == maxRevealed {
				continue
			}
			if folder := topmost(denial.Target); !slices.Contains(j.revealed, folder) && !strings.HasPrefix(j.space.Dir()+"/", folder+"/") {
				j.revealed = append(j.revealed, folder)
			}
		}
	}
	return len(j.revealed) > known
}

// topmost returns the entry of a temporary folder that holds path, since a tool
// needs the files around it.
func topmost(path string) string {
	for _, temporary := range []string{"/tmp/", "/var/tmp/", "/dev/shm/"} {
		if rest, ok := strings.CutPrefix(path, temporary); ok {
			name, _, _ := strings.Cut(rest, "/")
			return temporary + name
		}
	}
	return path
}
