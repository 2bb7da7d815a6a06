package intercept

import (
	"bytes"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// pollFor outlasts most of the programs that a script starts.
const pollFor = 3 * time.Millisecond

// poller keeps the tracer awake for a moment after each stop, on a core that nobody else
// wants. Waking an idle core for the next would cost more than all the rest of the stop.
type poller struct {
	// load is a descriptor for /proc/loadavg.
	load, cores int
	// credit is by how much the recent stops with a spare core outnumber those without.
	credit int
	// idle marks that the last wait brought no stop. The runtime interrupts one up to
	// a hundred times a second, however long the command sleeps.
	idle bool
}

// Poll lets the tracer keep one of this many cores busy while the machine has no other use for it.
func (s *Session) Poll(cores int) {
	if load, err := unix.Open("/proc/loadavg", unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
		s.poller = &poller{load: load, cores: cores}
	}
}

// wait returns the next task that has stopped or ended. A nil poller sleeps at once.
func (p *poller) wait(status *unix.WaitStatus) (tid int, errno unix.Errno) {
	if p == nil {
		return waitForTask(status, 0)
	}
	defer func() { p.idle = errno != 0 }()
	if !p.idle && p.pays() {
		for start := time.Now(); time.Since(start) < pollFor; {
			if tid, errno = waitForTask(status, unix.WNOHANG); tid != 0 {
				return tid, errno
			}
			if !p.hasSpareCore() {
				break
			}
			_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) // a task may have been woken on this core
		}
	}
	return waitForTask(status, 0)
}

// pays tells whether a core has mostly been spare. Polling in the gaps of a busy machine
// uses up the share by which the scheduler lets the tracer in first when it wakes.
func (p *poller) pays() bool {
	const memory = 32
	if !p.hasSpareCore() {
		p.credit = max(p.credit-1, -memory)
		return false
	}
	p.credit = min(p.credit+1, memory)
	return p.credit > 0
}

func (p *poller) hasSpareCore() bool {
	var buf [64]byte
	n, _ := unix.Pread(p.load, buf[:], 0) // nothing is no spare core
	running, ok := runningTasks(buf[:max(n, 0)])
	return ok && running <= p.cores
}

// runningTasks takes the 2 from "0.98 1.68 2.18 2/131 22570". It counts the reader too.
func runningTasks(loadavg []byte) (int, bool) {
	before, _, found := bytes.Cut(loadavg, []byte("/"))
	running, err := strconv.Atoi(string(before[bytes.LastIndexByte(before, ' ')+1:]))
	return running, found && err == nil
}

// waitForTask leaves other threads' children out: tracees and orphans all belong to this
// thread, the process's first.
func waitForTask(status *unix.WaitStatus, flags uintptr) (int, unix.Errno) {
	tid, _, errno := unix.RawSyscall6(unix.SYS_WAIT4, ^uintptr(0), uintptr(unsafe.Pointer(status)), unix.WALL|unix.WNOTHREAD|flags, 0, 0, 0)
	return int(tid), errno
}
