package sandbox

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

func (s *supervisor) listingRules() []intercept.Rule {
	if s.Policy.DirOrder == HostOrder {
		return nil
	}
	// Where descriptors cannot be borrowed, every call is going to need a stop.
	return []intercept.Rule{
		{Call: "getdents64", Stop: !s.Borrows, Handle: s.list},
		{Call: "getdents", Stop: !s.Borrows, Handle: s.list},
	}
}

// list answers from a snapshot taken at the first call, so that removing entries
// meanwhile skips none. The cursor is the descriptor's own position, which thus
// survives dup, fork and rewinddir.
func (s *supervisor) list(c *intercept.Call) {
	fd := c.Int(0)
	cursor, ok := cursorOf(c, fd)
	if !ok {
		return
	}
	defer cursor.close()
	position := cursor.position
	if position == endOfListing {
		c.Return(0)
		return
	}
	var snap *snapshot
	if position == 0 {
		if snap = s.takeSnapshot(c, cursor); snap == nil {
			return
		}
		position = snap.base
	} else if snap = s.listings.find(position); snap == nil {
		return // the kernel's own cursor, in a folder that is left to it
	}
	format := appendDirent64
	if c.Name == "getdents" {
		format = oldDirentFormat(c.WordSize())
	}
	data, next := snap.encode(position, int(uint32(c.Args[2])), format)
	switch {
	case len(data) == 0 && next != endOfListing:
		c.Fail(unix.EINVAL)
	case !c.Write(c.Args[1], data):
		c.Fail(unix.EFAULT)
	default:
		snap.finished = snap.finished || next == endOfListing
		cursor.answer(c, next, int64(len(data)))
	}
}

// takeSnapshot returns nil for what the kernel is to list, or to refuse, itself.
func (s *supervisor) takeSnapshot(c *intercept.Call, at cursor) *snapshot {
	fd := at.own
	if fd >= 0 {
		defer func() { _, _ = unix.Seek(fd, 0, unix.SEEK_SET) }() // where it was, by a call that has just worked
	} else {
		var err error
		if fd, err = strict.Open(descriptorLink(c.TID, at.theirs), unix.O_RDONLY|unix.O_DIRECTORY); err != nil {
			if err == unix.EACCES && descriptorPath(c.TID, at.theirs) != "" {
				strict.Fail(fmt.Errorf("the sandbox cannot order the listing of %s, which was made unreadable while it was open: "+
					"change its mode after listing it", descriptorPath(c.TID, at.theirs)))
			}
			return nil
		}
		defer unix.Close(fd)
	}
	var fs unix.Statfs_t
	if strict.OfFile("fstatfs", unix.Fstatfs(fd, &fs)) != nil || fs.Type == unix.PROC_SUPER_MAGIC {
		return nil
	}
	var records []byte
	for {
		n, err := unix.Getdents(fd, s.listings.buf[:])
		if strict.OfFile("getdents64", err) != nil && !errors.Is(err, unix.EINTR) {
			return nil
		}
		if n == 0 && err == nil {
			break
		}
		records = append(records, s.listings.buf[:max(n, 0)]...)
	}
	if s.record.detail > RecordNothing {
		stateOf(c.Process).observed |= SawListing
		s.recordAccess(c, Listed, descriptorPath(c.TID, at.theirs), "")
	}
	return s.listings.add(records, s.Policy.DirOrder)
}
