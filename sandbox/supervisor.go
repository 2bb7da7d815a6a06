package sandbox

import (
	"encoding/gob"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/vdso"
)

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
	// loaderDetours holds those that a dynamic loader has earned, counted from its start.
	loaderDetours []vdso.Detour
	earned        map[programSite]bool
	// foldersUnsure marks that a folder has been renamed, or processes share a working folder.
	foldersUnsure bool
	// chrooted marks that some process has changed its root.
	chrooted bool
	// selfLinked marks that the command has made a link that leads through /proc/self.
	selfLinked bool
	// origins remembers where files that are older than the run lie.
	origins map[fileID]origin
	// givenAway holds the user and group from each chown that was only noted.
	givenAway map[fileID][2]uint32
	// started counts the runs of each program, and of each command line, in a rehearsal.
	started map[string]int
	// stdio identifies the files on the supervisor's own descriptors.
	stdio []fileID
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
	limited := hasQuota() // which the view may hide
	s.record, s.sockets = newRecorder(s.Policy.Record), newSockets()
	s.origins, s.givenAway = map[fileID]origin{}, map[fileID][2]uint32{}
	s.earned, s.started = map[programSite]bool{}, map[string]int{}
	// The view comes before the rules, which depend on whether it could use mounts.
	var err error
	if s.view, err = newView(&s.request, s.fakeFiles); err != nil {
		return err
	}
	session, err := intercept.New(s.rules(), s.markedCalls(), s.hooks())
	if err != nil {
		return err
	}
	if len(s.Policy.Cores) > 0 {
		s.takeTurns(session)
	} else if !limited && s.cpus.host.Count() > 1 {
		session.Poll(s.cpus.host.Count())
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
	s.clock.frozen = s.Policy.Rehearsal.Frozen && !s.Policy.TimeStart.IsZero()
	s.record.trace.Start = s.clock.start
	if s.watchesExecs() && !s.clock.frozen {
		s.patch, _ = vdso.New(s.clock.shift, s.cpus.beyond, s.view.system) // without it the vDSO is hidden
	}
	status, err := session.Run(s.confine, s.start)
	if err != nil {
		return err
	}
	trace := &s.record.trace
	trace.End, trace.ClockShift = time.Now(), s.clock.shift
	if trace.ExitCode = exitCode(status); status.Signaled() {
		trace.Signal = status.Signal()
	}
	rep.Trace, rep.Envs, rep.Killed = trace, s.record.envs, killed.Load()
	return nil
}

// rules lists what is intercepted. What changes a path comes first, so that the other
// handlers of a call see the path that the kernel is going to get.
func (s *supervisor) rules() []intercept.Rule {
	return slices.Concat(
		s.rehearsalRules(), s.redirectRules(), s.writeRules(), s.readRules(), s.execRules(), s.statRules(), s.socketRules(), s.refusalRules(),
		s.unameRules(), s.clockRules(), s.deadlineRules(), s.listingRules(), s.cpuRules(), s.idRules(), s.peerRules(), s.ownerRules(),
		s.rootRules(), s.workingFolderRules(), s.detourRules(),
	)
}

func (s *supervisor) hooks() intercept.Hooks {
	hooks := intercept.Hooks{
		Born: s.born, Exited: s.exited,
		Listening: func() { strict.Check("capset", s.obeyModes()) }, // it stats for the command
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
