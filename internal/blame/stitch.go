package blame

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
)

// stitch joins the binary differences of a leaf that lie close together, since a
// date in UTF-16 or a pointer may be cut into several.
func stitch(diffs []*diffing.Difference) (joined []*diffing.Difference) {
	slices.SortStableFunc(diffs, func(a, b *diffing.Difference) int { return cmp.Compare(a.First.Offset, b.First.Offset) })
	for _, next := range diffs {
		if n := len(joined); n > 0 && next.Kind == diffing.Binary && joined[n-1].Kind == diffing.Binary {
			both := *joined[n-1]
			first, gapA := extend(both.First, next.First)
			second, gapB := extend(both.Second, next.Second)
			if gapA != nil && gapB != nil && bytes.Equal(gapA, gapB) {
				both.First, both.Second = first, second
				joined[n-1] = &both
				continue
			}
		}
		joined = append(joined, next)
	}
	return joined
}

// extend returns a side that reaches to the end of the next, and the bytes
// between their changes. Those are nil if the two cannot be joined.
func extend(side, next diffing.Side) (diffing.Side, []byte) {
	const longest = 512
	start := side.Start + int(next.Offset-side.Offset)
	if start < side.End || start > len(side.Data) || len(side.Data) == 0 || start+len(next.Data) > longest {
		return side, nil
	}
	gap := side.Data[side.End:start]
	side.Data, side.End = slices.Concat(side.Data[:start], next.Data[next.Start:]), start+next.End-next.Start
	return side, gap
}
