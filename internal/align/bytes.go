package align

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// Gaps up to denseGap bytes are searched at every position for short
	// anchors; larger ones at one position in 32, for long anchors.
	denseGap    = 8 << 10
	shortAnchor = 8
	longAnchor  = 16
	// Changes that fewer equal bytes separate are one hunk.
	bytesApart = 3
)

// Bytes returns, in order, the hunks that turn a into b. A table in which
// many values changed in place gives many small hunks, not one large one.
func Bytes(a, b []byte) []Hunk {
	t := byteAligner{a: a, b: b}
	t.align(Hunk{0, len(a), 0, len(b)}, 0)
	return t.hunks
}

type byteAligner struct {
	a, b   []byte
	hunks  []Hunk
	finder anchorFinder
}

func (t *byteAligner) align(h Hunk, round int) {
	h = Trim(t.a, t.b, h)
	n, m := h.Lens()
	switch {
	case n+m == 0:
	case n == 0 || m == 0:
		t.hunks = append(t.hunks, h)
	case n == m && mostlyEqual(t.a[h.A0:h.A1], t.b[h.B0:h.B1]):
		t.inPlace(h)
	case round < maxRounds && t.splitAtAnchors(h, round):
	case n == m:
		t.inPlace(h)
	default:
		t.splitAtShift(h)
	}
}

func (t *byteAligner) inPlace(h Hunk) {
	t.hunks = appendUnequal(t.hunks, t.a, t.b, h, bytesApart)
}

// mostlyEqual reports whether most bytes agree, overall and in every stretch
// of some length. It ignores zeros on both sides, which agree under any alignment.
func mostlyEqual(a, b []byte) bool {
	const worstStretch = 16
	balance, debt := 0, 0
	for i := range a {
		if a[i] != b[i] {
			balance, debt = balance-1, debt+1
		} else if a[i] != 0 {
			balance, debt = balance+1, max(debt-1, 0)
		}
		if debt > worstStretch {
			return false
		}
	}
	return balance >= 0
}

func (t *byteAligner) splitAtAnchors(h Hunk, round int) bool {
	width := longAnchor
	if max(h.Lens()) <= denseGap {
		width = shortAnchor
	}
	if min(h.Lens()) < width {
		return false
	}
	t.finder.a = appendStretches(t.finder.a[:0], t.a, h.A0, h.A1, width)
	t.finder.b = appendStretches(t.finder.b[:0], t.b, h.B0, h.B1, width)
	chain, _ := t.finder.anchors()
	chain = slices.DeleteFunc(chain, func(p anchor) bool { return !bytes.Equal(t.a[p.a:][:width], t.b[p.b:][:width]) })
	if len(chain) == 0 {
		return false
	}
	eachGap(h, t.withoutDetours(h, chain), width, func(gap Hunk) { t.align(gap, round+1) })
	return true
}

// withoutDetours drops anchors that leave an alignment only to come back to
// it, where staying fits as well. In a table of addresses that all moved, one
// entry easily takes the value that its neighbour had.
func (t *byteAligner) withoutDetours(h Hunk, chain []anchor) []anchor {
	const longestDetour = 2048
	path := slices.Concat([]anchor{{int32(h.A0), int32(h.B0)}}, chain, []anchor{{int32(h.A1), int32(h.B1)}})
	kept := chain[:0]
	for i := 0; i < len(path)-1; i++ {
		from := path[i]
		if i > 0 {
			kept = append(kept, from)
		}
		for j := i + 1; j < len(path) && path[j].a-from.a <= longestDetour; j++ {
			if to := path[j]; to.b-to.a == from.b-from.a {
				if j > i+1 && mostlyEqual(t.a[from.a:to.a], t.b[from.b:to.b]) {
					i = j - 1
				}
				break
			}
		}
	}
	return kept
}

// appendStretches hashes stretches of data[from:to]. Long ones are chosen by their
// hash, so both sides choose the same ones wherever they lie.
func appendStretches(marks []mark, data []byte, from, to, width int) []mark {
	for i := from; i+width <= to; i++ {
		hash := binary.LittleEndian.Uint64(data[i:])
		if width == longAnchor {
			hash = (bits.RotateLeft64((hash+1)*multiplier, 29) ^ binary.LittleEndian.Uint64(data[i+8:])) * multiplier
			if hash>>59 != 0 {
				continue
			}
		}
		// Twice is enough to rule out a run of one byte.
		if n := len(marks); n < 2 || marks[n-1].hash != hash || marks[n-2].hash != hash {
			marks = append(marks, mark{hash, i})
		}
	}
	return marks
}

// splitAtShift takes a gap without anchors for one insertion among changes in
// place, and puts the insertion where most bytes then agree.
func (t *byteAligner) splitAtShift(h Hunk) {
	common := min(h.Lens())
	a, b := t.a[h.A0:h.A1], t.b[h.B0:h.B1]
	lateA, lateB := a[len(a)-common:], b[len(b)-common:]
	agree := 0
	for i := range common {
		if lateA[i] == lateB[i] {
			agree++
		}
	}
	best, split := agree, 0
	for i := range common {
		if a[i] == b[i] {
			agree++
		}
		if lateA[i] == lateB[i] {
			agree--
		}
		if agree > best {
			best, split = agree, i+1
		}
	}
	if best*2 < common {
		t.hunks = append(t.hunks, h)
		return
	}
	shift := Hunk{h.A0 + split, h.A1 - common + split, h.B0 + split, h.B1 - common + split}
	t.inPlace(Hunk{h.A0, shift.A0, h.B0, shift.B0})
	t.hunks = append(t.hunks, shift)
	t.inPlace(Hunk{shift.A1, h.A1, shift.B1, h.B1})
}
