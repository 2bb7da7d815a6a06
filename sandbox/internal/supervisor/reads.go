package supervisor

import (
	"errors"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// readRules watch opens for reading where something depends on them:
// they are the most frequent calls of a build.
func (s *supervisor) readRules() (rules []intercept.Rule) {
	watchOpens := s.Policy.Record >= spec.RecordReads || s.cpus.Untrue || s.Policy.User != nil || s.view.Redirecting() || s.Policy.Nesting
	for _, call := range abi.PathCalls() {
		ref := call.Paths[0]
		if call.Effect == abi.Opens && ref.Flags != abi.None && watchOpens {
			rules = append(rules, intercept.Rule{
				Call:   call.Name,
				When:   [][]intercept.Cond{{intercept.Masked(uint(ref.Flags), writeFlags|unix.O_DIRECTORY|unix.O_PATH, 0)}},
				Handle: func(c *intercept.Call) { s.openToRead(c, ref) },
			})
		}
	}
	return rules
}

func (s *supervisor) openToRead(c *intercept.Call, ref abi.PathRef) {
	given, _ := c.Path(ref.Path)
	s.detours.TallyOpen(c, &stateOf(c.Process).detours, given)
	s.openProcessFile(c, ref, given)
	s.openFakedFile(c, ref)
	if s.record.Detail < spec.RecordReads {
		return
	}
	path := s.lexicalPath(c, ref)
	if view.IsOwnDescriptor(path) {
		path = s.resolvedPath(c, ref)
	}
	if !s.isRecorded(path) {
		stateOf(c.Process).Observed |= view.FactIn(s.view.Seen(path))
		s.openRandom(c, ref, path)
		return
	}
	var stat unix.Stat_t
	switch err := strict.Lstat(path, &stat); {
	case errors.Is(err, unix.ENOENT) && !strings.HasPrefix(path, pipePrefix):
		s.notFound(c, path)
	case stat.Mode&unix.S_IFMT == unix.S_IFLNK:
		s.recordAccess(c, spec.Read, s.resolvedPath(c, ref))
	case stat.Mode&unix.S_IFMT != unix.S_IFDIR:
		s.recordAccess(c, spec.Read, path)
	}
}

func (s *supervisor) notFound(c *intercept.Call, host string) {
	if path := s.view.Seen(host); s.view.Hides(path) {
		s.deny(c, spec.DeniedHidden, path)
	} else {
		s.record.Missing(path)
	}
}

// observingRules note the calls by which a process asks about the machine.
func (s *supervisor) observingRules() (rules []intercept.Rule) {
	if s.Policy.Record == spec.RecordNothing {
		return nil
	}
	for call, fact := range map[string]spec.Facts{"uname": spec.SawUname, "sched_getaffinity": spec.SawCPUs} {
		rules = append(rules, intercept.Rule{Call: call, Handle: func(c *intercept.Call) { stateOf(c.Process).Observed |= fact }})
	}
	return rules
}

func (s *supervisor) listed(c *intercept.Call, fd int) func(inode uint64) uint64 {
	if s.record.Detail > spec.RecordNothing {
		stateOf(c.Process).Observed |= spec.SawListing
		s.recordAccess(c, spec.Listed, s.descriptorPath(c.Process, c.TID, fd))
	}
	var stat unix.Stat_t
	if s.disk.BlockSize == 0 || strict.Stat(abi.DescriptorLink(c.TID, fd), &stat) != nil {
		return nil
	}
	id, ref := abi.FileID{Device: stat.Dev, Inode: stat.Ino}, abi.ByDescriptor()
	if !s.isOnOwnDisk(c, ref, id, s.originOf(c, ref, id, time.Unix(stat.Ctim.Unix()))) {
		return nil
	}
	return func(inode uint64) uint64 { return s.disk.Inode(abi.FileID{Device: stat.Dev, Inode: inode}) }
}
