package intercept

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// Hooks are told of each process's life. Like handlers, they never run at once.
type Hooks struct {
	// Born gets a nil parent for the command itself.
	Born   func(child, parent *Process)
	Execed func(*Process, *Image)
	Exited func(*Process)
	// Faulted is a [Trap]'s, if there is one.
	Faulted func(tid int) bool
	// Listening runs first on the thread that handles notifications.
	Listening func()
}

// Trap answers an instruction in the processor's place.
type Trap struct {
	// Rules have the instruction fault.
	Rules []Rule
	// Faulted tells whether a task's SIGSEGV came from it, and then has done its work.
	Faulted func(tid int) bool
}

// Session is one command and all that descends from it.
type Session struct {
	hooks   Hooks
	routes  map[string]*route
	program []unix.SockFilter

	listener  int
	attached  bool
	toAttach  chan int
	attachErr chan unix.Errno
	// resumptions belong to the tracer's thread.
	resumptions []resumption

	// serving marks that the listener has a call in hand.
	serving atomic.Bool

	mu      sync.Mutex
	numbers map[callNumber]known
	pathBuf [unix.PathMax]byte
	family
	root   int
	status unix.WaitStatus
	killed bool
	// early holds the signals that came before the command had a process.
	early []unix.Signal
}

// grace is how long what the command leaves running may take to finish by itself,
// such as the tee behind a redirection, and then how long it has after SIGTERM, in
// which fakeroot's daemon removes its message queues.
const grace = 100 * time.Millisecond

// New compiles the rules.
func New(rules []Rule, marked Marked, hooks Hooks) (*Session, error) {
	// Tracing begins at the first chdir, so that must be notified.
	routes := routesOf(append(rules, Rule{Call: "chdir", Handle: func(*Call) {}}))
	program, err := compile(routes, marked)
	return &Session{
		hooks: hooks, routes: routes, program: program,
		toAttach: make(chan int), attachErr: make(chan unix.Errno),
		numbers: map[callNumber]known{}, family: newFamily(),
	}, err
}

// Run starts the command and returns its status once no process of it is left.
//
// confine and then start are called on a thread that is thrown away afterwards.
// Filters, Landlock rules and the personality belong to a thread and pass to its
// children, so the command inherits them with no helper program in between. start
// forks, changes the working folder and executes, and its error is returned as it is.
func (s *Session) Run(confine, start func() error) (unix.WaitStatus, error) {
	runtime.LockOSThread() // a tracee belongs to one thread
	if err := errors.Join(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), allowRawWaits(), dropChildSignals()); err != nil {
		return 0, err
	}
	launched := make(chan error, 1)
	go func() { launched <- s.launch(confine, start) }()
	select {
	case err := <-launched:
		return 0, err
	case pid := <-s.toAttach:
		errno := s.attach(pid)
		s.attachErr <- errno
		if errno != 0 {
			<-launched
			return 0, fmt.Errorf("cannot trace the command: allow ptrace (kernel.yama.ptrace_scope at most 1) "+
				"and run outside any debugger (%w)", errno)
		}
	}
	s.trace()
	return s.status, <-launched
}

func (s *Session) launch(confine, start func() error) error {
	runtime.LockOSThread()
	// A collection would wait for this thread, which sits in vfork until the
	// listener, stopped by that same collection, lets the exec through.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	err := confine()
	if err != nil {
		return err
	}
	if s.listener, err = load(s.program); err != nil {
		return err
	}
	go s.listen()
	return start()
}

// Signal sends a signal to the command itself.
func (s *Session) Signal(signal unix.Signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tasks[s.root] != nil {
		kill(s.root, signal)
	} else {
		s.early = append(s.early, signal)
	}
}

// MoveTo confines every task to these cores.
func (s *Session) MoveTo(cores unix.CPUSet) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for tid, t := range s.tasks {
		t.movedTo = &cores
		_ = unix.SchedSetaffinity(tid, &cores) // it may be on its way out
	}
}

// Kill ends every process, and each that is yet to be born.
func (s *Session) Kill() { s.signalAll(unix.SIGKILL) }

func (s *Session) signalAll(signal unix.Signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.killed = s.killed || signal == unix.SIGKILL
	for tid, t := range s.tasks {
		if tid == t.process.PID {
			kill(tid, signal)
		}
	}
}

func (s *Session) commandEnded(status unix.WaitStatus) {
	s.status, s.root = status, 0
	time.AfterFunc(grace, func() { s.signalAll(unix.SIGTERM) })
	time.AfterFunc(2*grace, s.Kill)
}
