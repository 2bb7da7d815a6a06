package diffing

import (
	"cmp"
	"maps"
	"slices"
)

// pairLeftovers pairs the members that are still waiting by content, and
// records the others as being on one side only.
func (w *archiveWalk) pairLeftovers() error {
	var left [2][]*member
	for side := range left {
		left[side] = slices.Concat(slices.Collect(maps.Values(w.waiting[side]))...)
		slices.SortFunc(left[side], func(a, b *member) int { return cmp.Compare(a.position, b.position) })
	}
	pairs, err := w.c.pairByContent(left)
	if err != nil {
		return err
	}
	for _, pair := range pairs {
		a, b := pair[0], pair[1]
		switch {
		case b == nil:
			w.c.add(w.at.member(a.name), onOneSide(OnlyFirst, a.name))
		case a == nil:
			w.c.add(w.at.member(b.name), onOneSide(OnlySecond, b.name))
		default:
			if err := w.compareRenamed(a, b); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *archiveWalk) compareRenamed(a, b *member) error {
	if err := w.comparePair(a, b); err != nil {
		return err
	}
	d := renamed(a.name, b.name)
	// If nothing else differs, the archive falls back to its bytes.
	d.Follows = isNamedByDigest(a.name) && isNamedByDigest(b.name)
	w.c.add(w.at.member(a.name), d)
	return nil
}

func renamed(first, second string) Difference {
	return fieldDifference(textField(FieldName, first), textField(FieldName, second))
}

// onOneSide gives the name as that side's data, since a name can leak too.
func onOneSide(kind Kind, name string) Difference {
	side := Side{Data: []byte(name), End: len(name)}
	if kind == OnlyFirst {
		return Difference{Kind: kind, First: side}
	}
	return Difference{Kind: kind, Second: side}
}
