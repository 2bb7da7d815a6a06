package sandbox

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// factFiles tells what a process learns from the files at or below a path.
var factFiles = [...]struct {
	path string
	fact Facts
}{
	{"/proc/version", SawKernelFile},
	{"/proc/sys/kernel/ostype", SawKernelFile},
	{"/proc/sys/kernel/osrelease", SawKernelFile},
	{"/proc/sys/kernel/version", SawKernelFile},
	{"/proc/sys/kernel/arch", SawKernelFile},
	{"/proc/sys/kernel/hostname", SawHostFile},
	{"/proc/sys/kernel/domainname", SawHostFile},
	{"/etc/hostname", SawHostFile},
	{"/etc/hosts", SawHostFile},
	{"/proc/cpuinfo", SawCPUs},
	{"/proc/stat", SawCPUs},
	{cpuFolder, SawCPUs},
	{"/etc/passwd", SawUserFile},
	{"/etc/group", SawUserFile},
	{"/dev/random", SawRandomFile},
	{"/dev/urandom", SawRandomFile},
	{"/proc/sys/kernel/random", SawRandomFile},
}

func factIn(path string) Facts {
	for i := range factFiles {
		if _, ok := tree.Below(factFiles[i].path, path); ok {
			return factFiles[i].fact
		}
	}
	return 0
}

// readRules watch opens for reading where something depends on them:
// they are the most frequent calls of a build.
func (s *supervisor) readRules() (rules []intercept.Rule) {
	watchOpens := s.Policy.Record >= RecordReads || s.cpus.untrue || s.Policy.User != nil || len(s.view.moves) > 0
	for _, call := range pathCalls() {
		ref := call.paths[0]
		if call.effect == opens && ref.flags != none && watchOpens {
			rules = append(rules, intercept.Rule{
				Call:   call.name,
				When:   [][]intercept.Cond{{intercept.Masked(uint(ref.flags), writeFlags|unix.O_DIRECTORY|unix.O_PATH, 0)}},
				Handle: func(c *intercept.Call) { s.openToRead(c, ref) },
			})
		}
	}
	return rules
}

func (s *supervisor) openToRead(c *intercept.Call, ref pathRef) {
	given, _ := c.Path(ref.path)
	s.tallyOpen(c, given)
	s.openProcessFile(c, ref, given)
	if s.record.detail < RecordReads {
		return
	}
	path := s.lexicalPath(c, ref)
	if isOwnDescriptor(path) {
		path = s.resolvedPath(c, ref)
	}
	if !s.isRecorded(path) {
		stateOf(c.Process).observed |= factIn(s.view.seen(path))
		s.openRandom(c, ref, path)
		return
	}
	var stat unix.Stat_t
	switch err := strict.Lstat(path, &stat); {
	case errors.Is(err, unix.ENOENT) && !strings.HasPrefix(path, pipePrefix):
		s.notFound(c, path)
	case stat.Mode&unix.S_IFMT == unix.S_IFLNK:
		s.recordAccess(c, Read, s.resolvedPath(c, ref), "")
	case stat.Mode&unix.S_IFMT != unix.S_IFDIR:
		s.recordAccess(c, Read, path, "")
	}
}

// isOwnDescriptor tells whether a path means something else in each process.
func isOwnDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/fd") || strings.HasPrefix(path, "/dev/std") ||
		strings.HasPrefix(path, "/proc/self") || strings.HasPrefix(path, "/proc/thread-self")
}

func (s *supervisor) notFound(c *intercept.Call, host string) {
	if path := s.view.seen(host); s.view.hides(path) {
		s.deny(c, DeniedHidden, path)
	} else {
		s.record.missing(path)
	}
}
