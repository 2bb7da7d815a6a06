package blame

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// weigh adjusts the suspects' scores to the look of a leak and to what is known.
func (q *inquiry) weigh(l *leak, scores map[string]float64) map[string]float64 {
	scores = maps.Collect(maps.All(scores))
	if l.guess != "" {
		scores[l.guess] += sure
	}
	// Where a binary's strings have changed places, some are bound to be misaligned.
	if at := slices.IndexFunc(q.samples[0].open[l.leaf()], func(other *leak) bool { return other.shape == reordered }); at >= 0 && l.diff.Kind == diffing.Binary {
		if cause := q.samples[0].open[l.leaf()][at].cause; cause != "" {
			scores[cause] += 2 * sure
			return scores
		}
	}
	// A reader whose value was found is accounted for. It leads only if nothing else does.
	for _, cause := range q.known[l.file.Path] {
		if cause != clues.Random {
			scores[cause] = min(scores[cause], sure)
		}
	}
	return scores
}

func (q *inquiry) newTrial(l *leak, scores map[string]float64) *trial {
	t := &trial{suspects: slices.Clone(q.in.Varied), known: without(q.known[l.file.Path], []string{clues.Random}), rounds: 1}
	slices.SortStableFunc(t.suspects, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	for t.plausible < len(t.suspects) && scores[t.suspects[t.plausible]] > likely {
		t.plausible++
	}
	best := 0.0
	if len(t.suspects) > 0 {
		best = scores[t.suspects[0]]
	}
	switch {
	case len(t.known) > 0 && (l.shape >= noise || l.inHeader || max(best, scores[clues.Random]) < sure):
		t.lead = among(t.suspects, t.known)
	case l.shape >= noise && len(q.found) > 0:
		t.lead = among(t.suspects, q.found)
	case scores[clues.Random] > max(best, likely):
		t.lead = []string{}
	case best > likely:
		t.lead = t.suspects[:1]
	}
	// Chance with few outcomes passes one round a quarter of the time. It shows as
	// a short value or a few things swapped, unless it is hashed.
	if size := q.extent(l); size < distinctLength && !l.inHeader || l.shape == reordered && size < 8*distinctLength {
		t.rounds++
		if best < sure {
			t.rounds++
		}
	}
	if scores[clues.Random] >= likely+1 && l.shape < noise {
		t.rounds++
	}
	return t
}

// extent returns how many bytes differ, as far as they say how many outcomes there could be.
func (q *inquiry) extent(l *leak) (size int) {
	switch l.shape {
	case words:
		return l.at[0].len()
	case reordered:
		for _, other := range q.samples[0].open[l.leaf()] {
			size += other.at[0].len()
		}
		return size
	case noise, untold:
	}
	return distinctLength
}
