package intercept

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The structures of linux/seccomp.h.
type (
	notification struct {
		id   uint64
		tid  uint32
		_    uint32
		nr   int32
		arch uint32
		ip   uint64
		args [6]uint64
	}
	response struct {
		id     uint64
		result int64
		_      int32
		flags  uint32
	}
	addFD struct {
		id                        uint64
		_, source, _, targetFlags uint32
	}
)

// listen serves notifications until no task is left.
func (s *Session) listen() {
	runtime.LockOSThread()
	s.hooks.Listening()
	// Waking each side on the other's core halves the cost. Before Linux 6.6 this
	// fails, and calls are only slower.
	_ = unix.IoctlSetInt(s.listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	var (
		n    notification
		r    response
		call Call
	)
	for {
		n = notification{}
		if _, errno := s.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)); errno != 0 {
			if s.deserted() {
				return
			}
			continue // a signal took the call back
		}
		r = s.respond(&n, &call)
		_, _ = s.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) // fails if the task was killed
	}
}

func (s *Session) ioctl(request uintptr, arg unsafe.Pointer) (uintptr, unix.Errno) {
	for {
		result, _, errno := unix.RawSyscall(unix.SYS_IOCTL, uintptr(s.listener), request, uintptr(arg))
		if errno != unix.EINTR {
			return result, errno
		}
		preemptionPoint()
	}
}

func (s *Session) deserted() bool {
	fds := []unix.PollFd{{Fd: int32(s.listener)}}
	_, err := unix.Poll(fds, 0)
	return err == nil && fds[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0
}

func (s *Session) respond(n *notification, call *Call) response {
	goOn := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	tid := int(n.tid)
	if !s.attached && n.nr == unix.SYS_CHDIR {
		// The call on the way to the command's first exec holds it still while the tracer takes hold of it.
		s.attached = true
		s.toAttach <- tid
		if errno := <-s.attachErr; errno != 0 {
			return response{id: n.id, result: -int64(errno)}
		}
		return goOn
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.tasks[tid]
	if t == nil || t.held != nil {
		return goOn // the launcher's own call, or one that the tracer has dealt with
	}
	r := s.decode(call, t, n.arch, n.nr, n.args)
	if r == nil {
		return goOn
	}
	call.id, call.IP = n.id, n.ip
	r.handle(call)
	switch {
	case call.answered:
		return response{id: n.id, result: call.result}
	case call.wantsStop:
		// The signal, which cannot be blocked and is never delivered, brings the task
		// to the tracer on its way to restarting the call.
		t.summoned = unix.Tgkill(t.process.PID, tid, unix.SIGSTOP) == nil
		return response{id: n.id, result: -errRestartAlways}
	default:
		return goOn
	}
}

// ReturnFile answers a call that came by notification with a new descriptor, from
// which content can be read. If that cannot be done, the call goes on.
func (c *Call) ReturnFile(content []byte, closeOnExec bool) {
	fd, err := unix.MemfdCreate("file", unix.MFD_CLOEXEC)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if _, err := unix.Pwrite(fd, content, 0); err != nil || c.stopped {
		return
	}
	add := addFD{id: c.id, source: uint32(fd)}
	if closeOnExec {
		add.targetFlags = unix.O_CLOEXEC
	}
	if target, errno := c.session.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&add)); errno == 0 {
		c.Return(int64(target))
	}
}
