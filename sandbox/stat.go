package sandbox

import (
	"encoding/binary"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// statRules amend the times and owners that the stat calls return.
func (s *supervisor) statRules() (rules []intercept.Rule) {
	if s.Policy.TimeStart.IsZero() && !s.ids.faked() {
		return nil
	}
	for _, call := range pathCalls() {
		if call.effect == stats {
			rules = append(rules, intercept.Rule{Call: call.name, Handle: func(c *intercept.Call) { s.stat(c, call.paths[0]) }})
		}
	}
	return rules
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
	if c.Compat || s.chrooted || stateOf(c.Process).changedIDs || isOwnDescriptor(given) {
		return false
	}
	if given == "" {
		flags &^= unix.AT_SYMLINK_NOFOLLOW
	} else if !ref.follows(c) {
		flags |= unix.AT_SYMLINK_NOFOLLOW
	}
	switch errno := rawStat(c, throughProc(c, ref, given), flags, buf); {
	case (errno == unix.ENOENT || errno == unix.ENOTDIR) && given != "" && (given[0] == '/' || ref.descriptor(c) >= 0 || ref.descriptor(c) == unix.AT_FDCWD):
		c.Fail(errno)
		return true
	case errno != 0:
		return false
	case given != "" && s.isStdio(layout.id(buf)):
		return false // perhaps a link has led through /proc/self
	}
	s.amendStat(c, ref, layout, buf)
	c.ReturnWith(0, addr, buf)
	return true
}

func (s *supervisor) amendStat(c *intercept.Call, ref pathRef, layout *statLayout, buf []byte) {
	changed := !layout.time(buf, layout.ctime).Before(s.clock.since)
	if s.ids.faked() {
		owner := s.ownerOf(c, ref, layout.id(buf), changed, [2]uint32{uint32(layout.uid.get(buf)), uint32(layout.gid.get(buf))})
		layout.uid.put(buf, uint64(owner[0]))
		layout.gid.put(buf, uint64(owner[1]))
	}
	if s.clock.shift == 0 {
		return
	}
	for _, at := range layout.times {
		stored := layout.time(buf, at)
		if shown := s.clock.fileTime(stored, changed, time.Now); !shown.Equal(stored) {
			field{at, layout.secondsSize}.put(buf, uint64(shown.Unix()))
			field{at + layout.secondsSize, 4}.put(buf, uint64(shown.Nanosecond()))
		}
	}
}

// statLayout says where a stat structure keeps what is amended.
type statLayout struct {
	size          int
	device, inode field
	uid, gid      field
	// times and ctime are offsets of seconds, which nanoseconds follow.
	times       []int
	ctime       int
	secondsSize int
	// splitDevice marks statx's major and minor.
	splitDevice bool
}

func (l *statLayout) time(buf []byte, at int) time.Time {
	return time.Unix(int64(field{at, l.secondsSize}.get(buf)), int64(field{at + l.secondsSize, 4}.get(buf)))
}

func (l *statLayout) id(buf []byte) fileID {
	device := l.device.get(buf)
	if l.splitDevice {
		device = unix.Mkdev(uint32(device), uint32(device>>32))
	}
	return fileID{device, l.inode.get(buf)}
}

// field is an unsigned little-endian integer in a structure.
type field struct{ offset, size int }

func (f field) get(buf []byte) uint64 {
	var word [8]byte
	copy(word[:], buf[f.offset:f.offset+f.size])
	return binary.LittleEndian.Uint64(word[:])
}

func (f field) put(buf []byte, value uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], value)
	copy(buf[f.offset:f.offset+f.size], word[:])
}

func stdioIDs() (ids []fileID) {
	for fd := range 3 {
		if stat := (unix.Stat_t{}); unix.Fstat(fd, &stat) == nil {
			ids = append(ids, fileID{stat.Dev, stat.Ino})
		}
	}
	return ids
}

func (s *supervisor) isStdio(id fileID) bool { return slices.Contains(s.stdio, id) }
