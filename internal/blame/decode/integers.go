package decode

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/variations"
)

// timeCodings are the ways in which a time is stored as a number.
var timeCodings = [...]struct {
	size  int
	holds func(*clock, uint64) bool
}{
	{4, (*clock).holdsUnix},
	{4, func(c *clock, n uint64) bool { return c.holdsUnix(n>>16 | n&0xffff<<16) }}, // cpio's default format swaps the halves
	{4, func(c *clock, n uint64) bool { return holdsDOS(c, n>>16, n&0xffff) }},
	{8, func(c *clock, n uint64) bool { return c.holdsUnix(n/1e3) || c.holdsUnix(n/1e6) || c.holdsUnix(n/1e9) }},
	{8, func(c *clock, n uint64) bool { return c.holdsUnix(n/1e7 - 11644473600) }}, // Windows counts from 1601
	{8, func(c *clock, n uint64) bool {
		f := math.Float64frombits(n)
		return f > 0 && f < 1e13 && (c.holdsUnix(uint64(f)) || c.holdsUnix(uint64(f/1e3)))
	}},
}

func holdsDOS(c *clock, date, daytime uint64) bool {
	year, month, day := 1980+int(date>>9), time.Month(date>>5&15), int(date&31)
	return year >= c.from.Year()-1 && year <= c.to.Year()+1 &&
		c.holdsWall(time.Date(year, month, day, int(daytime>>11), int(daytime>>5&63), int(daytime&31)*2, 0, time.UTC))
}

// integers returns the places of the numbers that hold changed bytes and pass a test.
func (c *change) integers(side, size int, order binary.ByteOrder, test func(uint64) bool) (found []span) {
	data := c.data[side]
	within := c.at[side].widen(size-1, len(data))
	for i := within.start; i+size <= within.end; i++ {
		n := uint64(order.Uint32(data[i:]))
		if size == 8 {
			n = order.Uint64(data[i:])
		}
		if at := (span{i, i + size}); test(n) && c.isOpen(side, at) {
			found = append(found, at)
		}
	}
	return found
}

// explainIntegerTimes finds each build's clock, stored as a number in binary.
func (s *scanner) explainIntegerTimes(c *change) {
	if c.diff.Kind == diffing.Metadata {
		return
	}
	for _, coding := range timeCodings {
		for _, order := range [...]binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			find := func(side int) []span {
				return c.integers(side, coding.size, order, func(n uint64) bool { return coding.holds(s.clocks[side], n) })
			}
			if first := find(0); len(first) > 0 {
				if second := find(1); c.settle(variations.Time, clues.FieldClock, pair[[]span]{first, second}) && coding.size == 4 {
					c.coverFraction(pair[int]{first[0].end, second[0].end})
				}
			}
		}
	}
}

// coverFraction explains the second half of a timeval or timespec, if one follows
// the lower half of the seconds.
func (c *change) coverFraction(after pair[int]) {
	for side, at := range after {
		if data := c.data[side][at:]; len(data) < 12 || binary.LittleEndian.Uint32(data) != 0 || binary.LittleEndian.Uint64(data[4:]) >= 1e9 {
			return
		}
	}
	for side, at := range after {
		c.cover(side, span{at, at + 12})
	}
}
