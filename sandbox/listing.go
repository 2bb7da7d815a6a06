package sandbox

import (
	"bytes"
	"errors"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

func (s *supervisor) listingRules() []intercept.Rule {
	if s.Policy.DirOrder == HostOrder {
		return nil
	}
	return []intercept.Rule{
		{Call: "getdents64", Stop: true, Handle: s.list},
		{Call: "getdents", Stop: true, Handle: s.list},
	}
}

// list answers from a snapshot taken at the first call, so that removing entries
// meanwhile skips none. The cursor is the descriptor's own position, which thus
// survives dup, fork and rewinddir. The call is turned into the lseek that moves it.
func (s *supervisor) list(c *intercept.Call) {
	fd := c.Int(0)
	position, ok := descriptorPosition(c.TID, fd)
	if !ok {
		return
	}
	if position == endOfListing {
		c.Return(0)
		return
	}
	var snap *snapshot
	if position == 0 {
		if snap = s.takeSnapshot(c, fd); snap == nil {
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
		c.Replace("lseek", uint64(fd), uint64(next), unix.SEEK_SET)
		c.OnExit(func(result int64) int64 {
			if result < 0 {
				return result
			}
			return int64(len(data))
		})
	}
}

// takeSnapshot returns nil for what the kernel is to list, or to refuse, itself.
func (s *supervisor) takeSnapshot(c *intercept.Call, theirs int) *snapshot {
	fd, err := unix.Open(descriptorLink(c.TID, theirs), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var fs unix.Statfs_t
	if unix.Fstatfs(fd, &fs) != nil || fs.Type == unix.PROC_SUPER_MAGIC {
		return nil
	}
	var records []byte
	for {
		n, err := unix.Getdents(fd, s.listings.buf[:])
		if err != nil && !errors.Is(err, unix.EINTR) {
			return nil
		}
		if n == 0 && err == nil {
			break
		}
		records = append(records, s.listings.buf[:max(n, 0)]...)
	}
	if s.record.detail > RecordNothing {
		stateOf(c.Process).observed |= SawListing
		s.recordAccess(c, Listed, descriptorPath(c.TID, theirs), "")
	}
	return s.listings.add(records, s.Policy.DirOrder)
}

func descriptorPosition(tid, fd int) (int64, bool) {
	info, err := unix.Open(procPath(tid, "fdinfo/"+strconv.Itoa(fd)), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, false
	}
	defer unix.Close(info)
	var buf [32]byte
	n, _ := unix.Read(info, buf[:])
	line, _, _ := bytes.Cut(buf[:max(n, 0)], []byte("\n"))
	position, err := strconv.ParseInt(string(bytes.TrimPrefix(line, []byte("pos:\t"))), 10, 64)
	return position, err == nil
}
