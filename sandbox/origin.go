package sandbox

import (
	"time"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// origin is whose a file is.
type origin int

const (
	system   origin = iota // which has the user's own ids where the caller is root
	personal               // the user's, outside the policy's folders
	provided               // in a writable folder, from before the run
	changed                // by the run
)

func (s *supervisor) originOf(c *intercept.Call, ref pathRef, id fileID, ctime time.Time) origin {
	if !ctime.Before(s.clock.since) {
		return changed
	}
	from, known := s.origins[id]
	if known {
		return from
	}
	systemFolders := folders{"/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/var", "/boot", "/run", "/dev", "/proc", "/sys"}
	// A file has one origin, by whatever link it is reached.
	switch path := s.resolvedPath(c, ref); {
	case s.view.mayWrite(path):
		from = provided
	case s.view.isTraced(path) || path != "/" && !systemFolders.contain(path) && !folders(s.Policy.System).contain(path):
		from = personal
	}
	s.origins[id] = from
	return from
}
