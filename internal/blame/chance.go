package blame

import (
	"context"
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
)

// behindChance returns the leak once for each cause, beyond the known ones, that is
// mixed with chance in it. Every build then differs, so halving cannot show them.
func (q *inquiry) behindChance(ctx context.Context, l leak, scores map[string]float64, known []string) ([]leak, error) {
	if l.inHeader {
		return nil, nil // A field holds one thing.
	}
	leaf := l.leaf()
	if q.samples[0].tally(leaf) == "" && l.diff.Kind == diffing.Text || l.shape == untold {
		return nil, nil // The first two builds differ in order alone.
	}
	if !q.tallied[leaf] && q.samples[0].tally(leaf) != "" && q.onlyShuffles(leaf) {
		q.tallied[leaf] = true
		t := q.newTrial(&l, scores)
		t.rounds = 2 // What differs in a shuffle may be a single digit.
		v, err := q.try(ctx, t, func(s *sample) string { return s.tally(leaf) })
		if err != nil || v.random {
			return nil, err
		}
		l.shape, l.fields = words, nil
		if len(v.causes) == 0 {
			return l.blamedOn([]string{report.Unknown}, ""), nil
		}
		return l.blamedOn(without(v.causes, known), report.ByRebuild), nil
	}
	if l.shape == reordered || q.tallied[leaf] {
		return nil, nil
	}
	return l.blamedOn(without(q.locator.mixedIn(&l), known), report.ByTrace), nil
}

// onlyShuffles tells whether the builds with nothing varied hold the same bytes in a leaf.
func (q *inquiry) onlyShuffles(leaf string) bool {
	plain := slices.DeleteFunc(slices.Clone(q.samples), func(s *sample) bool { return len(s.second) > 0 })
	return len(plain) > 0 && !slices.ContainsFunc(plain, func(s *sample) bool { return s.tally(leaf) != "" })
}
