package supervisor

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
)

func (s *supervisor) amendsStats() bool {
	return !s.Policy.TimeStart.IsZero() || s.ids.faked() || s.Policy.FileSystem.BlockSize != 0 || s.Policy.Nesting
}

// statRules amend the times, owners, sizes and numbers that the stat calls return.
func (s *supervisor) statRules() (rules []intercept.Rule) {
	if !s.amendsStats() {
		return nil
	}
	for _, call := range abi.PathCalls() {
		switch call.Effect {
		case abi.Stats:
			rules = append(rules, intercept.Rule{Call: call.Name, Handle: func(c *intercept.Call) { s.stat(c, call.Paths[0]) }})
		case abi.MakesLink:
			rules = append(rules, intercept.Rule{Call: call.Name, Handle: s.noteSelfLink})
		default:
		}
	}
	return rules
}

func (s *supervisor) noteSelfLink(c *intercept.Call) {
	target, _ := c.Path(0)
	s.selfLinked = s.selfLinked || view.IsOwnDescriptor(target)
}

func (s *supervisor) stat(c *intercept.Call, ref abi.PathRef) {
	layout, addr := abi.StatLayoutOf(c, ref)
	var room [abi.MaxStatSize]byte
	buf := room[:layout.Size]
	if !c.Stopped() && s.statInstead(c, ref, layout, addr, buf) {
		return
	}
	s.amendAtExit(c, ref, layout, addr)
}

func (s *supervisor) amendAtExit(c *intercept.Call, ref abi.PathRef, layout *abi.StatLayout, addr uint64) {
	c.OnSuccess(func() {
		if buf := make([]byte, layout.Size); c.Read(addr, buf) {
			s.amendStat(c, ref, layout, buf)
			c.Write(addr, buf)
		}
	})
}

// statInstead makes the call on the task's behalf, which saves three stops. It
// declines wherever the supervisor's answer might differ from the task's own.
func (s *supervisor) statInstead(c *intercept.Call, ref abi.PathRef, layout *abi.StatLayout, addr uint64, buf []byte) bool {
	given, ok := ref.Given(c)
	var flags uint64
	if ref.Flags != abi.None {
		flags = c.Args[ref.Flags]
	}
	if !ok || given == "" && ref.Path != abi.None && flags&unix.AT_EMPTY_PATH == 0 {
		return true // the kernel refuses it
	}
	if c.Compat || s.chrooted || s.selfLinked || stateOf(c.Process).changedIDs || view.IsOwnDescriptor(given) {
		return false
	}
	flags = flags&^unix.AT_SYMLINK_NOFOLLOW | linkFlag(c, ref, given)
	switch errno := abi.RawStat(c, throughProc(c, ref, given), flags, buf); {
	case (errno == unix.ENOENT || errno == unix.ENOTDIR) && given != "" && (given[0] == '/' || isOpen(c.TID, ref.Descriptor(c))):
		c.Fail(errno)
		s.detours.TallyStat(c, &stateOf(c.Process).detours, given)
		return true
	case errno != 0:
		return false
	case given != "" && s.isStdio(layout.ID(buf)):
		return false // perhaps a link has led through /proc/self
	}
	// No file of the system's changes meanwhile, and the kernel answers faster itself.
	if s.amendStat(c, ref, layout, buf) != system || s.clock.Shift < 0 {
		c.ReturnWith(0, addr, buf)
	} else {
		s.detours.TallyStat(c, &stateOf(c.Process).detours, given)
	}
	return true
}

func (s *supervisor) amendStat(c *intercept.Call, ref abi.PathRef, layout *abi.StatLayout, buf []byte) origin {
	id := layout.ID(buf)
	from := s.originOf(c, ref, id, layout.Time(buf, layout.Fixed[0]))
	if s.ids.faked() || len(s.givenAway) > 0 {
		owner := s.ownerOf(from, id, [2]uint32{uint32(layout.UID.Get(buf)), uint32(layout.GID.Get(buf))})
		layout.UID.Put(buf, uint64(owner[0]))
		layout.GID.Put(buf, uint64(owner[1]))
	}
	if s.disk.BlockSize != 0 && s.isOnOwnDisk(c, ref, id, from) {
		s.disk.Amend(layout, buf)
	}
	if s.clock.Shift == 0 {
		return from
	}
	for _, at := range layout.Settable {
		layout.SetTime(buf, at, s.clock.FileTime(layout.Time(buf, at), from == changed, time.Now))
	}
	for _, at := range layout.Fixed {
		// Whoever provides the files can date them for the command's clock, but for these.
		if stored := layout.Time(buf, at); from >= provided && stored.Unix() > 0 {
			layout.SetTime(buf, at, s.clock.Shown(stored))
		} else {
			layout.SetTime(buf, at, s.clock.FileTime(stored, false, time.Now))
		}
	}
	return from
}

// isOnOwnDisk tells whether a file is shown on the faked file system. One outside stays
// off it even if an outsider changes it, since its number must last.
func (s *supervisor) isOnOwnDisk(c *intercept.Call, ref abi.PathRef, id abi.FileID, from origin) bool {
	if before, known := s.origins[id]; known {
		from = before
	}
	isOwn := func() bool { return s.view.MayWrite(s.resolvedPath(c, ref)) }
	// A fresh file outside, such as a log, must not take a number, or all later ones would move.
	return from >= provided && s.disk.Holds(id.Device, isOwn) && (!s.disk.CountInodes || s.disk.Counted(id) || isOwn())
}

func stdioIDs() (ids []abi.FileID) {
	for fd := range 3 {
		if stat := (unix.Stat_t{}); strict.OfFile("fstat", unix.Fstat(fd, &stat)) == nil {
			ids = append(ids, abi.FileID{Device: stat.Dev, Inode: stat.Ino})
		}
	}
	return ids
}

func (s *supervisor) isStdio(id abi.FileID) bool { return slices.Contains(s.stdio, id) }

// origin is whose a file is.
type origin int

const (
	system   origin = iota // which has the user's own ids where the caller is root
	personal               // the user's, outside the policy's folders
	provided               // in a writable folder, from before the run
	changed                // by the run
)

func (s *supervisor) originOf(c *intercept.Call, ref abi.PathRef, id abi.FileID, ctime time.Time) origin {
	if !ctime.Before(s.clock.Since) {
		return changed
	}
	from, known := s.origins[id]
	if known {
		return from
	}
	systemFolders := view.Folders{"/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/var", "/boot", "/run", "/dev", "/proc", "/sys"}
	// A file has one origin, by whatever link it is reached.
	switch path := s.resolvedPath(c, ref); {
	case s.view.MayWrite(path):
		from = provided
	case s.view.IsTraced(path) || path != "/" && !systemFolders.Contain(path) && !view.Folders(s.Policy.System).Contain(path):
		from = personal
	}
	s.origins[id] = from
	return from
}
