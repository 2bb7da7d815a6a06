package supervisor

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// writeRules watch every change to a file. Landlock refuses most of those outside
// the writable folders by itself; here they are noted, and the rest refused. Without
// Landlock all are refused here.
func (s *supervisor) writeRules() (rules []intercept.Rule) {
	for _, call := range abi.PathCalls() {
		ref := call.Paths[len(call.Paths)-1]
		rule := intercept.Rule{Call: call.Name}
		switch call.Effect {
		case abi.Opens:
			rule.Handle = func(c *intercept.Call) { s.openToWrite(c, ref) }
			rule.Blocks = func(c *intercept.Call) bool { return s.opensFIFO(c, ref) }
			for bit := uint64(1); bit <= writeFlags && ref.Flags != abi.None; bit <<= 1 {
				if bit&writeFlags != 0 {
					rule.When = append(rule.When, []intercept.Cond{intercept.Has(uint(ref.Flags), bit)})
				}
			}
		case abi.AsksRights:
			rule.Handle = func(c *intercept.Call) { s.mayWrite(c, ref) }
			rule.When = [][]intercept.Cond{{intercept.Has(uint(ref.Next()), unix.W_OK)}}
		case abi.Makes, abi.MakesLink:
			rule.Handle = func(c *intercept.Call) { s.create(c, ref) }
		case abi.Renames:
			rule.Handle = func(c *intercept.Call) { s.renameOrLink(c, spec.Renamed, call.Paths[0], ref) }
		case abi.HardLinks:
			rule.Handle = func(c *intercept.Call) { s.renameOrLink(c, spec.Linked, call.Paths[0], ref) }
		case abi.Removes:
			if s.Policy.Record < spec.RecordChanges && s.hasLandlock() {
				continue
			}
			rule.Handle = func(c *intercept.Call) { s.remove(c, ref) }
		case abi.Alters, abi.Chowns:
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
	rule := intercept.Rule{Call: "ioctl", Handle: func(c *intercept.Call) { s.alter(c, abi.ByDescriptor()) }}
	for _, request := range []uint64{unix.FS_IOC_SETFLAGS, setFlags32, setVersion, setVersion32, setExtended} {
		rule.When = append(rule.When, []intercept.Cond{intercept.Is(1, request)})
	}
	return rule
}

// outside tells whether a resolved path is a file that the command may not change.
func (s *supervisor) outside(path string) bool {
	return filepath.IsAbs(path) && !s.view.MayWrite(path) && !strings.HasPrefix(path, "/memfd:")
}

func (s *supervisor) openToWrite(c *intercept.Call, ref abi.PathRef) {
	if given, _ := c.Path(ref.Path); given == "/dev/null" {
		return
	}
	flags, path := abi.OpenFlags(c, ref), s.resolvedPath(c, ref)
	if !s.outside(path) {
		if flags&unix.O_TMPFILE == unix.O_TMPFILE {
			return
		}
		if flags&(unix.O_ACCMODE|unix.O_TRUNC|unix.O_EXCL) == unix.O_RDWR {
			s.recordAccess(c, spec.Read, path)
		}
		s.recordWrite(c, spec.Wrote, path, "", flags&unix.O_TRUNC != 0)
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
	kind := spec.DeniedWrite
	if name := filepath.Base(path); strings.HasPrefix(path, "/proc/") && (name == "uid_map" || name == "gid_map" || name == "setgroups") {
		if kind = spec.DeniedNamespace; s.Policy.Nesting {
			// buildah writes "allow", which nothing below an ordinary user's namespace can have.
			if state, _ := strict.ReadFile(path); string(state) == "deny\n" {
				c.ReturnFile(state, flags)
			}
			return
		}
	}
	s.deny(c, kind, s.view.Seen(path))
	if flags&unix.O_TRUNC != 0 && exists && stat.Mode&unix.S_IFMT == unix.S_IFREG {
		c.Fail(unix.EACCES) // with O_RDONLY, Landlock lets it through
	} else if !s.hasLandlock() && (!exists || flags&unix.O_ACCMODE != unix.O_RDONLY) {
		c.Fail(unix.EACCES)
	}
}

// takenForGranted tells whether an outside file may be opened for writing all the same.
func (s *supervisor) takenForGranted(path string, stat *unix.Stat_t) bool {
	return view.WritableDevices().Contain(path) || s.isStdio(abi.FileID{Device: stat.Dev, Inode: stat.Ino})
}

// mayWrite keeps access(2), which knows nothing of Landlock, from promising what open would refuse.
func (s *supervisor) mayWrite(c *intercept.Call, ref abi.PathRef) {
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
	return (name == "comm" || name == "coredump_filter" || name == "oom_score_adj") && strings.HasPrefix(path, abi.ProcPath(pid, ""))
}

// opensFIFO tells whether an open waits for the other end of a FIFO.
func (s *supervisor) opensFIFO(c *intercept.Call, ref abi.PathRef) bool {
	given, _ := c.Path(ref.Path)
	path := s.view.Host(s.resolvedPath(c, ref))
	var stat unix.Stat_t
	return abi.OpenFlags(c, ref)&(unix.O_NONBLOCK|unix.O_RDWR|unix.O_PATH) == 0 &&
		(strict.Stat(path, &stat) == nil || strict.Stat(throughProc(c, ref, given), &stat) == nil && filepath.IsAbs(path)) &&
		stat.Mode&unix.S_IFMT == unix.S_IFIFO
}

func (s *supervisor) create(c *intercept.Call, ref abi.PathRef) {
	path := s.resolvedPath(c, ref)
	switch {
	case strict.Lstat(path, new(unix.Stat_t)) == nil: // as mkdir -p finds on its way down
	case s.outside(path):
		s.deny(c, spec.DeniedWrite, path)
		s.guardEntry(c, path, unix.EACCES)
	default:
		s.recordAs(c, spec.Access{Kind: spec.Wrote, Made: true, Anew: true}, path, "")
	}
}

func (s *supervisor) renameOrLink(c *intercept.Call, kind spec.AccessKind, from, to abi.PathRef) {
	path, source := s.resolvedPath(c, to), s.resolvedPath(c, from)
	refused := s.guardEntry(c, path, unix.EACCES) || !s.hasLandlock() && strict.Lstat(source, new(unix.Stat_t)) == nil && s.guardEntry(c, source, unix.EXDEV)
	if s.outside(path) {
		s.deny(c, spec.DeniedWrite, path)
	} else if !refused && s.record.Detail > spec.RecordNothing && !isTaken(c, kind, path) {
		s.recordWrite(c, kind, path, source, true)
	}
}

// isTaken tells whether a rename or a link is going to fail for what is at its target. mv tries that first.
func isTaken(c *intercept.Call, kind spec.AccessKind, target string) bool {
	const flags = 4
	keeps := kind == spec.Linked || c.Name == "renameat2" && c.Args[flags]&unix.RENAME_NOREPLACE != 0
	return keeps && strict.Lstat(target, new(unix.Stat_t)) == nil
}

func (s *supervisor) remove(c *intercept.Call, ref abi.PathRef) {
	path := s.resolvedPath(c, ref)
	refused := !s.hasLandlock() && strict.Lstat(path, new(unix.Stat_t)) == nil && s.guardEntry(c, path, unix.EACCES)
	if !refused && s.record.Detail >= spec.RecordChanges {
		s.recordAccess(c, spec.Removed, path)
	}
}

func (s *supervisor) hasLandlock() bool {
	return confine.ThisKernel().Landlock > 0 && !s.Policy.Nesting
}

// guardEntry stands in for Landlock where a call would change a folder's entry, and tells whether it refused.
func (s *supervisor) guardEntry(c *intercept.Call, path string, errno unix.Errno) bool {
	refused := !s.hasLandlock() && (s.outside(path) || s.outside(filepath.Dir(path)))
	if refused {
		c.Fail(errno)
	}
	return refused
}

func (s *supervisor) alter(c *intercept.Call, ref abi.PathRef) {
	path := s.resolvedPath(c, ref)
	switch {
	case !s.outside(path):
		if s.record.Detail >= spec.RecordChanges {
			s.recordAccess(c, spec.Altered, path)
		}
	case strict.Lstat(path, new(unix.Stat_t)) == unix.ENOENT && !strings.HasSuffix(path, " (deleted)"):
		c.Fail(unix.ENOENT)
	case view.WritableDevices().Contain(path):
		c.Return(0) // "touch /dev/null" and grantpt need no effect
	default:
		s.deny(c, spec.DeniedWrite, s.view.Seen(path))
		c.Fail(unix.EACCES)
	}
}
