package diffing

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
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
	gaps    []Gap
	hasGap  map[string]bool
}

type entry struct {
	Difference
	order int
	// turn is how many like differences came before. The cap drops late
	// turns, so a noisy section cannot crowd out a quiet one.
	turn int
	// repeat marks a change that was made before in the same member. Those are dropped first.
	repeat bool
	fold   group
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
func (k *collector) add(at location, d Difference) { k.record(at, d, false) }

func (k *collector) record(at location, d Difference, repeat bool) {
	d.Inside, d.Format, d.Note = at.inside, at.format, joinNotes(at.note, d.Note)
	if !d.Follows {
		k.found++
		k.digests.noteChanged(d)
	}
	if e := k.keep(d); e != nil && at.note != "" && !d.Follows && !k.warned[at.note] {
		// Damage or a limit casts doubt on all the rest, so it is told first.
		e.turn, e.order, k.warned[at.note] = -1, len(k.warned)-math.MaxInt32, true
	} else if e != nil {
		e.repeat = repeat
	}
	if len(k.entries)/2 > k.max {
		k.prune()
	}
}

// changeSet holds the changes that were met in one member's content.
type changeSet struct {
	seen  map[[2]uint64]bool
	count int
	// full is set once there are too many distinct ones to look at more.
	full bool
}

// addChange records one of a member's changes. Past the cap it still tells a new
// change from a repeat, so that 30,000 dates do not hide the host name after them.
func (k *collector) addChange(at location, set *changeSet, build func() Difference) {
	if !set.full && len(set.seen) > k.max {
		set.full = true
		k.leave(at.inside, k.capNote())
	}
	if set.full {
		k.omitted++
		return
	}
	if set.seen == nil {
		set.seen = map[[2]uint64]bool{}
	}
	d := build()
	key := [2]uint64{hashOf(changedWords(d.First)), hashOf(changedWords(d.Second))}
	repeat := set.seen[key] && !strings.Contains(d.Note, cutNote)
	set.seen[key] = true
	if set.count++; repeat && set.count > k.max {
		k.omitted++
		return
	}
	k.record(at, d, repeat)
}

// changedWords widens a change to whole words: 1 and 2 may end a date or a count.
func changedWords(s Side) []byte {
	for s.Start > 0 && isWordRune(rune(s.Data[s.Start-1])) {
		s.Start--
	}
	for s.End < len(s.Data) && isWordRune(rune(s.Data[s.End])) {
		s.End++
	}
	return s.Changed()
}

func (k *collector) capNote() string {
	return blob.LimitError{Limit: int64(k.max), Of: "differences"}.Error()
}

// leave records that a part was not examined to its end. Past the cap, the
// whole file stands for further parts.
func (k *collector) leave(inside []string, why string) {
	if len(k.gaps) >= k.max {
		inside = nil
	}
	if k.hasGap == nil {
		k.hasGap = map[string]bool{}
	}
	if key := strings.Join(inside, "\x00"); !k.hasGap[key] {
		k.gaps, k.hasGap[key] = append(k.gaps, Gap{inside, why}), true
	}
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
	if !d.Follows && strings.Contains(d.Note, cutNote) {
		k.leave(d.Inside, cutNote)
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
		return cmp.Or(falseFirst(a.Follows, b.Follows), falseFirst(a.repeat, b.repeat), cmp.Compare(a.turn, b.turn), cmp.Compare(a.order, b.order))
	})
	for _, e := range k.entries[k.max:] {
		delete(k.folds, e.fold)
		if !e.Follows {
			k.omitted++
		}
		if !e.Follows && !e.repeat {
			k.leave(e.Inside, k.capNote())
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
	slices.SortFunc(k.entries, func(a, b *entry) int { return cmp.Compare(a.order, b.order) })
	k.entries = withoutOverlaps(k.entries)
	k.prune()
	slices.SortFunc(k.entries, func(a, b *entry) int {
		return cmp.Or(falseFirst(a.Follows, b.Follows), cmp.Compare(a.order, b.order))
	})
	for _, e := range k.entries {
		differences = append(differences, e.Difference)
	}
	return differences, k.omitted
}
