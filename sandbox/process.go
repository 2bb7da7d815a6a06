package sandbox

import (
	"math/rand/v2"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// process is what the supervisor keeps about a living process.
type process struct {
	// name is its program's, where execs are recorded.
	name string
	// dir is its working folder, if that is known.
	dir string
	// vdso is the address of its vDSO, or 0 if that is of no use.
	vdso    uint64
	detours detours
	// changedIDs marks a process that has really become another user.
	changedIDs bool
	// changedGroups marks one that has really taken other supplementary groups.
	changedGroups bool
	// chance is its source of randomness in a seeded run. A fork shares it.
	chance *rand.ChaCha8
	// standsFor is the command line in place of which it is executing a stand-in.
	standsFor string
	recorded
}

func stateOf(p *intercept.Process) *process { return p.State.(*process) }

func (s *supervisor) born(child, parent *intercept.Process) {
	p := &process{}
	child.State = p
	var from *recorded
	if parent != nil {
		old := stateOf(parent)
		p.name, p.dir, p.vdso, p.detours, from = old.name, old.dir, old.vdso, old.detours, &old.recorded
		p.changedIDs, p.changedGroups, p.chance = old.changedIDs, old.changedGroups, old.chance
	}
	s.record.born(&p.recorded, from, child.PID)
}

func (s *supervisor) exited(p *intercept.Process) {
	s.record.ended(&stateOf(p).recorded, exitCode(p.Status))
}

// exitCode is a status as a shell gives it.
func exitCode(status unix.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// cloneRules hand over the births whose flags, under mask, equal value.
func cloneRules(mask, value uint64, handle func(*intercept.Call)) []intercept.Rule {
	return []intercept.Rule{
		{Call: "clone", Handle: handle, When: [][]intercept.Cond{{intercept.Masked(0, mask, value)}}},
		{Call: "clone3", Handle: func(c *intercept.Call) {
			var args [8]byte // struct clone_args begins with the flags
			if c.Read(c.Args[0], args[:]) && c.Word(args[:])&mask == value {
				handle(c)
			}
		}},
	}
}
