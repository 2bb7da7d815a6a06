package build

import (
	"path/filepath"
	"slices"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// Missed lists the folders that a failed build wanted and did not see, because its /tmp
// is private: a toolchain there, say. [Build.Readable] would show them.
func (b *Build) Missed(scratch string) (folders []string) {
	if b.Trace.ExitCode == 0 || b.Timeout != 0 {
		return nil
	}
	for _, denial := range b.Trace.Denials {
		if folder := topmost(denial.Target, scratch); denial.Kind == sandbox.DeniedHidden && folder != "" {
			folders = append(folders, folder)
		}
	}
	return folders
}

// topmost returns the highest folder around path that is neither a temporary
// folder itself nor holds the scratch space, since a tool needs the files near it.
func topmost(path, scratch string) string {
	top := ""
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, holdsScratch := tree.Within(path, scratch); holdsScratch || slices.Contains(sandbox.PrivateFolders(), path) {
			break
		}
		top = path
	}
	return top
}
