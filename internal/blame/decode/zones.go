package decode

import (
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/variations"
)

// explainZone finds one instant as the two time zones show it: the same minutes,
// and hours that lie as far apart as the zones do.
func (s *scanner) explainZone(c *change) {
	apart := s.clocks[1].offset() - s.clocks[0].offset()
	if apart == 0 || c.at[0].len() > 2*dateReach {
		return
	}
	first, second := c.rest(0), c.rest(1)
	if len(first) == 1 && len(second) == 1 && len(first[0]) >= 9 && number(first[0])-number(second[0]) == int(apart.Seconds()) {
		c.settle(variations.Timezone, "offset", pair[[]span]{{c.at[0]}, {c.at[1]}})
		return
	}
	// A name that is not English shows that the locale has a part in it too.
	if len(first) != len(second) || slices.ContainsFunc(slices.Concat(first, second), isForeignToDates) {
		return
	}
	a, b := c.timesOfDay(0), c.timesOfDay(1)
	if len(a) == 0 || len(b) == 0 || (a[0]+apart-b[0])%(12*time.Hour) != 0 {
		return
	}
	var found pair[[]span]
	date := lineAround(c.data[0], c.at[0], dateReach/2)
	for _, other := range c.changes {
		if !other.at[0].overlaps(date) {
			continue
		}
		if slices.ContainsFunc(slices.Concat(other.rest(0), other.rest(1)), isForeignToDates) {
			continue
		}
		found = pair[[]span]{append(found[0], other.at[0]), append(found[1], other.at[1])}
	}
	c.settle(variations.Timezone, "offset", found)
}

func isForeignToDates(word string) bool {
	const names = " January February March April May June July August September October November December" +
		" Monday Tuesday Wednesday Thursday Friday Saturday Sunday AM PM "
	return strings.Trim(word, "0123456789T") != "" && !strings.Contains(names, " "+word)
}

// timesOfDay returns each HH:MM whose hour has changed.
func (c *change) timesOfDay(side int) (times []time.Duration) {
	data := c.data[side]
	for i := c.at[side].start; i < c.at[side].end && i+5 <= len(data); i++ {
		if data[i+2] != ':' || !c.open[side][i] {
			continue
		}
		if t, err := time.Parse("15:04", string(data[i:i+5])); err == nil {
			times = append(times, time.Duration(t.Hour()*60+t.Minute())*time.Minute)
		}
	}
	return times
}
