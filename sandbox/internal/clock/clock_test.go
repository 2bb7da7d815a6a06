package clock

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestOldFilesKeepTheirOrderBehindAPastClock(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	start := time.Unix(1_800_000_000, 0)
	k, now := Clock{Since: start, Shift: -20 * 365 * 24 * time.Hour}, func() time.Time { return start }
	for range 10_000 {
		newer := start.Add(-time.Duration(1 + random.Int64N(1<<random.IntN(60))))
		older := newer.Add(-time.Millisecond - start.Sub(newer)/1000)
		a, b := k.FileTime(older, false, now), k.FileTime(newer, false, now)
		if b.After(start.Add(k.Shift)) || !a.Before(b) {
			t.Fatalf("%s and %s are shown as %s and %s", older, newer, a, b)
		}
	}
}
