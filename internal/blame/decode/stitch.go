package decode

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
)

// reunite makes one difference of a string that left one place of a binary and a
// like string that came to another. Linkers place strings by their hashes.
func reunite(diffs []*diffing.Difference) []*diffing.Difference {
	const prefix = 5
	lone := map[string]pair[[]int]{}
	for i, d := range diffs {
		for side := range 2 {
			text := bytes.TrimLeftFunc(sideOf(d, side).Changed(), func(r rune) bool { return r <= ' ' || r > '~' })
			if d.Kind == diffing.Binary && len(sideOf(d, 1-side).Changed()) == 0 && len(text) > prefix {
				indexes := lone[string(text[:prefix])]
				indexes[side] = append(indexes[side], i)
				lone[string(text[:prefix])] = indexes
			}
		}
	}
	for _, indexes := range lone {
		if len(indexes[0]) != 1 || len(indexes[1]) != 1 {
			continue
		}
		left, came := diffs[indexes[0][0]], diffs[indexes[1][0]]
		if !bytes.Equal(left.First.Changed(), came.Second.Changed()) {
			both := *left
			both.Second = came.Second
			diffs[indexes[0][0]], diffs[indexes[1][0]] = &both, nil
		}
	}
	return slices.DeleteFunc(diffs, func(d *diffing.Difference) bool { return d == nil })
}

// stitch joins the differences of a leaf that belong together: a date in UTF-16
// or a pointer may be cut into several, and base64 runs on over lines.
func stitch(diffs []*diffing.Difference) (joined []*diffing.Difference) {
	slices.SortStableFunc(diffs, func(a, b *diffing.Difference) int { return cmp.Compare(a.First.Offset, b.First.Offset) })
	for _, next := range diffs {
		if n := len(joined); n > 0 && next.Kind == joined[n-1].Kind && (next.Kind == diffing.Binary || !next.Reordered && runsOn(joined[n-1])) {
			both := *joined[n-1]
			first, gapA, okA := extend(both.First, next.First)
			second, gapB, okB := extend(both.Second, next.Second)
			if okA && okB && (next.Kind == diffing.Text || bytes.Equal(gapA, gapB)) {
				both.First, both.Second = first, second
				joined[n-1] = &both
				continue
			}
		}
		joined = append(joined, next)
	}
	return joined
}

// runsOn tells whether a text ends in a full line of some encoding.
func runsOn(d *diffing.Difference) bool {
	const shortest = 32
	data := d.Second.Data
	end := span{len(data), len(data)}
	return d.Kind == diffing.Text && !d.Reordered && slices.ContainsFunc(encodings[1:], func(e encoding) bool { return stretchOf(data, end, e.uses).len() >= shortest })
}

// extend returns a side that reaches to the end of the next, and the bytes
// between their changes.
func extend(side, next diffing.Side) (joined diffing.Side, gap []byte, ok bool) {
	start := side.Start + int(next.Offset-side.Offset)
	if len(next.Data) == 0 {
		return side, nil, true
	}
	if start < side.End || start-next.Start > len(side.Data) || len(side.Data) == 0 || start+len(next.Data) > maxEncoded {
		return side, nil, false
	}
	kept := min(start, len(side.Data))
	side.Data = slices.Concat(side.Data[:kept], next.Data[next.Start-(start-kept):])
	gap, side.End = side.Data[side.End:start], start+next.End-next.Start
	return side, gap, true
}
