package diffing

import (
	"cmp"
	"slices"
	"strings"
)

// orderShown is how many names show each side's order.
const orderShown = 8

// memberOrder holds the positions of members that both archives have.
type memberOrder []orderedMember

type orderedMember struct {
	name     string
	position [2]int
}

func (o *memberOrder) add(a, b *member) {
	*o = append(*o, orderedMember{a.Name, [2]int{a.Position, b.Position}})
}

// difference shows both orders from the place where they part, and counts the
// members that are in another place.
func (o memberOrder) difference() (d Difference, differs bool) {
	var names [2][]string
	for side := range names {
		slices.SortFunc(o, func(x, y orderedMember) int { return cmp.Compare(x.position[side], y.position[side]) })
		for _, m := range o {
			names[side] = append(names[side], m.name)
		}
	}
	first, moved := len(o), 0
	for i := range o {
		if names[0][i] != names[1][i] {
			first = min(first, i)
			moved++
		}
	}
	show := func(side int) Side {
		data := []byte(strings.Join(names[side][first:min(first+orderShown, len(o))], "\n"))
		return Side{Data: data, End: len(data)}
	}
	return Difference{Kind: Metadata, Field: FieldMemberOrder, Reordered: true, Count: moved, First: show(0), Second: show(1)}, moved > 0
}
