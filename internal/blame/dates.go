package blame

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/variations"
)

// dateReach is how far from a changed byte the rest of its date may lie.
const dateReach = 40

// explainDates finds text that reads as each build's own clock. It goes by the
// numbers and not by formats, so any order, punctuation and language will do.
func (s *scanner) explainDates(c *change) {
	first, hasNames := c.dates(0, s.clocks[0], false)
	second, _ := c.dates(1, s.clocks[1], hasNames && s.varies(variations.Locales))
	if len(first) > 0 && len(second) > 0 && c.text(0, first[0]) != c.text(1, second[0]) {
		c.settle(variations.Time, variations.FieldClock, pair[[]span]{first, second})
	}
}

// dateRun is a row of words that could all be parts of one date.
type dateRun struct {
	at span
	// seen is all that its words could be, and count their number.
	seen  parts
	count int
	// last is what the latest word could be. timeOfDay is set by minutes after an hour.
	last      parts
	timeOfDay bool
	// spoilt is set if it is joined to a number that the clock did not show.
	spoilt bool
	// filled holds each way in which its words could be the parts of one date, none twice.
	filled []parts
}

// with returns the run's fillings after one more word. There are none if all that
// the word could be is taken, as for the last number of 2026-01-02-1.
func (r dateRun) with(word parts) (filled []parts) {
	if r.count == 0 {
		r.filled = []parts{0}
	}
	if word&(trimming|foreign) != 0 || word == named {
		return r.filled
	}
	for _, taken := range r.filled {
		for _, slot := range word.slots() {
			if taken&slot == 0 && !slices.Contains(filled, taken|slot) {
				filled = append(filled, taken|slot)
			}
		}
	}
	return filled
}

// unfit returns what the run's next word cannot be, by its punctuation.
func (r dateRun) unfit(data []byte, at span) (unfit parts) {
	before, after := data[max(at.start-1, 0)], data[min(at.end, len(data)-1)]
	inDay := r.count < 3 && r.seen&whole == 0 && (after == '-' || after == '/')
	if inDay || at.len() == 1 && after != ':' {
		unfit |= hour
	}
	if at.len() == 1 && before != ':' {
		unfit |= minute | second
	}
	return unfit
}

// convincing tells whether chance is out of the question. Small numbers are
// common, so they convince only where little else has changed.
func (r dateRun) convincing(smallChange bool) bool {
	return r.seen&(whole|year) != 0 || smallChange && !r.spoilt && (r.timeOfDay || r.count > 1 && r.seen&(month|day) == month|day)
}

// dates returns the runs that hold changed bytes and read as the clock, and
// whether one has a name in it. With anyName set, any word may be such a name.
func (c *change) dates(side int, clock *clock, anyName bool) (found []span, hasNames bool) {
	const maxGap, longestName, smallChange = 4, 14, 64
	data := c.data[side]
	var run dateRun
	var stray span
	joined := func(a, b span) bool {
		return a.len() > 0 && b.start == a.end+1 && strings.IndexByte("-/:", data[a.end]) >= 0
	}
	flush := func() {
		if run.convincing(c.at[side].len() <= smallChange) && run.at.overlaps(c.at[side]) && c.isOpen(side, run.at) {
			found, hasNames = append(found, run.at), hasNames || run.seen&named != 0
		}
		run = dateRun{}
	}
	for _, at := range dateWords(data, wholeWords(data, lineAround(data, c.at[side], dateReach)), clock) {
		if run.count > 0 && (at.start-run.at.end > maxGap || strings.Contains(c.text(side, span{run.at.end, at.start}), "\n")) {
			flush()
		}
		word := c.text(side, at)
		part := clock.read(word, data[max(at.start-1, 0)], run.last) &^ run.unfit(data, at)
		switch {
		case isHexTime(word, clock):
			part = whole
		case part == 0 && anyName && !isDigit(word[0]) && len(word) <= longestName && c.isOpen(side, at):
			part = month | foreign
		case part == 0, part == trimming && run.count == 0:
			if isDigit(word[0]) {
				stray, run.spoilt = at, run.spoilt || joined(run.at, at)
			}
			flush()
			continue
		}
		if len(run.with(part)) == 0 {
			flush()
		}
		run.filled = run.with(part)
		if run.count == 0 {
			run.at.start, run.spoilt = at.start, joined(stray, at)
		}
		run.at.end, run.count, run.seen, run.last = at.end, run.count+1, run.seen|part, part
		run.timeOfDay = run.timeOfDay || part&minute != 0 && len(word) > 1
	}
	flush()
	return found, hasNames
}

// dateWords splits words further, into their runs of digits and of letters.
func dateWords(data []byte, within span, clock *clock) (atoms []span) {
	for word := range wordsIn(data, within) {
		if isHexTime(string(data[word.start:word.end]), clock) {
			atoms = append(atoms, word)
			continue
		}
		for i := word.start + 1; i <= word.end; i++ {
			if i == word.end || isDigit(data[i]) != isDigit(data[i-1]) {
				atoms, word.start = append(atoms, span{word.start, i}), i
			}
		}
	}
	return atoms
}

func isHexTime(word string, clock *clock) bool {
	if len(word) < 8 {
		return false
	}
	seconds, err := strconv.ParseUint(strings.TrimRight(strings.TrimPrefix(word, "0x"), "uUlL"), 16, 64)
	return err == nil && clock.holdsUnix(seconds)
}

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
