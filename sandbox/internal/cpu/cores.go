package cpu

import (
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// turn is how long a run stays on the same [Policy.Cores]. A virtual machine's cores
// differ in speed for seconds on end, and of two builds the slower counts.
const turn = 400 * time.Millisecond

// coresAt picks these of the host's CPUs, each moved on by one for every turn so far.
func coresAt(now time.Time, host unix.CPUSet, cores []int) (set unix.CPUSet) {
	count := int64(host.Count())
	for cpu, index := 0, int64(0); index < count; cpu++ {
		if !host.IsSet(cpu) {
			continue
		}
		if slices.Contains(cores, int((index+now.UnixNano()/int64(turn))%count)) {
			set.Set(cpu)
		}
		index++
	}
	return set
}

// keepToCores moves the supervisor's threads to the cores of this turn. One that is
// missed only makes the run slower.
func (n *Count) keepToCores(wanted []int) unix.CPUSet {
	cores := coresAt(time.Now(), n.host, wanted)
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		tid, _ := strconv.Atoi(thread.Name())
		_ = unix.SchedSetaffinity(tid, &cores)
	}
	return cores
}

// TakeTurns keeps the run on these cores. The command starts on the supervisor's.
func (n *Count) TakeTurns(session *intercept.Session, cores []int) {
	n.keepToCores(cores)
	go func() {
		for {
			time.Sleep(turn - time.Duration(time.Now().UnixNano())%turn)
			session.MoveTo(n.keepToCores(cores))
		}
	}()
}
