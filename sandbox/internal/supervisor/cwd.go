package supervisor

import (
	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// workingFolder is a task's, by its host path. It is remembered, and passes to forks,
// since the first look at a process in /proc costs as much as a stop.
func (s *supervisor) workingFolder(of *intercept.Process, tid int) string {
	p := stateOf(of)
	if p.dir != "" && !s.foldersUnsure {
		return p.dir
	}
	dir := abi.DescriptorPath(tid, unix.AT_FDCWD)
	if !of.Threaded() { // or another thread's chdir might be under way
		p.dir = dir
	}
	return dir
}

// workingFolderRules watch for all that changes the path of a working folder.
func (s *supervisor) workingFolderRules() []intercept.Rule {
	forget := func(c *intercept.Call) { stateOf(c.Process).dir = "" }
	rules := []intercept.Rule{{Call: "chdir", Handle: forget}, {Call: "fchdir", Handle: forget}, {Call: "setns", Handle: forget}}
	for _, call := range abi.PathCalls() {
		if call.Effect != abi.Renames {
			continue
		}
		rules = append(rules, intercept.Rule{Call: call.Name, Handle: func(c *intercept.Call) {
			for _, ref := range call.Paths { // the two may be exchanged
				stat, err := s.statOf(c, ref)
				s.foldersUnsure = s.foldersUnsure || err == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR
			}
		}})
	}
	return append(rules, abi.CloneRules(unix.CLONE_FS|unix.CLONE_THREAD, unix.CLONE_FS, func(*intercept.Call) { s.foldersUnsure = true })...)
}
