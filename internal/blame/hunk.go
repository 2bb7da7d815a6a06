package blame

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
)

// hunk is one difference while its bytes are being explained.
type hunk struct {
	file *diffing.File
	diff *diffing.Difference
	data pair[[]byte]
	// own is the part of data that is compared. The rest is only read.
	own pair[span]
	// open marks the bytes that differ and that nothing has explained yet.
	open pair[[]bool]
	// covered marks the bytes that something has explained.
	covered pair[[]bool]
	changes []*change
	leaks   []leak
}

// change is a group of differing tokens that lie close together.
type change struct {
	*hunk
	at pair[span]
}

// touched tells whether any of it is explained.
func (c *change) touched() bool {
	return slices.Contains(c.covered[0][c.at[0].start:c.at[0].end], true) || slices.Contains(c.covered[1][c.at[1].start:c.at[1].end], true)
}

// newHunk aligns the two sides. A canary's values count as one token, so each
// that stands opposite its other value is a leak straight away.
func newHunk(file *diffing.File, d *diffing.Difference, canaries *canaries) *hunk {
	data := pair[[]byte]{d.First.Data, d.Second.Data}
	own := ownPart(d, data)
	h := &hunk{file: file, diff: d, data: data, own: own}
	var tokens pair[[]token]
	for side := range data {
		tokens[side] = tokenize(data[side][:own[side].end], own[side].start, canaries.find(data[side], own[side]))
		h.open[side], h.covered[side] = make([]bool, len(data[side])), make([]bool, len(data[side]))
	}
	var changes []pair[span]
	done := pair[int]{own[0].start, own[1].start}
	match := func(a, b token) {
		if gap := (pair[span]{{done[0], a.at.start}, {done[1], b.at.start}}); gap[0].len()+gap[1].len() > 0 {
			fill(h.open[0], gap[0], true)
			fill(h.open[1], gap[1], true)
			changes = joinNear(changes, gap, data[0])
		}
		if b.canary != nil && h.text(0, a.at) != h.text(1, b.at) {
			h.claim(b.canary.Variation, b.canary.Field, pair[span]{a.at, b.at})
		}
		done = pair[int]{a.at.end, b.at.end}
	}
	limit := maxTextTokens
	if d.Kind == diffing.Binary {
		limit = maxBinaryTokens
	}
	align(tokens[0], tokens[1], limit, match)
	match(token{at: span{own[0].end, own[0].end}}, token{at: span{own[1].end, own[1].end}})
	for _, at := range changes {
		h.changes = append(h.changes, &change{hunk: h, at: at})
	}
	return h
}

// ownPart returns what differs, with as much around it as is equal. Beyond that
// the surroundings hold other differences, which are listed by themselves.
func ownPart(d *diffing.Difference, data pair[[]byte]) pair[span] {
	a, b := span{d.First.Start, d.First.End}, span{d.Second.Start, d.Second.End}
	if d.Kind == diffing.Metadata || a.len()+b.len() == 0 || a.end > len(data[0]) || b.end > len(data[1]) {
		return pair[span]{{0, len(data[0])}, {0, len(data[1])}}
	}
	for a.start > 0 && b.start > 0 && data[0][a.start-1] == data[1][b.start-1] {
		a.start, b.start = a.start-1, b.start-1
	}
	for a.end < len(data[0]) && b.end < len(data[1]) && data[0][a.end] == data[1][b.end] {
		a.end, b.end = a.end+1, b.end+1
	}
	return pair[span]{a, b}
}

func (h *hunk) text(side int, at span) string { return string(h.data[side][at.start:at.end]) }

func fill(marks []bool, at span, value bool) {
	for i := at.start; i < at.end; i++ {
		marks[i] = value
	}
}

func (h *hunk) isOpen(side int, at span) bool {
	return slices.Contains(h.open[side][at.start:at.end], true)
}

func (h *hunk) leakAt(at pair[span]) leak { return leak{file: h.file, diff: h.diff, at: at} }

func (h *hunk) claim(cause, field string, at pair[span]) {
	l := h.leakAt(at)
	l.cause, l.fields, l.evidence = cause, []string{field}, report.ByValue
	h.leaks = append(h.leaks, l)
}

// cover marks bytes as explained.
func (h *hunk) cover(side int, spans ...span) {
	for _, at := range spans {
		fill(h.open[side], at, false)
		fill(h.covered[side], at, true)
	}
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
func (c *change) remainder() leak {
	l := c.leakAt(c.at)
	for side := range l.at {
		if pieces := c.pieces(side); c.touched() && len(pieces) > 0 {
			l.at[side] = span{pieces[0].start, pieces[len(pieces)-1].end}
		}
	}
	if c.diff.Kind == diffing.Binary && (!c.inString(0) || !c.inString(1)) {
		l.shape = noise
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

// joinNear adds a change to a list, as part of the last one if little but
// punctuation and digits lies between them, as between the parts of a date.
func joinNear(changes []pair[span], next pair[span], first []byte) []pair[span] {
	const maxGap = 12
	if n := len(changes); n > 0 {
		last := &changes[n-1]
		gap := first[last[0].end:next[0].start]
		parted := len(gap) > maxGap || bytes.ContainsFunc(gap, func(r rune) bool {
			return r == '\n' || len(gap) > 5 && r < utf8.RuneSelf && isLetter(byte(r))
		})
		if !parted {
			last[0].end, last[1].end = next[0].end, next[1].end
			return changes
		}
	}
	return append(changes, next)
}
