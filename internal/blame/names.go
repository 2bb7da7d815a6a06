package blame

import (
	"path"
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
)

// pairNames explains files and members that one build alone has, where the other
// has as many whose names differ from them by a value.
func (s *scanner) pairNames(leaks []leak) []leak {
	lone := map[string]pair[[]int]{}
	for i, l := range leaks {
		side := slices.Index([]diffing.Kind{diffing.OnlyFirst, diffing.OnlySecond}, l.diff.Kind)
		if side < 0 {
			continue
		}
		key := ""
		if len(l.diff.Inside) > 0 {
			key = l.member()
		}
		indexes := lone[key]
		indexes[side] = append(indexes[side], i)
		lone[key] = indexes
	}
	for _, indexes := range lone {
		if len(indexes[0]) != len(indexes[1]) {
			continue
		}
		for i := range indexes[0] {
			// The two were never compared, so what they hold may have causes of its own.
			contents := leaks[indexes[0][i]]
			contents.shape = untold
			if s.explainNames(&leaks[indexes[0][i]], &leaks[indexes[1][i]]) {
				leaks = append(leaks, contents)
			}
		}
	}
	return leaks
}

func (s *scanner) explainNames(first, second *leak) bool {
	name := func(l *leak) diffing.Side {
		return diffing.Side{Data: []byte(path.Join(append([]string{l.file.Path}, l.diff.Inside...)...))}
	}
	d := &diffing.Difference{Inside: first.diff.Inside, Kind: diffing.Metadata, Field: diffing.FieldName, First: name(first), Second: name(second)}
	found := s.scanLeaf([]*hunk{newHunk(first.file, d, s.canaries)})
	if len(found) == 0 || slices.ContainsFunc(found, func(l leak) bool {
		return l.cause != found[0].cause || l.cause == "" && l.follows == ""
	}) {
		return false
	}
	other := second.file
	*first, *second = found[0], found[0]
	second.file = other
	return true
}
