package align

import (
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	// go-diff is exact but quadratic, so it gets gaps up to smallGap at
	// once, gaps up to largeGap when nothing anchors them, and no others.
	smallGap = 200
	largeGap = 2000
)

// Tokens returns, in order, the hunks that turn a into b. A token is the hash
// of a line or the like.
func Tokens(a, b []uint64) []Hunk {
	t := tokenAligner{a: a, b: b}
	t.align(Hunk{0, len(a), 0, len(b)}, 0)
	return t.hunks
}

type tokenAligner struct {
	a, b   []uint64
	hunks  []Hunk
	finder anchorFinder
}

func (t *tokenAligner) align(h Hunk, round int) {
	h = Trim(t.a, t.b, h)
	n, m := h.Lens()
	switch {
	case n+m == 0:
	case n == 0 || m == 0 || n+m == 2:
		t.hunks = append(t.hunks, h)
	case n+m > smallGap && round < maxRounds && t.splitAtAnchors(h, round):
	case n+m <= largeGap:
		t.alignExactly(h)
	case n == m:
		t.hunks = appendUnequal(t.hunks, t.a, t.b, h, 1)
	default:
		t.hunks = append(t.hunks, h)
	}
}

// splitAtAnchors tries single tokens, then ever longer runs of them, which
// are unique even where every line repeats.
func (t *tokenAligner) splitAtAnchors(h Hunk, round int) bool {
	var best []anchor
	bestWidth := 0
	// A few anchors may be chance, so longer runs get their try too.
	for width := 1; width <= 64 && len(best)*16 < min(h.Lens()); width *= 4 {
		t.finder.a = appendRuns(t.finder.a[:0], t.a[:h.A1], h.A0, width)
		t.finder.b = appendRuns(t.finder.b[:0], t.b[:h.B1], h.B0, width)
		chain, shared := t.finder.anchors()
		if !shared {
			break // no longer run can be shared either
		}
		if len(chain) > len(best) {
			best, bestWidth = chain, width
		}
	}
	if len(best) > 0 {
		eachGap(h, best, bestWidth, func(gap Hunk) { t.align(gap, round+1) })
	}
	return len(best) > 0
}

// appendRuns hashes every run of width tokens in tokens[from:].
func appendRuns(marks []mark, tokens []uint64, from, width int) []mark {
	marks = slices.Grow(marks, len(tokens)-from)
	var hash uint64
	oldest := uint64(1)
	for i := from; i < len(tokens); i++ {
		hash = hash*multiplier + tokens[i]
		if i-from < width {
			oldest *= multiplier
		} else {
			hash -= tokens[i-width] * oldest
		}
		if i-from >= width-1 {
			marks = append(marks, mark{hash, i - width + 1})
		}
	}
	return marks
}

func (t *tokenAligner) alignExactly(h Hunk) {
	// A gap has too few tokens for their numbers to reach the surrogates,
	// which go-diff would mangle.
	numbers := map[uint64]rune{}
	number := func(tokens []uint64) []rune {
		runes := make([]rune, len(tokens))
		for i, token := range tokens {
			if numbers[token] == 0 {
				numbers[token] = rune(len(numbers) + 1)
			}
			runes[i] = numbers[token]
		}
		return runes
	}
	a := number(t.a[h.A0:h.A1])
	inA := rune(len(numbers))
	b := number(t.b[h.B0:h.B1])
	shared := false
	for _, r := range b {
		shared = shared || r <= inA
	}
	if !shared {
		t.hunks = append(t.hunks, h)
		return
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // on a timeout it calls everything changed
	open := Hunk{h.A0, h.A0, h.B0, h.B0}
	flush := func() {
		if n, m := open.Lens(); n+m > 0 {
			t.hunks = append(t.hunks, open)
		}
	}
	for _, d := range differ.DiffMainRunes(a, b, false) {
		switch n := utf8.RuneCountInString(d.Text); d.Type {
		case diffmatchpatch.DiffDelete:
			open.A1 += n
		case diffmatchpatch.DiffInsert:
			open.B1 += n
		case diffmatchpatch.DiffEqual:
			flush()
			open = Hunk{open.A1 + n, open.A1 + n, open.B1 + n, open.B1 + n}
		}
	}
	flush()
}
