package supervisor

import (
	"math/rand/v2"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/detour"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/jobs"
	"github.com/sandrepro/sandrepro/sandbox/internal/record"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// process is what the supervisor keeps about a living process.
type process struct {
	// program and its name are known where execs are recorded.
	program, name string
	// vdso is the address of its vDSO, or 0 if that is of no use.
	vdso    uint64
	detours detour.Process
	mounts  mountsSeen
	// changedIDs marks a process that has really become another user, or may have a user namespace of its own.
	changedIDs bool
	// changedGroups marks one that has really taken other supplementary groups.
	changedGroups bool
	// chance is its source of randomness in a seeded run. A fork shares it.
	chance *rand.ChaCha8
	// standsFor is the command line in place of which it is executing a stand-in.
	standsFor string
	// meant is what it asked for, while it is executing a replacement.
	meant *invoked
	job   *jobs.Job
	record.Entry
}

func stateOf(p *intercept.Process) *process { return p.State.(*process) }

func (s *supervisor) born(child, parent *intercept.Process) {
	p := &process{changedIDs: s.Policy.Nesting}
	child.State = p
	var from *record.Entry
	var forker *jobs.Job
	if parent != nil {
		old := stateOf(parent)
		p.name, p.vdso, p.detours, from = old.name, old.vdso, old.detours, &old.Entry
		p.changedIDs, p.changedGroups, p.chance = old.changedIDs, old.changedGroups, old.chance
		forker, p.mounts, p.program = old.job, old.mounts, old.program
	} else if s.userNamespace == "" {
		s.userNamespace = userNamespace(child.PID)
	}
	p.job = s.jobs.Born(child, forker)
	s.record.Born(&p.Entry, from, child.PID)
}

func (s *supervisor) exited(p *intercept.Process) {
	s.jobs.Ended(stateOf(p).job)
	s.record.Ended(&stateOf(p).Entry, exitCode(p.Status), p.CPU)
}

// exitCode is a status as a shell gives it.
func exitCode(status unix.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

const pipePrefix = "pipe:["

func (s *supervisor) isRecorded(host string) bool {
	return s.view.IsTraced(host) || strings.HasPrefix(host, pipePrefix)
}

// fileIndex is a host path's place in Trace.Files, or -1 if it is not recorded.
func (s *supervisor) fileIndex(host string) int32 {
	if !s.isRecorded(host) {
		return -1
	}
	return s.record.File(s.view.Seen(strings.TrimSuffix(host, " (deleted)")))
}

func (s *supervisor) recordAccess(c *intercept.Call, kind spec.AccessKind, path string) {
	s.recordAs(c, spec.Access{Kind: kind}, path, "")
}

// recordWrite takes a call that is about to write a file, and whether it discards the content.
func (s *supervisor) recordWrite(c *intercept.Call, kind spec.AccessKind, path, from string, discards bool) {
	if s.record.Detail > spec.RecordNothing && s.isRecorded(path) {
		made := !strings.HasPrefix(path, pipePrefix) && strict.Lstat(s.view.Host(path), new(unix.Stat_t)) != nil
		s.recordAs(c, spec.Access{Kind: kind, Made: made, Anew: made || discards}, path, from)
	}
}

func (s *supervisor) recordAs(c *intercept.Call, access spec.Access, path, from string) {
	if s.record.Detail > spec.RecordNothing {
		access.File, access.From = s.fileIndex(path), s.fileIndex(from)
		s.record.Access(&stateOf(c.Process).Entry, access)
	}
}

func (s *supervisor) deny(c *intercept.Call, kind spec.DenialKind, target string) {
	name := stateOf(c.Process).name
	if name == "" {
		name = shortName(c.Process.PID)
	}
	s.record.Deny(spec.Denial{Kind: kind, Target: target, Program: name})
}

// shortName is the kernel's name for a process.
func shortName(pid int) string {
	name, _ := os.ReadFile(abi.ProcPath(pid, "comm")) // it may have been killed
	return strings.TrimSuffix(string(name), "\n")
}
