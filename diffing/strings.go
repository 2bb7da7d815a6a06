package diffing

import (
	"bytes"
	"slices"
	"sync"

	"github.com/sandrepro/sandrepro/internal/align"
)

func isPrintable(c byte) bool { return c >= ' ' && c <= '~' || c == '\t' || c == '\n' || c == '\r' }

func isUnprintable(c byte) bool { return !isPrintable(c) }

// countBinary counts the bytes that can neither be in a string nor end one.
func countBinary(data []byte) int {
	// A table, since a branch on random bytes is mispredicted half of the time.
	binary, n := binaryBytes(), 0
	for _, c := range data {
		n += int(binary[c])
	}
	return n
}

var binaryBytes = sync.OnceValue(func() *[256]uint8 {
	var table [256]uint8
	for c := 1; c < len(table); c++ {
		if isUnprintable(byte(c)) {
			table[c] = 1
		}
	}
	return &table
})

// printableRun returns the bounds of the printable bytes around s, within limit.
func printableRun(data []byte, s, limit span) span {
	for s.from > max(limit.from, 0) && isPrintable(data[s.from-1]) {
		s.from--
	}
	for s.to < min(limit.to, len(data)) && isPrintable(data[s.to]) {
		s.to++
	}
	return s
}

// inOneString reports whether only a little text, or nothing, lies between two hunks.
func inOneString(a []byte, first, second align.Hunk) bool {
	between := a[first.A1:second.A0]
	const wideCharacter = 2
	return len(between) <= wideCharacter || len(between) <= maxString/4 && !slices.ContainsFunc(between, isUnprintable)
}

// stringsIn returns the strings that a hunk touches, and whether they account
// for all that it changes.
func (r binaryRules) stringsIn(w window, h align.Hunk, room span) (k block, complete bool) {
	run := printableRun(w.a, span{h.A0, h.A1}, span{max(room.from, h.A0-maxString), min(room.to, h.A1+maxString)})
	before, after := min(h.A0-run.from, h.B0), min(run.to-h.A1, len(w.b)-h.B1)
	shortest := r.minString
	if before == maxString || after == maxString {
		before, after, shortest = 0, 0, 1
	}
	k.Hunk = align.Hunk{A0: h.A0 - before, A1: h.A1 + after, B0: h.B0 - before, B1: h.B1 + after}
	// Any bytes hold a few printable runs by chance.
	tooMany := func(others int) bool { n, m := k.Lens(); return others*4 > n+m }
	if tooMany(countBinary(w.a[k.A0:k.A1]) + countBinary(w.b[k.B0:k.B1])) {
		return block{}, false
	}
	var restA, restB []byte
	k.removed, restA = findStrings(w.a, span{k.A0, k.A1}, shortest)
	k.added, restB = findStrings(w.b, span{k.B0, k.B1}, shortest)
	if len(k.removed)+len(k.added) > 0 && !slices.ContainsFunc(slices.Concat(restA, restB), isUnprintable) &&
		terminated(w.a, k.A1) && terminated(w.b, k.B1) {
		// Among nothing but strings, the short ones are strings too.
		k.removed, restA = findStrings(w.a, span{k.A0, k.A1}, 1)
		k.added, restB = findStrings(w.b, span{k.B0, k.B1}, 1)
	}
	if tooMany(len(restA) + len(restB)) {
		return block{}, false
	}
	same := func(x, y span) bool { return bytes.Equal(w.a[x.from:x.to], w.b[y.from:y.to]) }
	for len(k.removed) > 0 && len(k.added) > 0 && same(k.removed[0], k.added[0]) {
		k.removed, k.added = k.removed[1:], k.added[1:]
	}
	for len(k.removed) > 0 && len(k.added) > 0 && same(k.removed[len(k.removed)-1], k.added[len(k.added)-1]) {
		k.removed, k.added = k.removed[:len(k.removed)-1], k.added[:len(k.added)-1]
	}
	if len(k.removed)+len(k.added) == 0 {
		return k, false
	}
	// All else must be equal, but for one byte that grew as the strings did.
	n, m := k.Lens()
	rest := align.Trim(restA, restB, align.Hunk{A1: len(restA), B1: len(restB)})
	x, y := restA[rest.A0:rest.A1], restB[rest.B0:rest.B1]
	lengthByte := len(x)+len(y) == 1 || len(x) == 1 && len(y) == 1 && y[0]-x[0] == byte(m-n)
	return k, len(x)+len(y) == 0 || n != m && lengthByte
}

func terminated(data []byte, end int) bool {
	return end == len(data) || data[end] == 0 || end > 0 && data[end-1] == 0
}

// remainder returns the part of a hunk after the block's strings, if that is
// all that they leave of it.
func (k block) remainder(w window, h align.Hunk) align.Hunk {
	if len(k.removed) != 1 || len(k.added) != 1 || k.removed[0].from > h.A0 || k.added[0].from > h.B0 {
		return h
	}
	return align.Trim(w.a, w.b, align.Hunk{A0: min(k.removed[0].to, h.A1), A1: h.A1, B0: min(k.added[0].to, h.B1), B1: h.B1})
}

// findStrings returns the strings in a range, and its other bytes but for zeros.
func findStrings(data []byte, within span, shortest int) (found []span, rest []byte) {
	for i := within.from; i < within.to; {
		run := printableRun(data, span{i, i}, span{i, within.to})
		if run.to-run.from >= shortest {
			found = append(found, run)
		} else {
			rest = append(rest, data[run.from:run.to]...)
		}
		if run.to < within.to && data[run.to] != 0 {
			rest = append(rest, data[run.to])
		}
		i = run.to + 1
	}
	return found, rest
}
