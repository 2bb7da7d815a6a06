package intercept

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// Process is a thread group.
type Process struct {
	PID int
	// State is for the hooks and handlers.
	State any
	// Status and CPU are set once it has ended. CPU counts the children that it waited for.
	Status unix.WaitStatus
	CPU    time.Duration

	threads int
	// shared marks memory that a second task has run in, or a copy of such memory.
	shared bool
	// armed marks that its program has been set to fault for a [Trap].
	armed bool
	// spareScratch holds the scratch memory of threads that have ended.
	spareScratch []uint64
}

// Alone tells whether this task is the only one that the process's program has had: it
// is no child of vfork, and neither it nor what it was forked from has started a thread.
func (p *Process) Alone() bool { return !p.shared }

// Threaded tells whether the process has more than one thread now.
func (p *Process) Threaded() bool { return p.threads > 1 }

// task is a thread.
type task struct {
	tid     int
	process *Process
	scratch uint64
	// summoned marks that a SIGSTOP of the listener's is on its way.
	summoned bool
	// ownMask is its mask of signals, while the tracer has blocked them all. admitting marks that
	// it has got that back, and has begun no call since.
	ownMask   *uint64
	admitting bool
	// kept is the call that waits for its release.
	kept *notification
	// held is the call whose exit the tracer awaits.
	held *heldCall
	// affinity is the mask that it is told it has, if one was set.
	affinity *unix.CPUSet
	// movedTo holds its new cores, which a child that it was bearing meanwhile lacks.
	movedTo *unix.CPUSet
}

// family keeps track of who descends from whom. A new task's first stop and its
// parent's report of it come in either order.
type family struct {
	tasks map[int]*task
	// unclaimed tasks are kept stopped until their parent reports them.
	unclaimed map[int]unix.WaitStatus
	// usage is that of the task which the tracer last waited for.
	usage unix.Rusage
}

func newFamily() family {
	return family{tasks: map[int]*task{}, unclaimed: map[int]unix.WaitStatus{}}
}

// add takes in a new task. event is how it was reported, if it was.
func (s *Session) add(tid int, parent *Process, event int) {
	process := parent
	// Signal 0 reaches a task through the parent's group only if it is a thread.
	if event != unix.PTRACE_EVENT_CLONE || !strict.Check("tgkill", unix.Tgkill(parent.PID, tid, 0), unix.ESRCH) {
		process = &Process{PID: tid, shared: event == unix.PTRACE_EVENT_VFORK || parent != nil && parent.shared}
		s.hooks.Born(process, parent)
	}
	process.threads++
	process.shared = process.shared || process.threads > 1
	t := &task{tid: tid, process: process}
	s.tasks[tid] = t
	if s.killed {
		kill(process.PID, unix.SIGKILL)
	}
	if status, waiting := s.unclaimed[tid]; waiting {
		delete(s.unclaimed, tid)
		s.stopped(t, status)
	}
}

// forked takes a parent's report of a new task.
func (s *Session) forked(parent *task, event int) {
	if message, ok := eventMessage(parent.tid); ok {
		s.claim(int(message), parent.process, event)
		if child := s.tasks[int(message)]; child != nil {
			child.affinity = parent.affinity
			if parent.movedTo != nil {
				_ = unix.SchedSetaffinity(child.tid, parent.movedTo) // it may have been killed
			}
		}
		parent.movedTo = nil
	}
}

func (s *Session) claim(tid int, parent *Process, event int) {
	if _, waiting := s.unclaimed[tid]; s.tasks[tid] != nil || !waiting && !awaited(tid) {
		return // it was adopted, or killed before it ran
	}
	s.add(tid, parent, event)
}

// awaited tells whether this process has yet to hear of a task's end. Only the kernel
// can say: a note of ids that have ended would outlast their reuse.
func awaited(tid int) bool {
	return strict.Check("waitid", unix.Waitid(unix.P_PID, tid, nil, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT|unix.WALL, nil), unix.ECHILD)
}

// execed gives the process's id to the thread that called exec, now its only one.
func (s *Session) execed(t *task) {
	process := t.process
	if process.threads > 1 {
		if former, ok := eventMessage(t.tid); ok && int(former) != t.tid {
			if caller := s.tasks[int(former)]; caller != nil {
				t.affinity = caller.affinity
			}
			delete(s.tasks, int(former))
			process.threads--
		}
	}
	*t = task{tid: t.tid, process: process, affinity: t.affinity}
	process.spareScratch, process.shared, process.armed = nil, false, false
	regs, _ := getRegisters(t.tid) // a killed task reads as empty
	s.hooks.Execed(process, s.readImage(t.tid, &regs))
}

func (s *Session) exited(tid int, status unix.WaitStatus) {
	t := s.tasks[tid]
	if t == nil {
		delete(s.unclaimed, tid)
		return
	}
	delete(s.tasks, tid)
	t.process.threads--
	if t.scratch != 0 {
		t.process.spareScratch = append(t.process.spareScratch, t.scratch)
	}
	if tid == t.process.PID {
		t.process.Status, t.process.CPU = status, time.Duration(s.usage.Utime.Nano()+s.usage.Stime.Nano())
		s.hooks.Exited(t.process)
	}
	if tid == s.root {
		s.commandEnded(status)
	}
}

// adoptOrphans releases unclaimed tasks whose parent was killed in mid-fork and so
// will never report them. Such a task has passed to this process, the subreaper.
func (s *Session) adoptOrphans() {
	for tid := range s.unclaimed {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", tid))
		if err == nil && strings.Contains(string(status), fmt.Sprintf("\nTgid:\t%d\n", tid)) &&
			strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", os.Getpid())) {
			s.add(tid, nil, 0)
		}
	}
}
