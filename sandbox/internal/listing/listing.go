// Package listing shows a command its folders in a chosen order.
package listing

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// Rules put every listing in an order, and tell listed of each descriptor whose folder is read.
// What that returns, unless it is nil, gives the entries their inodes' numbers.
func Rules(order spec.DirOrder, listed func(c *intercept.Call, fd int) func(inode uint64) uint64) []intercept.Rule {
	l := &listings{order: order, listed: listed}
	// Where descriptors cannot be borrowed, every call is going to need a stop.
	own, borrows := borrow(os.Getpid(), os.Getpid(), 0)
	if borrows {
		unix.Close(own)
	}
	// A call that a signal may take back must not move a cursor.
	borrows = borrows && confine.ThisKernel().KillableWait
	return []intercept.Rule{{Call: "getdents64", Stop: !borrows, Handle: l.list}, {Call: "getdents", Stop: !borrows, Handle: l.list}}
}

// list answers from a snapshot taken at the first call, so that removing entries
// meanwhile skips none. The cursor is the descriptor's own position, which thus
// survives dup, fork and rewinddir.
func (l *listings) list(c *intercept.Call) {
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
		if snap = l.takeSnapshot(c, cursor); snap == nil {
			return
		}
		position = snap.base
	} else if snap = l.find(position); snap == nil {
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
func (l *listings) takeSnapshot(c *intercept.Call, at cursor) *snapshot {
	fd := at.own
	if fd >= 0 {
		defer func() { _, _ = unix.Seek(fd, 0, unix.SEEK_SET) }() // where it was, by a call that has just worked
	} else {
		var err error
		if fd, err = strict.Open(abi.DescriptorLink(c.TID, at.theirs), unix.O_RDONLY|unix.O_DIRECTORY); err != nil {
			if err == unix.EACCES && abi.DescriptorPath(c.TID, at.theirs) != "" {
				strict.Fail(fmt.Errorf("the sandbox cannot order the listing of %s, which was made unreadable while it was open: "+
					"change its mode after listing it", abi.DescriptorPath(c.TID, at.theirs)))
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
		n, err := unix.Getdents(fd, l.buf[:])
		if strict.OfFile("getdents64", err) != nil && !errors.Is(err, unix.EINTR) {
			return nil
		}
		if n == 0 && err == nil {
			break
		}
		records = append(records, l.buf[:max(n, 0)]...)
	}
	snap := l.add(records, l.order)
	if renumber := l.listed(c, at.theirs); renumber != nil {
		for _, entry := range snap.order {
			direntInode.Put(records[entry:], renumber(direntInode.Get(records[entry:])))
		}
	}
	return snap
}
