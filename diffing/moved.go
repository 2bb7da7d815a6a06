package diffing

import (
	"bytes"
	"maps"
	"slices"
	"unicode"

	"github.com/sandrepro/sandrepro/internal/align"
)

// takeMoved separates the units that are both removed and added. An edit that
// happens to add and remove a blank line or a brace has moved nothing.
func takeMoved(a, b []byte, blocks []block) (moved change, rest []block) {
	stayed, blocks := takeStayed(a, b, blocks)
	added := addedAgain(a, b, blocks)
	if len(added) == 0 {
		return change{}, nil
	}
	removed := maps.Clone(added)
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

// addedAgain counts, by their keys, the removed units that are also added.
func addedAgain(a, b []byte, blocks []block) map[uint64]int {
	units := 0
	for _, k := range blocks {
		units += len(k.removed)
	}
	removed, again := make(map[uint64]int32, units), map[uint64]int{}
	for _, k := range blocks {
		for _, s := range k.removed {
			removed[itemKey(a, s)]++
		}
	}
	for _, k := range blocks {
		for _, s := range k.added {
			if key := itemKey(b, s); int(removed[key]) > again[key] {
				again[key]++
			}
		}
	}
	return again
}

func itemKey(data []byte, s span) uint64 { return hashOf(bareItem(data, s)) }

// bareItem returns a unit without the endings that a list's last item lacks.
func bareItem(data []byte, s span) []byte {
	for s.to > s.from && (data[s.to-1] == '\n' || data[s.to-1] == '\r' || data[s.to-1] == ',') {
		s.to--
	}
	return data[s.from:s.to]
}

// takeStayed separates the units that kept their place and only changed their
// ending, as from LF to CRLF.
func takeStayed(a, b []byte, blocks []block) (stayed, rest []block) {
	rest = make([]block, 0, len(blocks))
	for _, k := range blocks {
		n := min(len(k.removed), len(k.added))
		stays := func(i int) bool { return bytes.Equal(bareItem(a, k.removed[i]), bareItem(b, k.added[i])) }
		first := 0
		for first < n && !stays(first) {
			first++
		}
		if first == n {
			rest = append(rest, k)
			continue
		}
		same, other := block{Hunk: k.Hunk}, block{Hunk: k.Hunk}
		for i := range n {
			into := &other
			if stays(i) {
				into = &same
			}
			into.removed, into.added = append(into.removed, k.removed[i]), append(into.added, k.added[i])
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
