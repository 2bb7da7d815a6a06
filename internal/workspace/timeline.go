package workspace

import (
	"slices"
	"time"
)

// checkoutSpan is how long before a build's clock the oldest file of its checkout is dated.
const checkoutSpan = 30 * time.Second

// timeline dates a checkout: it moves a set of old mtimes to just before a clock.
type timeline struct {
	// old is sorted, and ages says how long before the clock each comes to lie.
	old  []time.Time
	ages []time.Duration
}

// newTimeline keeps the order of the times, so that make sees what it saw before,
// and shortens only the gaps that would not fit in [checkoutSpan].
func newTimeline(times []time.Time) timeline {
	slices.SortFunc(times, time.Time.Compare)
	t := timeline{old: slices.CompactFunc(times, time.Time.Equal)}
	t.ages = make([]time.Duration, len(t.old))
	// A second clear of the clock, for tools that compare whole seconds. The
	// kernel's file times also lag its clock by a tick.
	const margin = 2 * time.Second
	step := min(time.Second, (checkoutSpan-margin)/time.Duration(len(t.old)+1))
	age := margin
	for i, old := range slices.Backward(t.old) {
		t.ages[i] = age
		if i > 0 {
			age += min(step, old.Sub(t.old[i-1]))
		}
	}
	return t
}

// move returns the new place of the first time that is not before old. Past the
// last, that is a second before the clock.
func (t timeline) move(old, clock time.Time) time.Time {
	if i, _ := slices.BinarySearchFunc(t.old, old, time.Time.Compare); i < len(t.ages) {
		return clock.Add(-t.ages[i])
	}
	return clock.Add(-time.Second)
}
