package listing

import (
	"bytes"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// cursor is the position of a task's descriptor.
type cursor struct {
	position int64
	// theirs is the task's descriptor. own shares its position, or is -1.
	theirs, own int
}

// cursorOf is false for a bad descriptor, and where the call must come again under ptrace.
func cursorOf(c *intercept.Call, fd int) (cursor, bool) {
	if c.Stopped() {
		position, ok := descriptorPosition(c.TID, fd)
		return cursor{position, fd, -1}, ok
	}
	own, ok := borrow(c.Process.PID, c.TID, fd)
	if !ok {
		c.NeedsStop()
		return cursor{}, false
	}
	position, err := unix.Seek(own, 0, unix.SEEK_CUR)
	if strict.OfFile("lseek", err) != nil {
		unix.Close(own)
	}
	return cursor{position, fd, own}, err == nil
}

// answer moves the cursor and has the call return result.
func (k cursor) answer(c *intercept.Call, position, result int64) {
	if k.own < 0 {
		c.Replace("lseek", uint64(k.theirs), uint64(position), unix.SEEK_SET)
		c.OnExit(func(moved int64) int64 {
			if moved < 0 {
				return moved
			}
			return result
		})
	} else if _, err := unix.Seek(k.own, position, unix.SEEK_SET); strict.OfFile("lseek", err) != nil {
		c.Fail(unix.EINVAL)
	} else {
		c.Return(result)
	}
}

func (k cursor) close() {
	if k.own >= 0 {
		unix.Close(k.own)
	}
}

// borrow duplicates a task's descriptor. Docker forbids that, and before Linux 6.9 it
// works only for a process's first thread.
func borrow(pid, tid, fd int) (int, bool) {
	flags := 0
	if tid != pid {
		flags = unix.O_EXCL // PIDFD_THREAD
	}
	task, err := unix.PidfdOpen(tid, flags)
	if err != nil {
		return -1, false
	}
	defer unix.Close(task)
	own, err := unix.PidfdGetfd(task, fd, 0)
	return own, err == nil
}

func descriptorPosition(tid, fd int) (int64, bool) {
	info, err := strict.Open(abi.ProcPath(tid, "fdinfo/"+strconv.Itoa(fd)), unix.O_RDONLY)
	if err != nil {
		strict.Watchable(tid)
		return 0, false
	}
	defer unix.Close(info)
	var buf [32]byte
	n, err := unix.Read(info, buf[:])
	strict.Check("read", err, unix.ENOENT, unix.ESRCH)
	line, _, _ := bytes.Cut(buf[:max(n, 0)], []byte("\n"))
	position, err := strconv.ParseInt(string(bytes.TrimPrefix(line, []byte("pos:\t"))), 10, 64)
	return position, err == nil
}
