package blame

import (
	"cmp"
	"crypto/sha256"
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/variations"
)

// sample is how one build differs from the first, beyond what values explain.
type sample struct {
	second []string
	// open holds the unexplained leaks by leaf, in order of position.
	open map[string][]*leak
	// differing, troubled, missing and timed hold the artifacts that have any leak,
	// that have such a leak, that the build lacks, and that show the clock.
	differing, troubled, missing, timed map[string]bool
	// added holds, by folder or container, the leaves that the first build lacks.
	added map[string][]string
}

func newSample(second []string, leaks []leak) *sample {
	s := &sample{
		second: second, open: map[string][]*leak{}, added: map[string][]string{},
		differing: map[string]bool{}, troubled: map[string]bool{}, missing: map[string]bool{}, timed: map[string]bool{},
	}
	for _, l := range leaks {
		if l.cause == "" && l.follows == "" || l.shape == reordered {
			s.open[l.leaf()] = append(s.open[l.leaf()], &l)
			s.troubled[l.file.Path] = true
			if l.diff.Kind == diffing.OnlySecond {
				s.added[l.member()] = append(s.added[l.member()], l.leaf())
			}
		}
		if d := l.file.Differences[0]; d.Kind == diffing.OnlyFirst && len(d.Inside) == 0 {
			s.missing[l.file.Path] = true
		}
		s.differing[l.file.Path] = true
		s.timed[l.file.Path] = s.timed[l.file.Path] || l.cause == variations.Time
	}
	for _, open := range s.open {
		slices.SortStableFunc(open, func(a, b *leak) int { return cmp.Compare(a.offsets().start, b.offsets().start) })
	}
	return s
}

// tally returns that of a leaf.
func (s *sample) tally(leaf string) string {
	if open := s.open[leaf]; len(open) > 0 {
		return open[0].tally
	}
	return ""
}

// observe returns what stands for all that the build wrote at a leak's place, or
// nothing if that is what the first build wrote.
func (s *sample) observe(l *leak, original *sample) string {
	near := s.open[l.leaf()]
	switch {
	case l.shape == untold && (s.troubled[l.file.Path] || l.diff.Kind == diffing.OnlyFirst && s.differing[l.file.Path]), s.missing[l.file.Path]:
		return "different"
	case l.diff.Kind == diffing.OnlySecond && len(near) == 0:
		// A name that is itself the leak may have come out otherwise again.
		if added := s.added[l.member()]; len(added) > 0 && original.open[added[0]] == nil {
			return added[0]
		}
		return ""
	case l.shape == words:
		at := l.offsets()
		at = span{at.start - 1, at.end + 1}
		from, _ := slices.BinarySearchFunc(near, at.start, func(n *leak, start int) int { return cmp.Compare(n.offsets().end, start) })
		to, _ := slices.BinarySearchFunc(near, at.end, func(n *leak, end int) int { return cmp.Compare(n.offsets().start, end) })
		near = near[min(from, to):to]
	default:
		near = slices.DeleteFunc(slices.Clone(near), func(n *leak) bool { return n.shape == words })
	}
	if len(near) == 0 {
		return ""
	}
	digest := sha256.New()
	for _, n := range near {
		digest.Write([]byte(n.text(1)))
	}
	return string(digest.Sum(nil))
}
