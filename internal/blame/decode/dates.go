package decode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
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
		c.settle(variations.Time, clues.FieldClock, pair[[]span]{first, second})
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
