// Package cpu shows a command other processors, and keeps it on chosen cores.
package cpu

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// Count is the CPUs that the command sees, and those that it may run on.
type Count struct {
	// all is what it sees, and count the number past the last of them.
	all   unix.CPUSet
	count int
	host  unix.CPUSet
	// Untrue marks that it does not run on just those that it sees.
	Untrue bool
	// Beyond marks that the command may run on a CPU that it does not see.
	Beyond bool
}

func firstCPUs(count int) (set unix.CPUSet) {
	for cpu := range count {
		set.Set(cpu)
	}
	return set
}

// NewCount sets the policy's count beside the caller's CPUs.
func NewCount(policy spec.Policy) *Count {
	var host unix.CPUSet // which stays empty on a machine with more than it holds, and then matches no count
	strict.Check("sched_getaffinity", unix.SchedGetaffinity(0, &host), unix.EINVAL)
	c := &Count{all: host, host: host, Beyond: host.Count() == 0 && policy.NumCPUs > 0}
	if policy.NumCPUs > 0 {
		c.all = firstCPUs(policy.NumCPUs)
	}
	for cpu := range spec.MaxCPUs {
		if c.all.IsSet(cpu) {
			c.count = cpu + 1
		}
		c.Beyond = c.Beyond || host.IsSet(cpu) && !c.all.IsSet(cpu)
	}
	c.Untrue = host != c.all || len(policy.Cores) > 0 && host.Count() > 0
	return c
}

func maskBytes(set *unix.CPUSet) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(set)), unsafe.Sizeof(*set))
}

// Rules answer the calls that tell of CPUs.
func (n *Count) Rules() (rules []intercept.Rule) {
	if n.Untrue {
		rules = append(rules, intercept.Rule{Call: "sched_getaffinity", Handle: n.getAffinity}, intercept.Rule{Call: "sched_setaffinity", Handle: n.setAffinity})
	}
	if n.Beyond {
		rules = append(rules,
			intercept.Rule{Call: "getcpu", Handle: getCPU},
			// glibc's sched_getcpu would read the real number from the rseq area.
			intercept.Rule{Call: "rseq", Errno: unix.ENOSYS})
	}
	return rules
}

// affinityOf is the mask that a task seems to have.
func (n *Count) affinityOf(c *intercept.Call, tid int) unix.CPUSet {
	if mask := c.Affinity(tid); mask != nil {
		return *mask
	}
	return n.all
}

// Status gives the lines of a task's /proc/PID/status that are not the host's, by key.
func (n *Count) Status(c *intercept.Call, tid int) map[string]string {
	if !n.Untrue {
		return map[string]string{}
	}
	mask := n.affinityOf(c, tid)
	return map[string]string{"Cpus_allowed": cpuMask(&mask, n.count), "Cpus_allowed_list": cpuList(&mask)}
}

func affinityTarget(c *intercept.Call) int {
	if tid := c.Int(0); tid != 0 {
		return tid
	}
	return c.TID
}

func (n *Count) getAffinity(c *intercept.Call) {
	tid, room := affinityTarget(c), int(uint32(c.Args[1]))
	if unix.Kill(tid, 0) == unix.ESRCH {
		return
	}
	if room*8 < n.count || room%c.WordSize() != 0 {
		c.Fail(unix.EINVAL)
		return
	}
	mask := n.affinityOf(c, tid)
	size := min(room, (n.count+63)/64*8)
	c.ReturnWith(int64(size), c.Args[2], maskBytes(&mask)[:size])
}

// setAffinity remembers the mask and leaves the real one alone.
func (n *Count) setAffinity(c *intercept.Call) {
	var mask unix.CPUSet
	if bytes := maskBytes(&mask); !c.Read(c.Args[2], bytes[:min(len(bytes), int(uint32(c.Args[1])))]) {
		c.Fail(unix.EFAULT)
		return
	}
	for i := range mask {
		mask[i] &= n.all[i]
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
