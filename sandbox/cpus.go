package sandbox

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// cpus is the CPUs that the command sees, and those that it may run on.
type cpus struct {
	// all is what it sees, and count the number past the last of them.
	all   unix.CPUSet
	count int
	host  unix.CPUSet
	// untrue marks that it does not run on just those that it sees.
	untrue bool
	// beyond marks that the command may run on a CPU that it does not see.
	beyond bool
}

func firstCPUs(count int) (set unix.CPUSet) {
	for cpu := range count {
		set.Set(cpu)
	}
	return set
}

func newCPUs(policy Policy, host unix.CPUSet) cpus {
	c := cpus{all: host, host: host, beyond: host.Count() == 0 && policy.NumCPUs > 0}
	if policy.NumCPUs > 0 {
		c.all = firstCPUs(policy.NumCPUs)
	}
	for cpu := range MaxCPUs {
		if c.all.IsSet(cpu) {
			c.count = cpu + 1
		}
		c.beyond = c.beyond || host.IsSet(cpu) && !c.all.IsSet(cpu)
	}
	c.untrue = host != c.all || len(policy.Cores) > 0 && host.Count() > 0
	return c
}

// hostCPUs is empty on a machine with more than a CPUSet holds, which no count then matches.
func hostCPUs() (set unix.CPUSet) {
	strict.Check("sched_getaffinity", unix.SchedGetaffinity(0, &set), unix.EINVAL)
	return set
}

func maskBytes(set *unix.CPUSet) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(set)), unsafe.Sizeof(*set))
}

func (s *supervisor) cpuRules() []intercept.Rule {
	var rules []intercept.Rule
	if s.cpus.untrue || s.Policy.Record > RecordNothing {
		rules = append(rules, intercept.Rule{Call: "sched_getaffinity", Handle: s.getAffinity})
	}
	if s.cpus.untrue {
		rules = append(rules, intercept.Rule{Call: "sched_setaffinity", Handle: s.setAffinity})
	}
	if s.cpus.beyond {
		rules = append(rules,
			intercept.Rule{Call: "getcpu", Handle: getCPU},
			// glibc's sched_getcpu would read the real number from the rseq area.
			intercept.Rule{Call: "rseq", Errno: unix.ENOSYS})
	}
	return rules
}

// affinityOf is the mask that a task seems to have.
func (s *supervisor) affinityOf(c *intercept.Call, tid int) unix.CPUSet {
	if mask := c.Affinity(tid); mask != nil {
		return *mask
	}
	return s.cpus.all
}

func affinityTarget(c *intercept.Call) int {
	if tid := c.Int(0); tid != 0 {
		return tid
	}
	return c.TID
}

func (s *supervisor) getAffinity(c *intercept.Call) {
	stateOf(c.Process).observed |= SawCPUs
	tid, room := affinityTarget(c), int(uint32(c.Args[1]))
	if !s.cpus.untrue || unix.Kill(tid, 0) == unix.ESRCH {
		return
	}
	if room*8 < s.cpus.count || room%c.WordSize() != 0 {
		c.Fail(unix.EINVAL)
		return
	}
	mask := s.affinityOf(c, tid)
	size := min(room, (s.cpus.count+63)/64*8)
	c.ReturnWith(int64(size), c.Args[2], maskBytes(&mask)[:size])
}

// setAffinity remembers the mask and leaves the real one alone.
func (s *supervisor) setAffinity(c *intercept.Call) {
	var mask unix.CPUSet
	if bytes := maskBytes(&mask); !c.Read(c.Args[2], bytes[:min(len(bytes), int(uint32(c.Args[1])))]) {
		c.Fail(unix.EFAULT)
		return
	}
	for i := range mask {
		mask[i] &= s.cpus.all[i]
	}
	if mask.Count() == 0 {
		c.Fail(unix.EINVAL)
		return
	}
	c.NoteAffinity(affinityTarget(c), mask)
	c.Return(0)
}

func getCPU(c *intercept.Call) {
	for _, addr := range c.Args[:2] {
		if addr != 0 {
			c.Write(addr, make([]byte, 4))
		}
	}
	c.Return(0)
}
