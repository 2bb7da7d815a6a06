package decode

import (
	"slices"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// scanLeaf explains the differences within one file, member or section.
func (s *scanner) scanLeaf(hunks []*hunk) (leaks []Leak) {
	var changes, shuffled []*change
	var edited []*hunk
	for _, h := range hunks {
		if isShuffle(h.diff) {
			shuffled = append(shuffled, h.changes...)
		} else {
			edited, changes = append(edited, h), append(changes, h.changes...)
		}
	}
	// What has only moved is no value, whatever it looks like.
	if _, others := splitMoved(changes, nil); len(others) > 0 {
		restore := hideMovedWords(changes)
		s.findValues(edited, changes)
		restore()
	}
	for _, h := range edited {
		leaks = append(leaks, h.leaks...)
	}
	changes = withoutLengths(slices.DeleteFunc(changes, (*change).explained), leaks)
	leaked := s.canaries.wordsOf(leaks)
	moved, others := splitMoved(changes, leaked)
	if isDump(leaks) {
		var inherited []*change
		inherited, others = s.splitInherited(others)
		moved = append(moved, inherited...)
	}
	for _, c := range others {
		l := c.remainder()
		l.Guess = s.guess(&l)
		leaks = append(leaks, l)
	}
	leaks = append(leaks, s.explainMoved(append(shuffled, moved...), leaks)...)
	// Where all is in turmoil, some short value is bound to turn up.
	const turmoil = 20
	inDump, noisy := isDump(leaks), len(others)+len(moved)+len(shuffled) > turmoil
	for i := range leaks {
		if value := leaks[i].plain().Text(1); noisy && leaks[i].Evidence == report.ByValue && (len(value) < distinctLength || !readable([]byte(value))) {
			leaks[i].Doubtful = true
		}
		leaks[i].inDump = inDump
	}
	return leaks
}

// findValues explains the values in the changes of some hunks, plain or encoded.
func (s *scanner) findValues(hunks []*hunk, changes []*change) {
	s.explainValues(changes)
	for _, h := range hunks {
		s.explainEncoded(h)
	}
}

// explainValues tries each kind of value on each change, the surest first.
func (s *scanner) explainValues(changes []*change) {
	s.canaries.explainStrays(changes)
	explainers := [...]func(*change){
		s.canaries.explainParts, s.explainZone, s.explainDates, s.explainIntegerTimes,
		s.explainAddresses, s.canaries.explainNumbers, s.explainTransients,
	}
	for _, c := range changes {
		for _, explain := range explainers {
			if c.explained() {
				break
			}
			explain(c)
		}
	}
}

// explainMoved returns the leaks for what changed places in a leaf, given its others.
func (s *scanner) explainMoved(moved []*change, others []Leak) (leaks []Leak) {
	if len(moved) == 0 {
		return nil
	}
	cause := ""
	switch {
	case isDump(others):
		cause = variations.Environment
	case s.varies(variations.FileOrdering) && reversesListing(moved, s.listed()):
		cause = variations.FileOrdering
	}
	for _, c := range moved {
		l := c.remainder()
		l.Shape, l.Fields = Reordered, []string{clues.FieldOrder}
		if cause != "" {
			l.Cause, l.Evidence, l.Doubtful = cause, report.ByStructure, cause == variations.FileOrdering
			return []Leak{l}
		}
		leaks = append(leaks, l)
	}
	return leaks
}
