// Package supervisor is the process that watches one run. It joins the view, the faked facts
// and the record to the command's system calls: [supervisor.rules] lists them all.
package supervisor

import (
	"cmp"
	"encoding/gob"
	"maps"
	"net/netip"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sandrepro/sandrepro/sandbox/internal/disk"
	"github.com/sandrepro/sandrepro/sandbox/internal/resources"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/clock"
	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/cpu"
	"github.com/sandrepro/sandrepro/sandbox/internal/detour"
	"github.com/sandrepro/sandrepro/sandbox/internal/host"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/jobs"
	"github.com/sandrepro/sandrepro/sandbox/internal/launch"
	"github.com/sandrepro/sandrepro/sandbox/internal/listing"
	"github.com/sandrepro/sandrepro/sandbox/internal/record"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/vdso"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
	"github.com/sandrepro/sandrepro/sandbox/internal/wire"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// supervisor is the state of one run, inside the process that watches it.
type supervisor struct {
	wire.Request
	view    *view.View
	clock   clock.Clock
	cpus    *cpu.Count
	model   *cpu.Model
	disk    *disk.Disk
	ids     ids
	sockets sockets
	jobs    *jobs.Queue
	record  record.Recorder
	// patch is nil where the vDSO cannot be changed.
	patch   *vdso.Patch
	detours detour.Set
	// chrooted marks that some process has changed its root, or may have by mounts.
	chrooted bool
	// remounts counts the calls that have changed some process's mounts.
	remounts int
	// userNamespace is the one that the command starts in.
	userNamespace string
	// selfLinked marks that the command has made a link that leads through /proc/self.
	selfLinked bool
	// origins remembers where files that are older than the run lie.
	origins map[abi.FileID]origin
	// givenAway holds the user and group from each chown that was only noted.
	givenAway map[abi.FileID][2]uint32
	// started counts the runs of each program, and of each command line, in a rehearsal.
	started map[string]int
	// stdio identifies the files on the supervisor's own descriptors.
	stdio []abi.FileID
}

func (s *supervisor) run(messages *gob.Decoder, rep *wire.Reply) error {
	if err := s.Namespaces.Enter(); err != nil {
		return err
	}
	if len(s.Args) == 0 { // a probe
		rep.HasInterface = s.Namespaces.Network && confine.AddInterface([6]byte{2}, netip.AddrFrom4([4]byte{192, 0, 2, 1})) == nil
		return new(confine.Mounts).AttachTmpfs("/dev", "755")
	}
	if id := s.Policy.Identity; id.HasAddresses() && s.AddsInterface {
		if err := confine.AddInterface(id.MAC, id.IP); err != nil {
			return err
		}
	}
	s.shield()
	s.stdio, s.chrooted = stdioIDs(), s.Policy.Nesting
	s.cpus, s.model, s.ids = cpu.NewCount(s.Policy), cpu.NewModel(s.Policy.CPUModel), newIDs(s.Policy.User)
	s.record, s.sockets = record.New(s.Policy.Record), newSockets()
	s.origins, s.givenAway = map[abi.FileID]origin{}, map[abi.FileID][2]uint32{}
	s.jobs = jobs.NewQueue(s.Policy.Jobs)
	s.started = map[string]int{}
	// The view comes before the rules, which depend on whether it could use mounts.
	var err error
	if s.view, err = view.New(&s.Request, s.fakeFiles); err != nil {
		return err
	}
	s.disk = disk.New(s.Policy.FileSystem, s.view.Writable)
	command := launch.Command{Request: &s.Request, View: s.view}
	s.Policy.NoDetours = s.Policy.NoDetours || !detour.Possible
	rules, marked := s.rules(), intercept.Marked{}
	if !s.Policy.NoDetours {
		rules, marked = append(rules, detour.Rules(s.barDetours)...), detour.Marked()
	}
	session, err := intercept.New(rules, marked, s.hooks(command))
	if err != nil {
		return err
	}
	if len(s.Policy.Cores) > 0 {
		s.cpus.TakeTurns(session, s.Policy.Cores)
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
	s.clock = clock.New(s.Policy.TimeStart)
	s.clock.Frozen = s.Policy.Rehearsal.Frozen && !s.Policy.TimeStart.IsZero()
	s.record.Trace.Start = s.clock.Start
	if !s.clock.Frozen {
		s.patch, _ = vdso.New(s.clock.Shift, s.cpus.Beyond) // without it the vDSO is hidden
	}
	if !s.Policy.NoDetours && s.patch != nil {
		s.detours = detour.New(s.patch, detour.Run{
			View: s.view, RecordsReads: s.Policy.Record >= spec.RecordReads, AmendsStats: s.amendsStats(), ClockAhead: s.clock.Shift > 0,
		})
	}
	status, err := session.Run(command.Confine, command.Start)
	if err != nil {
		return err
	}
	trace := &s.record.Trace
	trace.End, trace.ClockShift, trace.Contested = time.Now(), s.clock.Shift, s.jobs.Contested()
	if trace.ExitCode = exitCode(status); status.Signaled() {
		trace.Signal = status.Signal()
	}
	rep.Trace, rep.Envs, rep.Killed = trace, s.record.Envs, killed.Load()
	return nil
}

// rules lists what is intercepted. What holds a call back comes first, and then what changes
// a path, so that the other handlers of a call see the path that the kernel is going to get.
func (s *supervisor) rules() []intercept.Rule {
	rules := slices.Concat(
		s.jobRules(), s.rehearsalRules(), s.redirectRules(), s.observingRules(), s.writeRules(), s.readRules(), s.execRules(), s.statRules(),
		s.socketRules(), s.refusalRules(), s.idRules(), s.peerRules(), s.ownerRules(), s.rootRules(), s.nestingRules(),
		host.Rules(s.Policy), s.cpus.Rules(),
	)
	if !s.Policy.TimeStart.IsZero() {
		rules = append(rules, s.clock.Rules(s.inVDSO)...)
	}
	if s.Policy.DirOrder != spec.HostOrder || s.disk.BlockSize != 0 {
		rules = append(rules, listing.Rules(s.Policy.DirOrder, s.listed)...)
	}
	if s.model != nil && s.TrapsCPUID {
		rules = append(rules, s.model.Trap().Rules...)
	}
	if s.Policy.Identity.HasAddresses() && !s.Namespaces.Network {
		rules = append(rules, host.AddressRules(s.Policy.Identity)...)
	}
	if s.Policy.Resources != nil {
		rules = append(rules, resources.Rules(s.Policy.Resources)...)
	}
	if s.disk.Type != 0 || s.disk.Size != 0 {
		rules = append(rules, s.disk.Rules(s.reachable)...)
	}
	return rules
}

func (s *supervisor) hooks(command launch.Command) intercept.Hooks {
	hooks := intercept.Hooks{
		Born: s.born, Execed: s.execed, Exited: s.exited,
		Listening: func() { strict.Check("capset", command.ObeyModes()) }, // it stats for the command
	}
	if s.model != nil && s.TrapsCPUID {
		hooks.Faulted = s.model.Trap().Faulted
	}
	return hooks
}

func (s *supervisor) fakeFiles() view.Files {
	files := view.Files{}
	host.AddFiles(files, s.Policy)
	cpu.AddFiles(files, s.Policy, s.model)
	if s.Policy.Resources != nil {
		resources.AddFiles(files, s.Policy.Resources, cmp.Or(s.Policy.TimeStart, time.Now()))
	}
	if s.Policy.Zone != "" {
		files.Set("/etc/timezone", s.Policy.Zone+"\n") // Debian's, which Java reads
	}
	addUserFiles(files, s.Policy.User)
	if s.Namespaces.Nesting.IsDisguised() { // so that newuidmap gives it as many ids as root would have
		for _, path := range []string{"/etc/subuid", "/etc/subgid"} {
			files.Set(path, s.Policy.User.Name+":100000:65536\n")
		}
	}
	maps.Copy(files, s.Policy.Files)
	return files
}
