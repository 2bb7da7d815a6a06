package cpu

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func FuzzHostFiles(f *testing.F) {
	f.Add("processor\t: 0\nsiblings\t: 2\n\nprocessor\t: 1\n")
	f.Add("cpu  1 2\ncpu0 1 2\nbtime 5\n")
	f.Fuzz(func(t *testing.T, host string) {
		if got := cpuInfo(host, 3); !strings.HasSuffix(got, "\n\n") {
			t.Errorf("cpuinfo ends badly: %q", got)
		}
		if got := "\n" + procStat(host, 3, time.Time{}); strings.Contains(got, "\ncpu3 ") {
			t.Errorf("a fourth CPU is left: %q", got)
		}
	})
}

func TestRunsOnDifferentCoresNeverMeet(t *testing.T) {
	var host unix.CPUSet
	for _, cpu := range []int{1, 4, 70} {
		host.Set(cpu)
	}
	visited := map[unix.CPUSet]bool{}
	for step := range 12 {
		now := time.Unix(1e9, 0).Add(time.Duration(step) * turn / 3)
		one, others := coresAt(now, host, []int{0}), coresAt(now, host, []int{1, 2})
		visited[one] = true
		for i := range host {
			if one[i]&others[i] != 0 || one[i]|others[i] != host[i] {
				t.Errorf("step %d: %x and %x", step, one[i], others[i])
			}
		}
	}
	if len(visited) != host.Count() {
		t.Errorf("a run had %d cores in turn", len(visited))
	}
}
