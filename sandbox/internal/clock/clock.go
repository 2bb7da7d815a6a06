// Package clock shows a command another time, in the calls that read it, in deadlines and on files.
package clock

import (
	"math"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// Clock is the command's real-time clock: the host's, moved by a constant.
type Clock struct {
	// Start is the host's time as the command starts.
	Start time.Time
	// Since is the earliest time that a file changed in this run can bear. Files get
	// theirs from a coarse clock, which lags.
	Since time.Time
	Shift time.Duration
	// Frozen keeps it at its first reading.
	Frozen bool
}

// Shown turns an instant of this run into the command's time.
func (k *Clock) Shown(instant time.Time) time.Time {
	if k.Frozen {
		instant = k.Since
	}
	return instant.Add(k.Shift)
}

// ahead is how far it is from the host's now.
func (k *Clock) ahead() time.Duration {
	now := time.Now().Round(0)
	return k.Shown(now).Sub(now)
}

// New starts a clock at fakeStart, or leaves it the host's if that is zero.
func New(fakeStart time.Time) Clock {
	k := Clock{Since: Read(unix.CLOCK_REALTIME_COARSE), Start: time.Now().Round(0)}
	if !fakeStart.IsZero() {
		// Counted from the coarse clock, no reading and no file is earlier than fakeStart.
		k.Shift = fakeStart.Sub(k.Since)
	}
	return k
}

// Read is the time on one of the host's clocks.
func Read(id int32) time.Time {
	var now unix.Timespec
	strict.Check("clock_gettime", unix.ClockGettime(id, &now))
	return time.Unix(now.Unix())
}

// isRealTime agrees with the mask in the vDSO's stub.
func isRealTime(id int) bool {
	return id == unix.CLOCK_REALTIME || id == unix.CLOCK_REALTIME_COARSE || id == unix.CLOCK_REALTIME_ALARM || id == unix.CLOCK_TAI
}

// FileTime turns a file's stored time into the one shown. touched tells whether the
// run has changed the file at all.
func (k *Clock) FileTime(stored time.Time, touched bool, now func() time.Time) time.Time {
	if !stored.Before(k.Since) {
		if stored.After(now()) {
			return stored // the command set it, from its own clock
		}
		return k.Shown(stored)
	}
	if k.Shift >= 0 {
		return stored
	}
	// With the clock in the past, a time ahead of it was either set by the command or
	// is the host's. The nearer clock is the likelier.
	limit := now().Add(k.Shift)
	if touched {
		limit = limit.Add(-k.Shift / 2)
	}
	if !stored.After(limit) {
		return stored
	}
	// The host's times are squeezed into the second before the start. They keep their
	// order, so that make still sees an edit, and most finely where they are recent.
	const longest = 1 << 33
	age := math.Log1p(k.Since.Sub(stored).Seconds()) / math.Log1p(longest)
	return k.Since.Add(k.Shift - 1 - time.Duration(age*float64(time.Second)))
}

// Rules serve the programs that go round the vDSO, or have none. inVDSO tells whether a
// patched vDSO makes a call itself, as some clock sources require: its stub then shifts the answer.
func (k *Clock) Rules(inVDSO func(*intercept.Call) bool) []intercept.Rule {
	getTime := func(c *intercept.Call) {
		if !inVDSO(c) {
			k.clockGettime(c)
		}
	}
	var realTime [][]intercept.Cond
	for id := range unix.CLOCK_TAI + 1 {
		if isRealTime(id) {
			realTime = append(realTime, []intercept.Cond{intercept.Is(0, uint64(id))})
		}
	}
	return append(k.deadlineRules(), []intercept.Rule{
		{Call: "clock_gettime", When: realTime, Handle: getTime},
		{Call: "clock_gettime64", When: realTime, Handle: getTime},
		{Call: "gettimeofday", When: [][]intercept.Cond{{intercept.NonZero(0)}}, Handle: k.gettimeofday},
		{Call: "time", Handle: k.time},
	}...)
}

func (k *Clock) clockGettime(c *intercept.Call) {
	var now unix.Timespec
	if strict.Check("clock_gettime", unix.ClockGettime(int32(c.Int(0)), &now), unix.EINVAL) {
		t := k.Shown(time.Unix(now.Unix()))
		c.ReturnWith(0, c.Args[1], pair(abi.TimeSize(c), t.Unix(), t.Nanosecond()))
	}
}

func (k *Clock) gettimeofday(c *intercept.Call) {
	t := k.Shown(time.Now())
	if zone := c.Args[1]; zone != 0 {
		c.Write(zone, make([]byte, 8))
	}
	c.ReturnWith(0, c.Args[0], pair(abi.TimeSize(c), t.Unix(), t.Nanosecond()/1000))
}

func (k *Clock) time(c *intercept.Call) {
	seconds := k.Shown(Read(unix.CLOCK_REALTIME_COARSE)).Unix()
	if c.Args[0] == 0 {
		c.Return(seconds)
	} else {
		c.ReturnWith(seconds, c.Args[0], c.AppendWord(nil, uint64(seconds)))
	}
}

// pair encodes a timespec or a timeval whose halves have this size.
func pair(size int, seconds int64, fraction int) []byte {
	buf := make([]byte, 2*size)
	abi.At(0, size).Put(buf, uint64(seconds))
	abi.At(size, size).Put(buf, uint64(fraction))
	return buf
}
