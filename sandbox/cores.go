package sandbox

import (
	"bytes"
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
func (s *supervisor) keepToCores() unix.CPUSet {
	cores := coresAt(time.Now(), s.cpus.host, s.Policy.Cores)
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		tid, _ := strconv.Atoi(thread.Name())
		_ = unix.SchedSetaffinity(tid, &cores)
	}
	return cores
}

// takeTurns keeps the run on the policy's cores. The command starts on the supervisor's.
func (s *supervisor) takeTurns(session *intercept.Session) {
	s.keepToCores()
	go func() {
		for {
			time.Sleep(turn - time.Duration(time.Now().UnixNano())%turn)
			session.MoveTo(s.keepToCores())
		}
	}()
}

// hasQuota tells whether a cgroup limits this process's CPU time, so that none is spare.
func hasQuota() bool {
	return slices.ContainsFunc(cgroupFolders(), func(dir string) bool {
		// Each version of cgroups has one of the two. No limit is "max" or "-1".
		return slices.ContainsFunc([]string{"/cpu.max", "/cpu.cfs_quota_us"}, func(name string) bool {
			limit, _ := os.ReadFile(dir + name)
			return bytes.IndexAny(limit, "0123456789") == 0
		})
	})
}
