package intercept

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// The kernel's own results for a call that a signal has interrupted.
const (
	errRestartIfAsked = 512 // ERESTARTSYS: EINTR, unless the handler has SA_RESTART
	errRestartAlways  = 513 // ERESTARTNOINTR
)

const syscallStop = unix.SIGTRAP | 0x80

const options = unix.PTRACE_O_EXITKILL | unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_TRACESECCOMP |
	unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEEXEC

func (s *Session) attach(pid int) unix.Errno {
	if errno := ptrace(unix.PTRACE_SEIZE, pid, options); errno != 0 {
		return errno
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.root = pid
	s.add(pid, nil, 0)
	for _, signal := range s.early {
		kill(pid, signal)
	}
	return 0
}

// trace serves stops until no task is left.
func (s *Session) trace() {
	var status unix.WaitStatus
	for {
		// Other threads' children are left out: tracees and orphans all belong to this one, the process's first.
		switch tid, _, errno := unix.RawSyscall6(unix.SYS_WAIT4, ^uintptr(0), uintptr(unsafe.Pointer(&status)), unix.WALL|unix.WNOTHREAD, uintptr(unsafe.Pointer(&s.usage)), 0, 0); errno {
		case 0:
			s.event(int(tid), status)
		case unix.EINTR:
			preemptionPoint()
			// The runtime interrupts several times a second, which makes this a cheap timer.
			s.mu.Lock()
			s.adoptOrphans()
			s.mu.Unlock()
		default:
			strict.Check("wait4", errno, unix.ECHILD)
			return
		}
		s.resume()
	}
}

// resumption is how a stopped task is to go on.
type resumption struct {
	request, tid int
	signal       unix.Signal
}

// resume runs without the lock. A task that goes on may take the core at once, and
// its next call would keep the listener waiting.
func (s *Session) resume() {
	for _, r := range s.resumptions {
		reached(ptrace(r.request, r.tid, uintptr(r.signal)))
	}
	s.resumptions = s.resumptions[:0]
}

func (s *Session) event(tid int, status unix.WaitStatus) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch t := s.tasks[tid]; {
	case status.Exited() || status.Signaled():
		s.exited(tid, status)
	case t == nil:
		s.unclaimed[tid] = status
	default:
		s.stopped(t, status)
	}
}

// stopped deals with one stop. Requests fail only where
// the task has been killed, and then its exit is the next event.
func (s *Session) stopped(t *task, status unix.WaitStatus) {
	signal, event := unix.Signal(status>>8&0xff), int(status>>16)
	request, deliver := unix.PTRACE_CONT, unix.Signal(0)
	switch {
	case event == unix.PTRACE_EVENT_FORK || event == unix.PTRACE_EVENT_VFORK || event == unix.PTRACE_EVENT_CLONE:
		s.forked(t, event)
	case event == unix.PTRACE_EVENT_EXEC:
		s.execed(t)
	case event == unix.PTRACE_EVENT_STOP:
		if signal != unix.SIGTRAP {
			request = unix.PTRACE_LISTEN // job control: it sleeps until SIGCONT
		}
	case event == unix.PTRACE_EVENT_SECCOMP:
		s.enter(t, false)
	case signal == syscallStop && t.held != nil:
		t.leave()
	case signal == syscallStop && t.ownMask != nil:
		t.admitSignals()
	case signal == syscallStop && t.admitting:
		t.admitting = false
	case signal == syscallStop:
		s.enter(t, true)
	case signal == unix.SIGSTOP && t.summoned:
		t.summoned, request = false, unix.PTRACE_SYSCALL
	case signal == unix.SIGSEGV && s.hooks.Faulted != nil && s.hooks.Faulted(t.tid):
	default:
		s.keepUninterrupted(t, signal)
		deliver = signal
	}
	if t.held != nil || (t.ownMask != nil || t.admitting) && request == unix.PTRACE_CONT {
		request = unix.PTRACE_SYSCALL
	}
	s.resumptions = append(s.resumptions, resumption{request, t.tid, deliver})
}

// neverSleeps tells whether a call waits for nothing but the listener. A signal that arrives before
// the listener has received it would fail it with EINTR, which no program expects of stat.
func (s *Session) neverSleeps(t *task, arch uint32, number int32, args [6]uint64) bool {
	var call Call
	r := s.decode(&call, t, arch, number, args)
	return r != nil && !r.stop && !r.blocks(&call)
}

func ptrace(request, tid int, data uintptr) unix.Errno {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(tid), 0, data, 0, 0)
	return errno
}

func ptraceInto[T any](request, tid int, data *T) bool {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(tid),
		unsafe.Sizeof(*data), uintptr(unsafe.Pointer(data)), 0, 0)
	return reached(errno)
}

// reached tells whether a request worked. It may fail only for a task that has been killed.
func reached(errno unix.Errno) bool { return errno == 0 || strict.Check("ptrace", errno, unix.ESRCH) }

// kill signals a process, which may be on its way out.
func kill(pid int, signal unix.Signal) { strict.Check("kill", unix.Kill(pid, signal), unix.ESRCH) }

// syscallInfo is the start of struct ptrace_syscall_info, at an entry or a filter stop.
type syscallInfo struct {
	op     uint8
	arch   uint32
	ip, _  uint64
	number uint64
	args   [6]uint64
}

func getSyscallInfo(tid int) (info syscallInfo, ok bool) {
	ok = ptraceInto(unix.PTRACE_GET_SYSCALL_INFO, tid, &info)
	return info, ok
}

func eventMessage(tid int) (message uint64, ok bool) {
	ok = ptraceInto(unix.PTRACE_GETEVENTMSG, tid, &message)
	return message, ok
}
