package sandbox

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

func (s *supervisor) amendsStats() bool { return !s.Policy.TimeStart.IsZero() || s.ids.faked() }

// statRules amend the times and owners that the stat calls return.
func (s *supervisor) statRules() (rules []intercept.Rule) {
	if !s.amendsStats() {
		return nil
	}
	for _, call := range pathCalls() {
		switch call.effect {
		case stats:
			rules = append(rules, intercept.Rule{Call: call.name, Handle: func(c *intercept.Call) { s.stat(c, call.paths[0]) }})
		case makesLink:
			rules = append(rules, intercept.Rule{Call: call.name, Handle: s.noteSelfLink})
		default:
		}
	}
	return rules
}

func (s *supervisor) noteSelfLink(c *intercept.Call) {
	target, _ := c.Path(0)
	s.selfLinked = s.selfLinked || isOwnDescriptor(target)
}

func (s *supervisor) stat(c *intercept.Call, ref pathRef) {
	layout, addr := statLayoutOf(c, ref)
	var room [maxStatSize]byte
	buf := room[:layout.size]
	if !c.Stopped() && s.statInstead(c, ref, layout, addr, buf) {
		return
	}
	s.amendAtExit(c, ref, layout, addr)
}

func (s *supervisor) amendAtExit(c *intercept.Call, ref pathRef, layout *statLayout, addr uint64) {
	c.OnSuccess(func() {
		if buf := make([]byte, layout.size); c.Read(addr, buf) {
			s.amendStat(c, ref, layout, buf)
			c.Write(addr, buf)
		}
	})
}

// statInstead makes the call on the task's behalf, which saves three stops. It
// declines wherever the supervisor's answer might differ from the task's own.
func (s *supervisor) statInstead(c *intercept.Call, ref pathRef, layout *statLayout, addr uint64, buf []byte) bool {
	given, ok := ref.given(c)
	var flags uint64
	if ref.flags != none {
		flags = c.Args[ref.flags]
	}
	if !ok || given == "" && ref.path != none && flags&unix.AT_EMPTY_PATH == 0 {
		return true // the kernel refuses it
	}
	if c.Compat || s.chrooted || s.selfLinked || stateOf(c.Process).changedIDs || isOwnDescriptor(given) {
		return false
	}
	flags = flags&^unix.AT_SYMLINK_NOFOLLOW | linkFlag(c, ref, given)
	switch errno := rawStat(c, throughProc(c, ref, given), flags, buf); {
	case (errno == unix.ENOENT || errno == unix.ENOTDIR) && given != "" && (given[0] == '/' || isOpen(c.TID, ref.descriptor(c))):
		c.Fail(errno)
		s.tallyStat(c)
		return true
	case errno != 0:
		return false
	case given != "" && s.isStdio(layout.id(buf)):
		return false // perhaps a link has led through /proc/self
	}
	// No file of the system's changes meanwhile, and the kernel answers faster itself.
	if s.amendStat(c, ref, layout, buf) != system || s.clock.shift < 0 {
		c.ReturnWith(0, addr, buf)
	} else {
		s.tallyStat(c)
	}
	return true
}

func (s *supervisor) amendStat(c *intercept.Call, ref pathRef, layout *statLayout, buf []byte) origin {
	id := layout.id(buf)
	from := s.originOf(c, ref, id, layout.time(buf, layout.fixed[0]))
	if s.ids.faked() {
		owner := s.ownerOf(from, id, [2]uint32{uint32(layout.uid.get(buf)), uint32(layout.gid.get(buf))})
		layout.uid.put(buf, uint64(owner[0]))
		layout.gid.put(buf, uint64(owner[1]))
	}
	if s.clock.shift == 0 {
		return from
	}
	for _, at := range layout.settable {
		layout.setTime(buf, at, s.clock.fileTime(layout.time(buf, at), from == changed, time.Now))
	}
	for _, at := range layout.fixed {
		// Whoever provides the files can date them for the command's clock, but for these.
		if stored := layout.time(buf, at); from >= provided && stored.Unix() > 0 {
			layout.setTime(buf, at, s.clock.shown(stored))
		} else {
			layout.setTime(buf, at, s.clock.fileTime(stored, false, time.Now))
		}
	}
	return from
}

func stdioIDs() (ids []fileID) {
	for fd := range 3 {
		if stat := (unix.Stat_t{}); strict.OfFile("fstat", unix.Fstat(fd, &stat)) == nil {
			ids = append(ids, fileID{stat.Dev, stat.Ino})
		}
	}
	return ids
}

func (s *supervisor) isStdio(id fileID) bool { return slices.Contains(s.stdio, id) }
