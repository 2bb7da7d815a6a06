package decode

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// byStructure judges a difference by the field that holds it. It reports false if
// the field says nothing, and the text of the values must be looked at.
func (s *scanner) byStructure(file *diffing.File, d *diffing.Difference) (Leak, bool) {
	l := wholeLeak(file, d)
	first, second := l.Text(0), l.Text(1)
	l.Fields, l.InHeader = []string{string(d.Field)}, d.Format != ""
	switch {
	case d.Kind != diffing.Metadata:
		return l, false
	case !d.First.Time.IsZero() && !d.Second.Time.IsZero():
		l.Cause = s.causeOfTimes(d.First.Time, d.Second.Time)
	case d.Field == diffing.FieldOwner && s.varies(variations.UserGroup):
		l.Cause = variations.UserGroup
	case d.Field == diffing.FieldMode && s.canaries.byUmask(first, second):
		l.Cause = variations.Umask
	case d.Field == diffing.FieldUUID:
		l.Cause = clues.Random
	case d.Field == diffing.FieldInode:
		// A replay tells the file system's numbers from those that count the members.
	case d.Field == diffing.FieldMemberOrder:
		l.Shape, l.Fields, l.InHeader = Reordered, []string{clues.FieldOrder}, false
		if s.varies(variations.FileOrdering) && reversesMembers(strings.Fields(first), strings.Fields(second)) {
			l.Cause, l.Doubtful = variations.FileOrdering, true // jobs can end in reverse too
		}
	case d.Field == diffing.FieldName || d.Field == diffing.FieldLinkTarget:
		return l, false
	case d.Field == diffing.FieldCompression || d.Field == diffing.FieldLayout || d.Field == diffing.FieldBuildID ||
		d.Field == diffing.FieldChecksum || d.Field == diffing.FieldSize:
		l.Shape, l.Fields, l.InHeader = Noise, nil, false
	default:
		return l, false
	}
	if l.Cause != "" {
		l.Evidence = report.ByStructure
	}
	return l, true
}

// causeOfTimes explains two values of a field that holds a time.
func (s *scanner) causeOfTimes(first, second time.Time) string {
	zonesApart := s.clocks[1].offset() - s.clocks[0].offset()
	onClocks := s.clocks[0].holdsWall(first) && s.clocks[1].holdsWall(second)
	gap := second.Sub(first)
	switch {
	case zonesApart != 0 && (gap.Abs()-zonesApart.Abs()).Abs() < clockSlack && (!onClocks || !s.varies(variations.Time)):
		return variations.Timezone
	// The second build's checkout may be older than its commit.
	case onClocks, s.varies(variations.Time) && s.varies(variations.VCS) && s.clocks[0].holdsWall(first), s.varies(variations.Time) && (gap-s.clocks[1].from.Sub(s.clocks[0].from)).Abs() < 48*time.Hour:
		return variations.Time
	}
	return ""
}

// pairNames explains files and members that one build alone has, where the other
// has as many whose names differ from them by a value.
func (s *scanner) pairNames(leaks []Leak) []Leak {
	lone := map[string]pair[[]int]{}
	for i, l := range leaks {
		side := slices.Index([]diffing.Kind{diffing.OnlyFirst, diffing.OnlySecond}, l.Diff.Kind)
		if side < 0 {
			continue
		}
		key := ""
		if len(l.Diff.Inside) > 0 {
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
			contents.Shape = Untold
			if s.explainNames(&leaks[indexes[0][i]], &leaks[indexes[1][i]]) {
				leaks = append(leaks, contents)
			}
		}
	}
	return leaks
}

func (s *scanner) explainNames(first, second *Leak) bool {
	name := func(l *Leak) diffing.Side {
		return diffing.Side{Data: []byte(path.Join(append([]string{l.File.Path}, l.Diff.Inside...)...))}
	}
	d := &diffing.Difference{Inside: first.Diff.Inside, Kind: diffing.Metadata, Field: diffing.FieldName, First: name(first), Second: name(second)}
	found := s.scanLeaf([]*hunk{newHunk(first.File, d, s.canaries)})
	if len(found) == 0 || slices.ContainsFunc(found, func(l Leak) bool {
		return l.Cause != found[0].Cause || l.Cause == "" && l.Follows == ""
	}) {
		return false
	}
	other := second.File
	*first, *second = found[0], found[0]
	second.File = other
	return true
}
