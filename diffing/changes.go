package diffing

import (
	"bytes"
	"slices"

	"github.com/sandrepro/sandrepro/internal/align"
)

// span is a range of bytes: a line, or a string in a binary.
type span struct{ from, to int }

// block is a hunk cut into lines or strings.
type block struct {
	align.Hunk
	removed, added []span
}

// change is a range on each side that becomes one difference.
type change struct {
	align.Hunk
	// moved counts the lines or strings that only changed places.
	moved int
}

// splitChanges turns blocks into changes that are as independent as can be
// told: one for all that merely moved, and one for each line or string that
// has a counterpart. If roaming is set, what was removed in one place may
// have its counterpart in another.
func splitChanges(a, b []byte, blocks []block, roaming bool) []change {
	var changes []change
	isText := !roaming
	if moved, rest := takeMoved(a, b, blocks); moved.moved > 0 {
		changes, blocks, roaming = append(changes, moved), rest, true
	}
	if roaming {
		blocks = gatherLone(blocks)
	}
	for _, k := range blocks {
		if len(k.removed) == len(k.added) {
			changes = slices.Grow(changes, len(k.removed))
			for i, x := range k.removed {
				if y := k.added[i]; !bytes.Equal(a[x.from:x.to], b[y.from:y.to]) {
					changes = append(changes, change{Hunk: align.Hunk{A0: x.from, A1: x.to, B0: y.from, B1: y.to}})
				}
			}
			continue
		}
		// A long block is given in parts, so that none of it is cut off.
		x, y := span{k.A0, k.A0}, span{k.B0, k.B0}
		for len(k.removed)+len(k.added) > 0 {
			x, k.removed = takeExcerpt(k.removed, x.to, isText)
			y, k.added = takeExcerpt(k.added, y.to, isText)
			changes = append(changes, change{Hunk: align.Hunk{A0: x.from, A1: x.to, B0: y.from, B1: y.to}})
		}
	}
	return changes
}

// takeExcerpt joins as many leading units as fit one excerpt. With none left,
// it returns the empty span at the given position. If gapless is set, it stops
// at a gap, which holds lines that only moved.
func takeExcerpt(units []span, position int, gapless bool) (span, []span) {
	if len(units) == 0 {
		return span{position, position}, nil
	}
	n := 1
	for n < len(units) && units[n].to-units[0].from <= maxExcerpt && (!gapless || units[n].from == units[n-1].to) {
		n++
	}
	return span{units[0].from, units[n-1].to}, units[n:]
}

// gatherLone makes one block of those with only one side, if they match up.
func gatherLone(blocks []block) []block {
	var lone block
	paired := make([]block, 0, len(blocks)+1)
	for _, k := range blocks {
		if len(k.removed) > 0 && len(k.added) > 0 {
			paired = append(paired, k)
		} else {
			lone.removed, lone.added = append(lone.removed, k.removed...), append(lone.added, k.added...)
		}
	}
	if len(lone.removed) != len(lone.added) {
		return blocks
	}
	return append(paired, lone)
}

// differenceOf builds the difference for a change. around gives the bounds of
// the context to keep with a side's range.
func (w window) differenceOf(kind Kind, ch change, around func(data []byte, unit span) span) Difference {
	d := Difference{Kind: kind, Reordered: ch.moved > 0 || sameWords(w.a[ch.A0:ch.A1], w.b[ch.B0:ch.B1])}
	if ch.moved > 1 {
		d.Count = ch.moved
	}
	h := ch.Hunk
	if !d.Reordered {
		h = align.Trim(w.a, w.b, h)
	}
	side := func(data []byte, offset int64, unit, differing span) Side {
		context := around(data, unit)
		s, cut := excerpt(data, offset, max(context.from, differing.from-longLine), differing.from, differing.to, min(context.to, differing.to+longLine))
		if cut {
			d.Note = cutNote
		}
		return s
	}
	d.First = side(w.a, w.offset[0], span{ch.A0, ch.A1}, span{h.A0, h.A1})
	d.Second = side(w.b, w.offset[1], span{ch.B0, ch.B1}, span{h.B0, h.B1})
	return d
}
