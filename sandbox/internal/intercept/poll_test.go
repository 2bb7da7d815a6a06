package intercept

import (
	"fmt"
	"math"
	"testing"

	"golang.org/x/sys/unix"
)

func TestPollingPaysOnlyWhereACoreIsSpare(t *testing.T) {
	for cores, want := range map[int]bool{0: false, math.MaxInt: true} {
		var s Session
		if s.Poll(cores); s.poller.pays() != want {
			t.Errorf("with %d cores, want %v", cores, want)
		}
	}
}

func TestOnlyAStopIsFollowedByPolling(t *testing.T) {
	var s Session
	s.Poll(math.MaxInt)
	for range 3 {
		s.poller.wait(new(unix.WaitStatus)) // which fails, as for an interruption
	}
	if s.poller.credit > 1 {
		t.Errorf("polled %d times", s.poller.credit)
	}
}

func FuzzRunningTasks(f *testing.F) {
	f.Add("0.98 1.68 2.18", uint16(2), "131 22570\n")
	f.Add("/", uint16(0), "")
	f.Fuzz(func(t *testing.T, loads string, running uint16, rest string) {
		runningTasks([]byte(loads + rest))
		if got, ok := runningTasks(fmt.Appendf(nil, "%x %d/%s", loads, running, rest)); !ok || got != int(running) {
			t.Errorf("got %d, %v", got, ok)
		}
	})
}
