package diffing

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// excerptBudget is how many bytes of long excerpts one file may have.
const excerptBudget = 16 << 20

// collector gathers one file's differences, folds like ones and keeps their
// number under a cap.
type collector struct {
	max int
	// found counts the differences that follow from no other, kept or not.
	found   int
	added   int
	omitted int
	// held counts the bytes of the excerpts taken so far.
	held    int
	entries []*entry
	folds   map[group]*entry
	turns   map[group]int
	warned  map[string]bool
	digests digestLedger
}

type entry struct {
	Difference
	order int
	// turn is how many like differences came before. The cap drops late
	// turns, so a noisy section cannot crowd out a quiet one.
	turn int
	fold group
}

// group names differences that are alike.
type group struct {
	scope   string
	kind    Kind
	format  Format
	field   Field
	follows bool
	change  string
}

// add records d at a place.
func (k *collector) add(at place, d Difference) {
	d.Inside, d.Format, d.Note = at.inside, at.format, joinNotes(at.note, d.Note)
	if !d.Follows {
		k.found++
		k.digests.noteChanged(d)
	}
	if e := k.keep(d); e != nil && at.note != "" && !d.Follows && !k.warned[at.note] {
		// Damage or a limit casts doubt on all the rest, so it is told first.
		e.turn, e.order, k.warned[at.note] = -1, len(k.warned)-math.MaxInt32, true
	}
	if len(k.entries)/2 > k.max {
		k.prune()
	}
}

// admits counts a difference in one member's content, and reports whether it
// could be kept. If not, it need not be built.
func (k *collector) admits(taken *int) bool {
	if *taken++; *taken > k.max {
		k.omitted++
	}
	return *taken <= k.max
}

func joinNotes(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "; " + b
}

// keep returns the new entry, or nil if d was folded into another.
func (k *collector) keep(d Difference) *entry {
	if k.folds == nil {
		k.folds, k.turns, k.warned = map[group]*entry{}, map[group]int{}, map[string]bool{}
	}
	if k.held > excerptBudget {
		d = shortened(d)
	}
	like := groupOf(d)
	e := &entry{Difference: d, order: k.added}
	if d.Kind == Metadata || d.Follows {
		e.fold = like
		if !d.Follows {
			e.fold.change = changeOf(d)
		}
		if example := k.folds[e.fold]; example != nil {
			example.Count = max(example.Count, 1) + max(d.Count, 1)
			return nil
		}
		k.folds[e.fold] = e
	}
	e.turn = turnOf(d, k.turns[like])
	k.turns[like]++
	k.added++
	k.held += len(d.First.Data) + len(d.Second.Data)
	k.entries = append(k.entries, e)
	return e
}

// shortened cuts a difference's excerpts to what a line of text needs.
func shortened(d Difference) Difference {
	const most = 1 << 10
	for _, s := range []*Side{&d.First, &d.Second} {
		if end := s.Start + most; len(s.Data) > end {
			if s.End > end && !strings.Contains(d.Note, cutNote) {
				d.Note = joinNotes(d.Note, cutNote)
			}
			s.Data, s.End = slices.Clone(s.Data[:end]), min(s.End, end)
		}
	}
	return d
}

// turnOf lets a field, which is one entry for many members, go before their contents.
func turnOf(d Difference, earlier int) int {
	if d.Kind == Metadata {
		return earlier
	}
	return earlier + 1
}

// groupOf groups content by its member, and all else by the member's container.
func groupOf(d Difference) group {
	scope := d.Inside
	if d.Kind != Text && d.Kind != Binary && len(scope) > 0 && d.Field != FieldBuildID {
		scope = scope[:len(scope)-1]
	}
	return group{scope: strings.Join(scope, "\x00"), kind: d.Kind, format: d.Format, field: d.Field, follows: d.Follows}
}

// prune drops the entries past the cap.
func (k *collector) prune() {
	if len(k.entries) <= k.max {
		return
	}
	slices.SortFunc(k.entries, func(a, b *entry) int {
		return cmp.Or(falseFirst(a.Follows, b.Follows), cmp.Compare(a.turn, b.turn), cmp.Compare(a.order, b.order))
	})
	for _, e := range k.entries[k.max:] {
		delete(k.folds, e.fold)
		if !e.Follows {
			k.omitted++
		}
	}
	k.entries = slices.Delete(k.entries, k.max, len(k.entries))
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// finish returns the differences in the order found, those that follow last.
func (k *collector) finish() (differences []Difference, omitted int) {
	for _, d := range k.digests.settle() {
		k.keep(d)
	}
	k.prune()
	slices.SortFunc(k.entries, func(a, b *entry) int {
		return cmp.Or(falseFirst(a.Follows, b.Follows), cmp.Compare(a.order, b.order))
	})
	for _, e := range k.entries {
		differences = append(differences, e.Difference)
	}
	return differences, k.omitted
}
