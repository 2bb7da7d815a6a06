package decode

import (
	"bytes"
	"slices"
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
	leaks   []Leak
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
	correspond(tokens, match)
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

func (h *hunk) leakAt(at pair[span]) Leak { return Leak{File: h.file, Diff: h.diff, at: at} }

func (h *hunk) claim(cause, field string, at pair[span]) {
	l := h.leakAt(at)
	l.Cause, l.Fields, l.Evidence = cause, []string{field}, report.ByValue
	h.leaks = append(h.leaks, l)
}

// cover marks bytes as explained.
func (h *hunk) cover(side int, spans ...span) {
	for _, at := range spans {
		fill(h.open[side], at, false)
		fill(h.covered[side], at, true)
	}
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
