package intercept

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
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
			if strict.Check("seccomp ioctl", errno, unix.ENOENT); s.deserted() {
				return
			}
			continue // a signal took the call back
		}
		s.serving.Store(true)
		call.kept = false
		if r = s.respond(&n, &call); !call.kept {
			s.send(&r)
		}
		s.serving.Store(false)
	}
}

func (s *Session) send(r *response) {
	if _, errno := s.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(r)); errno != 0 {
		strict.Check("seccomp ioctl", errno, unix.ENOENT) // the task was killed
	}
}

// stands tells whether a notified call is still waiting for its answer.
func (s *Session) stands(id uint64) bool {
	_, errno := s.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&id))
	return strict.Check("seccomp ioctl", errno, unix.ENOENT)
}

// summon has a notified call made again under ptrace. The signal, which cannot be blocked
// and is never delivered, brings the task to the tracer on its way to restarting the call.
func (t *task) summon(id uint64) response {
	t.summoned = strict.Check("tgkill", unix.Tgkill(t.process.PID, t.tid, unix.SIGSTOP), unix.ESRCH)
	return response{id: id, result: -errRestartAlways}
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
	return strict.Check("poll", err, unix.EINTR) && fds[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0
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
	// A handler must not write into the memory of a call that has been abandoned. One that still stands
	// is safe: a signal that takes it back now finds the tracer waiting for the lock, and then restarts it.
	if !confine.ThisKernel().KillableWait && !s.stands(n.id) {
		return goOn
	}
	if t != nil && t.kept != nil && t.kept.nr == n.nr && t.kept.args == n.args { // so restarted
		t.kept.id, call.kept = n.id, true
		return goOn
	}
	if t != nil && t.held != nil && t.held.call.file != nil && !t.held.call.answered {
		return response{id: n.id, result: s.addFile(n.id, t.held.call.file)}
	}
	if t == nil || t.held != nil {
		return goOn // the launcher's own call, or one that the tracer has dealt with
	}
	r := s.decode(call, t, n.arch, n.nr, n.args)
	if r == nil {
		return goOn
	}
	call.IP, call.notice = n.ip, n
	r.handle(call)
	switch {
	case call.answered:
		return response{id: n.id, result: call.result}
	case call.wantsStop:
		return t.summon(n.id)
	case call.file != nil:
		return response{id: n.id, result: s.addFile(n.id, call.file)}
	default:
		return goOn
	}
}

// addFile gives a notified task a descriptor for the file, and returns that or a negated errno.
func (s *Session) addFile(id uint64, file *madeFile) int64 {
	fd, err := unix.MemfdCreate("file", unix.MFD_CLOEXEC)
	strict.Check("memfd_create", err)
	defer unix.Close(fd)
	_, err = unix.Pwrite(fd, file.content, 0)
	strict.Check("pwrite", err)
	add := addFD{id: id, source: uint32(fd), targetFlags: file.flags}
	target, errno := s.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&add))
	if !strict.Check("seccomp ioctl", errno, unix.EMFILE, unix.ENOENT, unix.ESRCH, unix.EINPROGRESS) {
		return -int64(errno)
	}
	return int64(target)
}
