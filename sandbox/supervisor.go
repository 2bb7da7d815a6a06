package sandbox

import (
	"bufio"
	"encoding/gob"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/vdso"
)

func init() { //nolint:gochecknoinits // so that no main needs a special call
	gob.Register(syscall.Errno(0)) // StartError.Err
	if len(os.Args) == 2 && os.Args[0] == supervisorName {
		if fd, err := strconv.Atoi(os.Args[1]); err == nil {
			os.Exit(serve(fd))
		}
	}
}

// supervisor is the state of one run, inside the process that watches it.
type supervisor struct {
	request
	view     *view
	clock    clock
	cpus     cpus
	ids      ids
	listings listings
	sockets  sockets
	record   recorder
	// patch is nil where execs are not watched, or the vDSO cannot be changed.
	patch *vdso.Patch
	// chrooted marks that some process has changed its root.
	chrooted bool
	// selfLinked marks that the command has made a link that leads through /proc/self.
	selfLinked bool
	// origins remembers where files that are older than the run lie.
	origins map[fileID]origin
	// givenAway holds the user and group from each chown that was only noted.
	givenAway map[fileID][2]uint32
	// stdio identifies the files on the supervisor's own descriptors.
	stdio []fileID
}

// process is what the supervisor keeps about a living process.
type process struct {
	// name is its program's, where execs are recorded.
	name string
	// next is what the latest exec asked for.
	nextProgram string
	nextArgc    int
	vdso        uint64
	detours     detours
	// affinity holds the masks that its threads have set, by thread id.
	affinity map[int]unix.CPUSet
	// changedIDs marks a process that has really become another user.
	changedIDs bool
	recorded
}

func stateOf(p *intercept.Process) *process { return p.State.(*process) }

// serve is a supervisor's main function.
func serve(fd int) int {
	unix.CloseOnExec(fd)
	link := os.NewFile(uintptr(fd), "caller")
	decoder := gob.NewDecoder(bufio.NewReader(link))
	s := &supervisor{}
	if decoder.Decode(&s.request) != nil {
		return 1
	}
	var rep reply
	if err := s.run(decoder, &rep); err != nil && !errors.As(err, &rep.Start) {
		rep.Failure = err.Error()
	}
	if s.Private != "" {
		_ = tree.Remove(s.Private) // the caller tries again
	}
	if gob.NewEncoder(link).Encode(&rep) != nil {
		return 1
	}
	return 0
}

func (s *supervisor) run(messages *gob.Decoder, rep *reply) error {
	if err := s.Namespaces.Enter(); err != nil {
		return err
	}
	if len(s.Args) == 0 { // a probe
		return new(confine.Mounts).AttachTmpfs("/dev", "755")
	}
	s.shield()
	s.stdio = stdioIDs()
	s.cpus, s.ids = newCPUs(s.Policy, hostCPUs()), newIDs(s.Policy.User)
	s.keepToCores()
	s.record = newRecorder(s.Policy.Record)
	// The view comes before the rules, which depend on whether it could use mounts.
	var err error
	if s.view, err = newView(&s.request, s.fakeFiles); err != nil {
		return err
	}
	session, err := intercept.New(s.rules(), s.detourPass(), s.hooks())
	if err != nil {
		return err
	}
	var killed atomic.Bool
	go func() {
		for signal := syscall.Signal(0); messages.Decode(&signal) == nil; {
			session.Signal(signal)
		}
		killed.Store(true)
		session.Kill()
	}()
	// The clock starts as late as it can, so that the command begins at TimeStart.
	s.clock = newClock(s.Policy.TimeStart)
	if s.watchesExecs() {
		s.patch, _ = vdso.New(s.clock.shift, s.cpus.beyond) // without it the vDSO is hidden
	}
	status, err := session.Run(s.confine, s.start)
	if err != nil {
		return err
	}
	trace := &s.record.trace
	trace.Start, trace.End, trace.ClockShift = s.clock.start, time.Now(), s.clock.shift
	if trace.ExitCode = status.ExitStatus(); status.Signaled() {
		trace.ExitCode, trace.Signal = 128+int(status.Signal()), status.Signal()
	}
	rep.Trace, rep.Killed = trace, killed.Load()
	return nil
}

// rules lists what is intercepted. Redirection comes first, so that the other
// handlers of a call see the path that the kernel is going to get.
func (s *supervisor) rules() []intercept.Rule {
	return slices.Concat(
		s.redirectRules(), s.writeRules(), s.readRules(), s.execRules(), s.statRules(), s.socketRules(), s.refusalRules(),
		s.unameRules(), s.clockRules(), s.deadlineRules(), s.listingRules(), s.cpuRules(), s.idRules(), s.ownerRules(),
		s.detourRules(),
	)
}

func (s *supervisor) hooks() intercept.Hooks {
	hooks := intercept.Hooks{
		Born: s.born, Exited: s.exited,
		Listening: func() { _ = s.obeyModes() }, // it stats for the command, whose own failure to do so is reported
	}
	if s.watchesExecs() {
		hooks.Execed = s.execed
	}
	return hooks
}

func (s *supervisor) fakeFiles() fileSet {
	files := fileSet{}
	files.addUname(s.Policy)
	files.addCPUs(s.Policy)
	files.addUser(s.Policy.User)
	return files
}

// shield separates the supervisor from its caller's surroundings.
func (s *supervisor) shield() {
	if !s.Terminal {
		_ = unix.CloseRange(3, ^uint(0), unix.CLOSE_RANGE_CLOEXEC) // they only leak, at worst
	}
	// Signals for the process group, from the terminal or from "kill 0", reach the
	// command by themselves. A handler, unlike ignoring them, does not pass on to it.
	discard := make(chan os.Signal, 1)
	for _, sig := range []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGHUP, unix.SIGTERM, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU} {
		if !signal.Ignored(sig) {
			signal.Notify(discard, sig)
		}
	}
}

// confine sets up the thread that the command is forked from.
func (s *supervisor) confine() error {
	s.keepToCores()
	if s.Umask >= 0 {
		unix.Umask(s.Umask)
	}
	if s.Policy.NoASLR {
		if _, err := disableASLR(); err != nil {
			return err
		}
	}
	if abi := confine.LandlockABI(); abi > 0 {
		paths := slices.Concat(s.view.writable, s.view.temporary, writableDevices(), writableStdio(), []string{confine.QueueFolder()})
		if err := confine.RestrictWrites(abi, paths); err != nil {
			return err
		}
	}
	return errors.Join(s.obeyModes(), s.Namespaces.DropCapabilities())
}

func (s *supervisor) born(child, parent *intercept.Process) {
	p := &process{}
	child.State = p
	var from *recorded
	if parent != nil {
		old := stateOf(parent)
		p.name, p.vdso, p.detours, p.changedIDs, from = old.name, old.vdso, old.detours, old.changedIDs, &old.recorded
		if mask, set := old.affinity[parent.PID]; set {
			p.affinity = map[int]unix.CPUSet{child.PID: mask}
		}
	}
	s.record.born(&p.recorded, from, child.PID)
}

func (s *supervisor) exited(p *intercept.Process) { s.record.ended(&stateOf(p).recorded) }
