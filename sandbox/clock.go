package sandbox

import (
	"math"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// clock is the command's real-time clock: the host's, moved by a constant.
type clock struct {
	start time.Time
	// since is the earliest time that a file changed in this run can bear. Files get
	// theirs from a coarse clock, which lags.
	since time.Time
	shift time.Duration
	// frozen keeps it at its first reading.
	frozen bool
}

// shown turns an instant of this run into the command's time.
func (k clock) shown(instant time.Time) time.Time {
	if k.frozen {
		instant = k.since
	}
	return instant.Add(k.shift)
}

// ahead is how far it is from the host's now.
func (k clock) ahead() time.Duration {
	now := time.Now().Round(0)
	return k.shown(now).Sub(now)
}

func newClock(fakeStart time.Time) clock {
	k := clock{since: readClock(unix.CLOCK_REALTIME_COARSE), start: time.Now().Round(0)}
	if !fakeStart.IsZero() {
		// Counted from the coarse clock, no reading and no file is earlier than fakeStart.
		k.shift = fakeStart.Sub(k.since)
	}
	return k
}

func readClock(id int32) time.Time {
	var now unix.Timespec
	strict.Check("clock_gettime", unix.ClockGettime(id, &now))
	return time.Unix(now.Unix())
}

// isRealTime agrees with the mask in the vDSO's stub.
func isRealTime(id int) bool {
	return id == unix.CLOCK_REALTIME || id == unix.CLOCK_REALTIME_COARSE || id == unix.CLOCK_REALTIME_ALARM || id == unix.CLOCK_TAI
}

// fileTime turns a file's stored time into the one shown. touched tells whether the
// run has changed the file at all.
func (k clock) fileTime(stored time.Time, touched bool, now func() time.Time) time.Time {
	if !stored.Before(k.since) {
		if stored.After(now()) {
			return stored // the command set it, from its own clock
		}
		return k.shown(stored)
	}
	if k.shift >= 0 {
		return stored
	}
	// With the clock in the past, a time ahead of it was either set by the command or
	// is the host's. The nearer clock is the likelier.
	limit := now().Add(k.shift)
	if touched {
		limit = limit.Add(-k.shift / 2)
	}
	if !stored.After(limit) {
		return stored
	}
	// The host's times are squeezed into the second before the start. They keep their
	// order, so that make still sees an edit, and most finely where they are recent.
	const longest = 1 << 33
	age := math.Log1p(k.since.Sub(stored).Seconds()) / math.Log1p(longest)
	return k.since.Add(k.shift - 1 - time.Duration(age*float64(time.Second)))
}

// clockRules serve the programs that go round the vDSO, or have none.
func (s *supervisor) clockRules() []intercept.Rule {
	if s.Policy.TimeStart.IsZero() {
		return nil
	}
	var realTime [][]intercept.Cond
	for id := range unix.CLOCK_TAI + 1 {
		if isRealTime(id) {
			realTime = append(realTime, []intercept.Cond{intercept.Is(0, uint64(id))})
		}
	}
	return []intercept.Rule{
		{Call: "clock_gettime", When: realTime, Handle: s.clockGettime},
		{Call: "clock_gettime64", When: realTime, Handle: s.clockGettime},
		{Call: "gettimeofday", When: [][]intercept.Cond{{intercept.NonZero(0)}}, Handle: s.gettimeofday},
		{Call: "time", Handle: s.time},
	}
}

func (s *supervisor) clockGettime(c *intercept.Call) {
	// The vDSO makes the call itself where the clock source requires, and the stub
	// then shifts its answer.
	if base := stateOf(c.Process).vdso; base != 0 && s.patch.Contains(base, c.IP) {
		return
	}
	var now unix.Timespec
	if strict.Check("clock_gettime", unix.ClockGettime(int32(c.Int(0)), &now), unix.EINVAL) {
		t := s.clock.shown(time.Unix(now.Unix()))
		c.ReturnWith(0, c.Args[1], pair(timeSize(c), t.Unix(), t.Nanosecond()))
	}
}

func (s *supervisor) gettimeofday(c *intercept.Call) {
	t := s.clock.shown(time.Now())
	if zone := c.Args[1]; zone != 0 {
		c.Write(zone, make([]byte, 8))
	}
	c.ReturnWith(0, c.Args[0], pair(timeSize(c), t.Unix(), t.Nanosecond()/1000))
}

func (s *supervisor) time(c *intercept.Call) {
	seconds := s.clock.shown(readClock(unix.CLOCK_REALTIME_COARSE)).Unix()
	if c.Args[0] == 0 {
		c.Return(seconds)
	} else {
		c.ReturnWith(seconds, c.Args[0], c.AppendWord(nil, uint64(seconds)))
	}
}

// pair encodes a timespec or a timeval whose halves have this size.
func pair(size int, seconds int64, fraction int) []byte {
	buf := make([]byte, 2*size)
	field{0, size}.put(buf, uint64(seconds))
	field{size, size}.put(buf, uint64(fraction))
	return buf
}
