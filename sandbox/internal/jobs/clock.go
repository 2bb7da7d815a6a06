package jobs

import (
	"time"

	"golang.org/x/sys/unix"
)

// clock measures patience. It runs slow while the job that is waited for gets no CPU,
// so that a loaded machine gives the same order as an idle one.
type clock struct {
	now  time.Duration
	read time.Time
}

// advance adds the time since the last look, in which busy, if any, was waited for.
func (k *clock) advance(busy *Job) {
	const slowest = 10
	passed := time.Since(k.read)
	k.read = k.read.Add(passed)
	var used unix.Timespec
	if busy != nil && busy.wasRunning {
		// The id is that of clock_getcpuclockid(3). A process that has just ended has none.
		if unix.ClockGettime(int32(^busy.process.PID<<3|2), &used) != nil {
			used = unix.NsecToTimespec(int64(busy.used))
		}
		passed = min(passed, max(passed/slowest, time.Duration(used.Nano())-busy.used))
		busy.used = time.Duration(used.Nano())
	}
	k.now += passed
}
