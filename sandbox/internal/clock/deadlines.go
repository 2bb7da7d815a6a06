package clock

import (
	"math"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// deadlineCall is a call that can wait until an absolute time on the real-time clock.
type deadlineCall struct {
	names []string
	// arg points to the time, or for a timer to an interval and then the time.
	arg   uint
	timer bool
	when  [][]intercept.Cond
}

func deadlineCalls() []deadlineCall {
	const (
		// From linux/futex.h. The mask leaves out FUTEX_PRIVATE_FLAG.
		mask, realTime                             = 0x17f, 0x100
		lockPI, waitBitset, waitRequeuePI, lockPI2 = 6, 9, 11, 13
	)
	var futexes, sleeps [][]intercept.Cond
	for _, op := range []uint64{lockPI, waitBitset | realTime, waitRequeuePI | realTime, lockPI2 | realTime} {
		futexes = append(futexes, []intercept.Cond{intercept.Masked(1, mask, op), intercept.NonZero(3)})
	}
	for _, id := range []uint64{unix.CLOCK_REALTIME, unix.CLOCK_REALTIME_ALARM, unix.CLOCK_TAI} {
		sleeps = append(sleeps, []intercept.Cond{intercept.Is(0, id), intercept.Has(1, unix.TIMER_ABSTIME)})
	}
	return []deadlineCall{
		{names: []string{"futex", "futex_time64"}, arg: 3, when: futexes},
		{names: []string{"futex_waitv"}, arg: 3, when: [][]intercept.Cond{{intercept.NonZero(3), intercept.Is(4, unix.CLOCK_REALTIME)}}},
		{names: []string{"clock_nanosleep", "clock_nanosleep_time64"}, arg: 2, when: sleeps},
		{
			names: []string{"mq_timedsend", "mq_timedreceive", "mq_timedsend_time64", "mq_timedreceive_time64"},
			arg:   4, when: [][]intercept.Cond{{intercept.NonZero(4)}},
		},
		{
			names: []string{"timerfd_settime", "timerfd_settime64", "timer_settime", "timer_settime64"},
			arg:   2, timer: true, when: [][]intercept.Cond{{intercept.Has(1, unix.TIMER_ABSTIME)}},
		},
	}
}

// deadlineRules move deadlines back to the host's clock, or a wait would last as
// long as the shift.
func (k *Clock) deadlineRules() (rules []intercept.Rule) {
	for _, call := range deadlineCalls() {
		for _, name := range call.names {
			rules = append(rules, intercept.Rule{
				Call: name, When: call.when, Stop: true,
				Handle: func(c *intercept.Call) { k.shiftDeadline(c, call) },
			})
		}
	}
	return rules
}

func (k *Clock) shiftDeadline(c *intercept.Call, call deadlineCall) {
	size, at := abi.TimeSize(c), 0
	if call.timer {
		at = 2 * size
	}
	buf := make([]byte, at+2*size)
	if !c.Read(c.Args[call.arg], buf) {
		return
	}
	last := uint64(math.MaxInt32)
	if size == 8 {
		last = math.MaxInt64 / uint64(time.Second) // the kernel takes anything later for "never"
	}
	seconds, nanos := abi.At(at, size).Get(buf), abi.At(at+size, c.WordSize()).Get(buf)
	if seconds >= last || nanos >= uint64(time.Second) || seconds == 0 && nanos == 0 {
		return // never, invalid, or a timer being disarmed
	}
	deadline := time.Unix(int64(seconds), int64(nanos))
	// A timer's clock was named when it was made. The two are decades apart.
	if call.timer && deadline.Sub(Read(unix.CLOCK_BOOTTIME)).Abs() < deadline.Sub(k.Shown(time.Now())).Abs() {
		return
	}
	deadline = deadline.Add(-k.ahead())
	copy(buf[at:], pair(size, min(max(deadline.Unix(), 1), int64(last)), deadline.Nanosecond()))
	c.SetData(int(call.arg), buf)
}
