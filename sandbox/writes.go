package sandbox

import (
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// writableDevices are those that any program takes for granted.
func writableDevices() folders {
	return folders{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"}
}

// writableStdio lets "> /dev/stderr" open the log again, wherever that lies.
func writableStdio() (paths []string) {
	for fd := range 3 {
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); err == nil && flags&unix.O_ACCMODE != unix.O_RDONLY {
			paths = append(paths, "/proc/self/fd/"+strconv.Itoa(fd))
		}
	}
	return paths
}

const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

func openFlags(c *intercept.Call, ref pathRef) uint64 {
	if ref.flags == none {
		return unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC // creat
	}
	return c.Args[ref.flags]
}

// writeRules watch every change to a file. Landlock refuses most of those outside
// the writable folders by itself; here they are noted, and the rest refused.
func (s *supervisor) writeRules() (rules []intercept.Rule) {
	for _, call := range pathCalls() {
		ref := call.paths[len(call.paths)-1]
		rule := intercept.Rule{Call: call.name}
		switch call.effect {
		case opens:
			rule.Handle = func(c *intercept.Call) { s.openToWrite(c, ref) }
			rule.Blocks = func(c *intercept.Call) bool { return s.opensFIFO(c, ref) }
			for bit := uint64(1); bit <= writeFlags && ref.flags != none; bit <<= 1 {
				if bit&writeFlags != 0 {
					rule.When = append(rule.When, []intercept.Cond{intercept.Has(uint(ref.flags), bit)})
				}
			}
		case asksRights:
			rule.Handle = func(c *intercept.Call) { s.mayWrite(c, ref) }
			rule.When = [][]intercept.Cond{{intercept.Has(uint(ref.next()), unix.W_OK)}}
		case makes, makesLink:
			rule.Handle = func(c *intercept.Call) { s.create(c, ref) }
		case renames:
			rule.Handle = func(c *intercept.Call) { s.place(c, Renamed, call.paths[0], ref) }
		case hardLinks:
			rule.Handle = func(c *intercept.Call) { s.place(c, Linked, call.paths[0], ref) }
		case removes:
			if s.Policy.Record < RecordChanges {
				continue
			}
			rule.Handle = func(c *intercept.Call) { s.recordAccess(c, Removed, s.resolvedPath(c, ref), "") }
		case alters, chowns:
			rule.Handle = func(c *intercept.Call) { s.alter(c, ref) }
		default:
			continue
		}
		rules = append(rules, rule)
	}
	return append(rules, s.attributeRule())
}

// attributeRule watches chattr, which needs no more than a descriptor for reading.
func (s *supervisor) attributeRule() intercept.Rule {
	// From linux/fs.h: FS_IOC32_SETFLAGS, FS_IOC_SETVERSION, FS_IOC32_SETVERSION and FS_IOC_FSSETXATTR.
	const setFlags32, setVersion, setVersion32, setExtended = 0x40046602, 0x40087602, 0x40047602, 0x401c5820
	rule := intercept.Rule{Call: "ioctl", Handle: func(c *intercept.Call) { s.alter(c, byDescriptor()) }}
	for _, request := range []uint64{unix.FS_IOC_SETFLAGS, setFlags32, setVersion, setVersion32, setExtended} {
		rule.When = append(rule.When, []intercept.Cond{intercept.Is(1, request)})
	}
	return rule
}

// outside tells whether a resolved path is a file that the command may not change.
func (s *supervisor) outside(path string) bool {
	return filepath.IsAbs(path) && !s.view.mayWrite(path) && !strings.HasPrefix(path, "/memfd:")
}

func (s *supervisor) openToWrite(c *intercept.Call, ref pathRef) {
	if given, _ := c.Path(ref.path); given == "/dev/null" {
		return
	}
	flags, path := openFlags(c, ref), s.resolvedPath(c, ref)
	if !s.outside(path) {
		if flags&unix.O_TMPFILE == unix.O_TMPFILE {
			return
		}
		if flags&(unix.O_ACCMODE|unix.O_TRUNC|unix.O_EXCL) == unix.O_RDWR {
			s.recordAccess(c, Read, path, "")
		}
		s.recordWrite(c, Wrote, path, "", flags&unix.O_TRUNC != 0)
		return
	}
	if isOwnSetting(c.Process.PID, path) {
		if content, err := strict.ReadFile(path); err == nil {
			c.ReturnFile(content, flags)
		}
		return
	}
	var stat unix.Stat_t
	exists := strict.Stat(path, &stat) == nil
	if s.takenForGranted(path, &stat) || !exists && flags&unix.O_CREAT == 0 {
		return
	}
	kind := DeniedWrite
	if name := filepath.Base(path); strings.HasPrefix(path, "/proc/") && (name == "uid_map" || name == "gid_map" || name == "setgroups") {
		kind = DeniedNamespace
	}
	s.deny(c, kind, s.view.seen(path))
	if flags&unix.O_TRUNC != 0 && exists && stat.Mode&unix.S_IFMT == unix.S_IFREG {
		c.Fail(unix.EACCES) // with O_RDONLY, Landlock lets it through
	}
}

// takenForGranted tells whether an outside file may be opened for writing all the same.
func (s *supervisor) takenForGranted(path string, stat *unix.Stat_t) bool {
	return writableDevices().contain(path) || s.isStdio(fileID{stat.Dev, stat.Ino})
}

// mayWrite keeps access(2), which knows nothing of Landlock, from promising what open would refuse.
func (s *supervisor) mayWrite(c *intercept.Call, ref pathRef) {
	var stat unix.Stat_t
	path := s.resolvedPath(c, ref)
	if s.outside(path) && strict.Lstat(path, &stat) == nil && !s.takenForGranted(path, &stat) && !isOwnSetting(c.Process.PID, path) {
		c.Fail(unix.EACCES)
	}
}

// isOwnSetting picks the files in /proc by which runtimes name their threads and tune
// themselves. Landlock cannot allow them to each process, so a copy takes the write.
func isOwnSetting(pid int, path string) bool {
	name := filepath.Base(path)
	return (name == "comm" || name == "coredump_filter" || name == "oom_score_adj") && strings.HasPrefix(path, procPath(pid, ""))
}

// opensFIFO tells whether an open waits for the other end of a FIFO.
func (s *supervisor) opensFIFO(c *intercept.Call, ref pathRef) bool {
	given, _ := c.Path(ref.path)
	path := s.view.host(s.resolvedPath(c, ref))
	var stat unix.Stat_t
	return openFlags(c, ref)&(unix.O_NONBLOCK|unix.O_RDWR|unix.O_PATH) == 0 &&
		(strict.Stat(path, &stat) == nil || strict.Stat(throughProc(c, ref, given), &stat) == nil && filepath.IsAbs(path)) &&
		stat.Mode&unix.S_IFMT == unix.S_IFIFO
}

func (s *supervisor) create(c *intercept.Call, ref pathRef) {
	path := s.resolvedPath(c, ref)
	switch {
	case strict.Lstat(path, new(unix.Stat_t)) == nil: // as mkdir -p finds on its way down
	case s.outside(path):
		s.deny(c, DeniedWrite, path)
	default:
		s.recordAs(c, Access{Kind: Wrote, Made: true, Anew: true}, path, "")
	}
}

func (s *supervisor) place(c *intercept.Call, kind AccessKind, from, to pathRef) {
	if path := s.resolvedPath(c, to); s.outside(path) {
		s.deny(c, DeniedWrite, path)
	} else if s.record.detail > RecordNothing {
		s.recordWrite(c, kind, path, s.resolvedPath(c, from), true)
	}
}

func (s *supervisor) alter(c *intercept.Call, ref pathRef) {
	path := s.resolvedPath(c, ref)
	switch {
	case !s.outside(path):
		if s.record.detail >= RecordChanges {
			s.recordAccess(c, Altered, path, "")
		}
	case strict.Lstat(path, new(unix.Stat_t)) == unix.ENOENT && !strings.HasSuffix(path, " (deleted)"):
		c.Fail(unix.ENOENT)
	case writableDevices().contain(path):
		c.Return(0) // "touch /dev/null" and grantpt need no effect
	default:
		s.deny(c, DeniedWrite, s.view.seen(path))
		c.Fail(unix.EACCES)
	}
}
