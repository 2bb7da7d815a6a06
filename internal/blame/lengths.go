package blame

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
)

// withoutLengths drops the changes that only follow from the lengths of a leaf's leaks.
func withoutLengths(changes []*change, leaks []leak) []*change {
	grown := growths(leaks)
	spelt := map[pair[string]]bool{}
	for _, l := range leaks {
		spelt[pair[string]{strconv.Itoa(l.at[0].len()), strconv.Itoa(l.at[1].len())}] = true
	}
	return slices.DeleteFunc(changes, func(c *change) bool {
		return c.isLength(grown) || spelt[pair[string]{strings.Join(c.rest(0), " "), strings.Join(c.rest(1), " ")}]
	})
}

// growths returns by how much the leaks of a leaf lengthen it, each alone and
// each together with those before it.
func growths(leaks []leak) map[int]bool {
	by, total := map[int]bool{}, 0
	for _, l := range leaks {
		growth := l.at[1].len() - l.at[0].len()
		total += growth
		by[growth], by[total] = true, true
	}
	delete(by, 0)
	return by
}

// isLength tells whether a change is a count that grew as a leak did, or padding.
func (c *change) isLength(growths map[int]bool) bool {
	first, second := c.text(0, c.at[0]), c.text(1, c.at[1])
	if c.touched() && len(first) != len(second) {
		first, second = strings.Join(c.rest(0), ""), strings.Join(c.rest(1), "")
	}
	if len(growths) > 0 && strings.Trim(first+second, " \x00") == "" {
		return true
	}
	if c.diff.Kind != diffing.Binary || len(first) != len(second) {
		return false
	}
	var differing []int
	for i := range len(first) {
		if first[i] != second[i] {
			differing = append(differing, int(int8(second[i]-first[i])))
		}
	}
	return len(differing) == 1 && growths[differing[0]]
}
