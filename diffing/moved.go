package diffing

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/sandrepro/sandrepro/diffing/internal/align"
)

// takeMoved separates the units that are both removed and added. An edit that
// happens to add and remove a blank line or a brace has moved nothing.
func takeMoved(a, b []byte, blocks []block) (moved change, rest []block) {
	stayed, blocks := takeStayed(a, b, blocks)
	removed, added := map[uint64]int{}, map[uint64]int{}
	for _, k := range blocks {
		for _, s := range k.removed {
			removed[itemKey(a, s)]++
		}
		for _, s := range k.added {
			added[itemKey(b, s)]++
		}
	}
	var wordy, total int
	dropMoved := func(data []byte, units []span, others map[uint64]int) (kept []span) {
		total += len(units)
		for _, s := range units {
			key := itemKey(data, s)
			if others[key] == 0 {
				kept = append(kept, s)
				continue
			}
			others[key]--
			if bytes.ContainsFunc(data[s.from:s.to], isWordRune) {
				wordy++
			}
		}
		return kept
	}
	wholeBlock, started := false, false
	for _, k := range blocks {
		left, before := k, wordy
		left.removed, left.added = dropMoved(a, k.removed, added), dropMoved(b, k.added, removed)
		if len(left.removed)+len(left.added) > 0 {
			rest = append(rest, left)
		} else if wordy > before {
			wholeBlock = true
		}
		if len(left.removed) < len(k.removed) || len(left.added) < len(k.added) {
			if !started {
				moved.Hunk, started = k.Hunk, true
			}
			moved.A1, moved.B1 = k.A1, k.B1
			moved.moved += len(k.added) - len(left.added)
		}
	}
	if !wholeBlock && wordy*2 < total {
		return change{}, nil
	}
	return moved, append(rest, stayed...)
}

// itemKey identifies a unit without the endings that a list's last item lacks.
func itemKey(data []byte, s span) uint64 {
	return hashOf(bytes.TrimRight(data[s.from:s.to], ",\r\n"))
}

// takeStayed separates the units that kept their place and only changed their
// ending, as from LF to CRLF.
func takeStayed(a, b []byte, blocks []block) (stayed, rest []block) {
	for _, k := range blocks {
		same, other := block{Hunk: k.Hunk}, block{Hunk: k.Hunk}
		n := min(len(k.removed), len(k.added))
		for i, x := range k.removed[:n] {
			into := &other
			if itemKey(a, x) == itemKey(b, k.added[i]) {
				into = &same
			}
			into.removed, into.added = append(into.removed, x), append(into.added, k.added[i])
		}
		if len(same.removed) == 0 {
			rest = append(rest, k)
			continue
		}
		other.removed, other.added = append(other.removed, k.removed[n:]...), append(other.added, k.added[n:]...)
		stayed, rest = append(stayed, same), append(rest, other)
	}
	return stayed, rest
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// sameWords reports whether a and b hold the same words in another order.
// A clock or a date does not count: 10:20 and 20:10 are two times.
func sameWords(a, b []byte) bool {
	if len(a) != len(b) || len(a) > windowSize/4 {
		return false
	}
	h := align.Trim(a, b, align.Hunk{A1: len(a), B1: len(b)})
	for h.A0 > 0 && isWordRune(rune(a[h.A0-1])) {
		h.A0--
	}
	for h.A1 < len(a) && isWordRune(rune(a[h.A1])) {
		h.A1++
	}
	words := func(text []byte) [][]byte {
		return bytes.FieldsFunc(text[h.A0:h.A1], func(r rune) bool { return !isWordRune(r) })
	}
	x, y := words(a), words(b)
	clock := len(bytes.Trim(a[h.A0:h.A1], "0123456789:-/.")) == 0
	if clock || slices.EqualFunc(x, y, bytes.Equal) {
		return false
	}
	slices.SortFunc(x, bytes.Compare)
	slices.SortFunc(y, bytes.Compare)
	return slices.EqualFunc(x, y, bytes.Equal)
}
