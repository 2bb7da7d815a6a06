// Package align finds where two sequences differ, in close to linear time.
//
// Both sequences are pinned together at stretches that occur once in each,
// and only the gaps between those anchors are searched further.
package align

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"sort"
)

// Hunk says that a[A0:A1] was replaced by b[B0:B1]. One of the two may be empty.
type Hunk struct{ A0, A1, B0, B1 int }

// Lens returns the lengths of the two ranges.
func (h Hunk) Lens() (a, b int) { return h.A1 - h.A0, h.B1 - h.B0 }

// maxRounds bounds how often a gap is anchored again, so that no input takes
// quadratic time.
const maxRounds = 8

// multiplier spreads bits for hashing: 2^64 over the golden ratio.
const multiplier = 0x9e3779b97f4a7c15

// Trim shrinks h past the elements that both ranges start and end with.
func Trim[T comparable](a, b []T, h Hunk) Hunk {
	for h.A0 < h.A1 && h.B0 < h.B1 && a[h.A0] == b[h.B0] {
		h.A0++
		h.B0++
	}
	for h.A0 < h.A1 && h.B0 < h.B1 && a[h.A1-1] == b[h.B1-1] {
		h.A1--
		h.B1--
	}
	return h
}

// mark is the hash of the stretch that starts at a position.
type mark struct {
	hash uint64
	at   int
}

// anchor is a stretch's position in each sequence.
type anchor struct{ a, b int32 }

// anchorFinder keeps its buffers from one gap to the next. Its table takes the
// place of a map, in which most of the time of an alignment would go.
type anchorFinder struct {
	// a and b are the marks of each side, which the caller fills in.
	a, b []mark
	// slots holds an index into a plus one, or 0 where it is free.
	slots []int32
	found []anchor
	// seed keeps an input from being made to crowd the table. No result depends on it.
	seed uint64
}

// anchors returns the longest chain of hashes that occur once on each side and
// in the same order on both, and whether the sides share any hash at all.
func (f *anchorFinder) anchors() (chain []anchor, shared bool) {
	const unseen, repeated = -1, -2
	size := 1 << bits.Len(uint(2*len(f.a)))
	f.slots, f.seed = slices.Grow(f.slots[:0], size)[:size], rand.Uint64()
	clear(f.slots)
	f.found = slices.Grow(f.found[:0], len(f.a))[:len(f.a)]
	for i, m := range f.a {
		f.found[i] = anchor{int32(m.at), unseen}
		if slot := f.slot(m.hash); *slot == 0 {
			*slot = int32(i + 1)
		} else {
			f.found[*slot-1].b = repeated
		}
	}
	for _, m := range f.b {
		slot := *f.slot(m.hash)
		if slot == 0 {
			continue
		}
		shared = true
		if p := &f.found[slot-1]; p.b == unseen {
			p.b = int32(m.at)
		} else {
			p.b = repeated
		}
	}
	return longestRising(slices.DeleteFunc(f.found, func(p anchor) bool { return p.b < 0 })), shared
}

// slot returns the slot that holds a hash, or the free one in which it belongs.
func (f *anchorFinder) slot(hash uint64) *int32 {
	high, low := bits.Mul64(hash^f.seed, multiplier)
	for i := (high ^ low) * multiplier >> 32; ; i++ {
		if slot := &f.slots[i&uint64(len(f.slots)-1)]; *slot == 0 || f.a[*slot-1].hash == hash {
			return slot
		}
	}
}

// longestRising returns a longest subsequence in which b rises.
func longestRising(all []anchor) []anchor {
	if len(all) == 0 {
		return nil
	}
	var tails []int32 // tails[n] ends the best chain of length n+1
	before := make([]int32, len(all))
	for i, p := range all {
		n := len(tails)
		if n > 0 && all[tails[n-1]].b > p.b {
			n = sort.Search(n, func(k int) bool { return all[tails[k]].b > p.b })
		}
		if n > 0 {
			before[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, 0)
		}
		tails[n] = int32(i)
	}
	chain := make([]anchor, len(tails))
	for n, i := len(tails)-1, tails[len(tails)-1]; n >= 0; n, i = n-1, before[i] {
		chain[n] = all[i]
	}
	return chain
}

// eachGap visits the parts of h that lie between anchors of the given width.
func eachGap(h Hunk, chain []anchor, width int, visit func(Hunk)) {
	for _, p := range chain {
		if a, b := int(p.a), int(p.b); a >= h.A0 && b >= h.B0 {
			visit(Hunk{h.A0, a, h.B0, b})
			h.A0, h.B0 = a+width, b+width
		}
	}
	visit(h)
}

// appendUnequal adds the places where two ranges of one length differ,
// joining those that fewer than apart equal elements separate.
func appendUnequal[T comparable](hunks []Hunk, a, b []T, h Hunk, apart int) []Hunk {
	first := len(hunks)
	for i, j := h.A0, h.B0; i < h.A1; i, j = i+1, j+1 {
		if a[i] == b[j] {
			continue
		}
		if last := len(hunks) - 1; last >= first && i-hunks[last].A1 < apart {
			hunks[last].A1, hunks[last].B1 = i+1, j+1
		} else {
			hunks = append(hunks, Hunk{i, i + 1, j, j + 1})
		}
	}
	return hunks
}
