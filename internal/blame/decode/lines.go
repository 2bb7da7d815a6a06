package decode

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
)

// textLine is one line of a difference between two texts.
type textLine struct {
	from   *diffing.Difference
	text   string
	number int
	offset int64
	// partner is its counterpart on the other side, and key what the two share.
	partner *textLine
	key     string
}

// isShuffle tells whether a difference is of text that only changed places. All
// else that differs within its stretch is listed by itself.
func isShuffle(d *diffing.Difference) bool { return d.Kind == diffing.Text && d.Reordered }

// pairLines recasts the differences of a text in which some lines moved and others
// changed, since a changed line then stands opposite a stranger. It returns one for
// each changed line and its counterpart, and one that holds nothing but the order.
func pairLines(diffs []*diffing.Difference) []*diffing.Difference {
	var shuffles, edits, recast []*diffing.Difference
	for _, d := range diffs {
		switch {
		case d.Kind != diffing.Text || d.Note != "" && !d.Reordered:
			recast = append(recast, d)
		case !d.Reordered:
			edits = append(edits, d)
		case bytes.Count(d.First.Data, []byte("\n")) > 1:
			shuffles = append(shuffles, d)
		default:
			recast = append(recast, d)
		}
	}
	lines := pair[[]*textLine]{linesOf(edits, 0), linesOf(edits, 1)}
	if inPieces(lines[0]) || inPieces(lines[1]) || maps.Equal(countWords(lines[0]), countWords(lines[1])) {
		return diffs
	}
	matchEqual(lines)
	matchByKey(lines)
	// Where both sides are sorted, as by their digests, the order follows from the changes.
	if len(shuffles) == 0 && (!crosses(lines[0]) || isSorted(lines[0]) && isSorted(lines[1])) {
		return diffs
	}
	recast = append(recast, orderOf(lines, shuffles))
	matchRest(lines)
	for _, l := range lines[0] {
		if l.partner == nil || item(l.text) != item(l.partner.text) {
			recast = append(recast, differenceOf(l.from, l, l.partner))
		}
	}
	for _, l := range unmatched(lines[1]) {
		recast = append(recast, differenceOf(l.from, nil, l))
	}
	return recast
}

// linesOf returns one side's lines, in the order of the text.
func linesOf(diffs []*diffing.Difference, side int) (lines []*textLine) {
	for _, d := range diffs {
		s := sideOf(d, side)
		number, offset := s.Line, s.Offset-int64(s.Start)
		for text := range strings.Lines(string(s.Data)) {
			lines = append(lines, &textLine{from: d, text: text, number: number, offset: offset})
			number, offset = number+1, offset+int64(len(text))
		}
	}
	slices.SortStableFunc(lines, byNumber)
	return lines
}

func byNumber(a, b *textLine) int { return cmp.Compare(a.number, b.number) }

func isSorted(lines []*textLine) bool {
	return slices.IsSortedFunc(lines, func(a, b *textLine) int { return cmp.Compare(a.text, b.text) })
}

// inPieces tells whether one line was so long that it was compared in parts.
func inPieces(lines []*textLine) bool {
	return len(slices.CompactFunc(slices.Clone(lines), func(a, b *textLine) bool { return a.number == b.number })) < len(lines)
}

func countWords(lines []*textLine) map[string]int {
	counts := map[string]int{}
	for _, l := range lines {
		for _, word := range wordList(l.text) {
			counts[word]++
		}
	}
	return counts
}

// item returns a line without the ending that the last of a list lacks.
func item(text string) string { return strings.TrimRight(text, ",\n") }

// orderOf returns a shuffle in which each line that changed is cut down to its key.
func orderOf(changed pair[[]*textLine], shuffles []*diffing.Difference) *diffing.Difference {
	var sides pair[*textLine]
	for side := range sides {
		moved := linesOf(shuffles, side)
		for _, l := range moved {
			l.key = item(l.text)
		}
		all := slices.Concat(changed[side], moved)
		slices.SortStableFunc(all, byNumber)
		all = slices.CompactFunc(all, func(a, b *textLine) bool { return a.number == b.number })
		var text strings.Builder
		for _, l := range all {
			text.WriteString(l.key + "\n")
		}
		sides[side] = &textLine{from: all[0].from, text: text.String(), number: all[0].number, offset: all[0].offset}
	}
	d := differenceOf(sides[0].from, sides[0], sides[1])
	d.Reordered = true
	return d
}

// differenceOf returns the difference of two lines. One that is nil is placed
// where its side of origin is.
func differenceOf(origin *diffing.Difference, first, second *textLine) *diffing.Difference {
	d := &diffing.Difference{Inside: origin.Inside, Format: origin.Format, Kind: diffing.Text}
	for side, l := range [...]*textLine{first, second} {
		if l == nil {
			s := sideOf(origin, side)
			l = &textLine{number: s.Line, offset: s.Offset - int64(s.Start)}
		}
		text := l.text
		if l.partner != nil {
			text = item(text) + "\n"
		}
		*sideOf(d, side) = diffing.Side{Data: []byte(text), End: len(text), Offset: l.offset, Line: l.number}
	}
	return d
}
