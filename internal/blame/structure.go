package blame

import (
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// byStructure judges a difference by the field that holds it. It reports false if
// the field says nothing, and the text of the values must be looked at.
func (s *scanner) byStructure(file *diffing.File, d *diffing.Difference) (leak, bool) {
	l := wholeLeak(file, d)
	first, second := l.text(0), l.text(1)
	l.fields, l.inHeader = []string{string(d.Field)}, d.Format != ""
	switch {
	case d.Kind != diffing.Metadata:
		return l, false
	case !d.First.Time.IsZero() && !d.Second.Time.IsZero():
		l.cause = s.causeOfTimes(d.First.Time, d.Second.Time)
	case d.Field == diffing.FieldOwner && s.varies(variations.UserGroup):
		l.cause = variations.UserGroup
	case d.Field == diffing.FieldMode && s.canaries.byUmask(first, second):
		l.cause = variations.Umask
	case d.Field == diffing.FieldInode:
		// A rebuild tells the file system's numbers from those that count the members.
	case d.Field == diffing.FieldMemberOrder:
		l.shape, l.fields, l.inHeader = reordered, []string{clues.FieldOrder}, false
		if s.varies(variations.FileOrdering) && reversesMembers(strings.Fields(first), strings.Fields(second)) {
			l.cause = variations.FileOrdering
		}
	case d.Field == diffing.FieldName || d.Field == diffing.FieldLinkTarget:
		return l, false
	case d.Field == diffing.FieldCompression || d.Field == diffing.FieldLayout || d.Field == diffing.FieldBuildID ||
		d.Field == diffing.FieldChecksum || d.Field == diffing.FieldSize:
		l.shape, l.fields, l.inHeader = noise, nil, false
	default:
		return l, false
	}
	if l.cause != "" {
		l.evidence = report.ByStructure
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
	case onClocks, s.varies(variations.Time) && (gap-s.clocks[1].from.Sub(s.clocks[0].from)).Abs() < 48*time.Hour:
		return variations.Time
	}
	return ""
}
