package decode

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
)

// change is a group of differing tokens that lie close together.
type change struct {
	*hunk
	at pair[span]
}

// touched tells whether any of it is explained.
func (c *change) touched() bool {
	return slices.Contains(c.covered[0][c.at[0].start:c.at[0].end], true) || slices.Contains(c.covered[1][c.at[1].start:c.at[1].end], true)
}

// settle claims a leak if both sides show the cause, and tells whether they do.
func (c *change) settle(cause, field string, found pair[[]span]) bool {
	if len(found[0]) == 0 || len(found[1]) == 0 {
		return false
	}
	var at pair[span]
	for side, spans := range found {
		c.cover(side, spans...)
		at[side] = span{spans[0].start, max(spans[0].end, spans[len(spans)-1].end)}
	}
	c.claim(cause, field, at)
	return true
}

// doubt marks the leak that was claimed last.
func (c *change) doubt() { c.leaks[len(c.leaks)-1].Doubtful = true }

// pieces returns one side's unexplained words, and its unexplained bytes that
// are neither words nor filler.
func (c *change) pieces(side int) (pieces []span) {
	data, open := c.data[side][:c.at[side].end], c.open[side]
	for i := c.at[side].start; i < len(data); i++ {
		if !open[i] || isFiller(data[i]) {
			continue
		}
		end := i + 1
		for limit := wordEnd(data, i); end < limit && open[end]; {
			end++
		}
		pieces, i = append(pieces, span{i, end}), end-1
	}
	return pieces
}

// rest returns the text of [change.pieces].
func (c *change) rest(side int) []string {
	var texts []string
	for _, piece := range c.pieces(side) {
		texts = append(texts, c.text(side, piece))
	}
	return texts
}

// explained tells whether nothing is left but the filler around a leak.
func (c *change) explained() bool {
	return c.touched() && strings.Join(c.rest(0), "") == strings.Join(c.rest(1), "")
}

// remainder returns the unexplained part as a leak without a cause.
func (c *change) remainder() Leak {
	l := c.leakAt(c.at)
	for side := range l.at {
		if pieces := c.pieces(side); c.touched() && len(pieces) > 0 {
			l.at[side] = span{pieces[0].start, pieces[len(pieces)-1].end}
		}
	}
	if c.diff.Kind == diffing.Binary && (!c.inString(0) || !c.inString(1)) {
		l.Shape = Noise
	}
	return l
}

// inString tells whether the change lies in text that is too long to be chance.
func (c *change) inString(side int) bool {
	const shortest = 6
	at := lineAround(c.data[side], c.at[side], shortest)
	// Some locales write letters that are not UTF-8.
	text := bytes.ToValidUTF8(c.data[side][at.start:at.end], nil)
	return at.len() >= shortest && len(text) >= at.len()*7/8 && readable(text)
}

func (c *change) openOccurrences(side int, value string) []span {
	found := slices.Collect(occurrences(c.data[side], c.at[side].widen(len(value), len(c.data[side])), value))
	return slices.DeleteFunc(found, func(at span) bool { return !at.overlaps(c.at[side]) || !c.isOpen(side, at) })
}

// withoutLengths drops the changes that only follow from the lengths of a leaf's leaks.
func withoutLengths(changes []*change, leaks []Leak) []*change {
	grown := growths(leaks)
	spelt := map[pair[string]]bool{}
	for _, l := range leaks {
		spelt[pair[string]{strconv.Itoa(l.at[0].len()), strconv.Itoa(l.at[1].len())}] = true
	}
	return slices.DeleteFunc(changes, func(c *change) bool {
		return c.isLength(grown) || spelt[pair[string]{strings.Join(c.rest(0), " "), strings.Join(c.rest(1), " ")}]
	})
}

// growths returns by how much the leaks of a leaf lengthen it, each alone and
// each together with those before it.
func growths(leaks []Leak) map[int]bool {
	by, total := map[int]bool{}, 0
	for _, l := range leaks {
		growth := l.at[1].len() - l.at[0].len()
		total += growth
		by[growth], by[total] = true, true
	}
	delete(by, 0)
	return by
}

// isLength tells whether a change is a count that grew as a leak did, or padding.
func (c *change) isLength(growths map[int]bool) bool {
	first, second := c.text(0, c.at[0]), c.text(1, c.at[1])
	if c.touched() && len(first) != len(second) {
		first, second = strings.Join(c.rest(0), ""), strings.Join(c.rest(1), "")
	}
	if len(growths) > 0 && strings.Trim(first+second, " \x00") == "" {
		return true
	}
	if c.diff.Kind != diffing.Binary || len(first) != len(second) {
		return false
	}
	var differing []int
	for i := range len(first) {
		if first[i] != second[i] {
			differing = append(differing, int(int8(second[i]-first[i])))
		}
	}
	return len(differing) == 1 && growths[differing[0]]
}
