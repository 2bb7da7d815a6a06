package blame

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// inquiry settles by further builds what values and structure have left.
type inquiry struct {
	in      *Input
	locator *locator
	samples []*sample
	// known holds the causes found so far in each artifact, and found those in any.
	known map[string][]string
	found []string
	left  int
}

// rebuild gives a cause to each leak that lacks one, if only unknown.
func rebuild(ctx context.Context, in *Input, locator *locator, leaks []leak) ([]leak, error) {
	q := &inquiry{in: in, locator: locator, samples: []*sample{newSample(in.Varied, leaks)}, known: map[string][]string{}}
	if in.Rebuild != nil {
		q.left = in.MaxRebuilds
	}
	var settled, open []leak
	seen := map[string]bool{}
	for _, l := range leaks {
		switch {
		case l.cause != "" || l.follows != "":
			settled = append(settled, q.note(l))
		case l.shape == words:
			open = append(open, l)
		case !seen[l.leaf()]: // These are observed by the leaf.
			seen[l.leaf()], open = true, append(open, l)
		}
	}
	// Text says most about where to look, and noise often follows from it.
	slices.SortStableFunc(open, func(a, b leak) int { return cmp.Compare(a.shape, b.shape) })
	for _, l := range open {
		found, err := q.settle(ctx, l)
		if err != nil {
			return nil, err
		}
		for _, l := range found {
			settled = append(settled, q.note(l))
		}
	}
	return settled, nil
}

func (q *inquiry) note(l leak) leak {
	if known := q.known[l.file.Path]; l.cause != "" && l.cause != report.Unknown && !slices.Contains(known, l.cause) {
		q.known[l.file.Path] = append(known, l.cause)
		q.found = append(q.found, without([]string{l.cause}, q.found)...)
	}
	return l
}

// settle returns the leak once for each of its causes.
func (q *inquiry) settle(ctx context.Context, l leak) ([]leak, error) {
	scores := q.locator.suspicions(&l, q.in.Varied)
	if l.goodGuess && scores[l.guess] >= sure && slices.Contains(q.in.Varied, l.guess) {
		l.cause, l.evidence = l.guess, report.ByValue
		return []leak{l}, nil
	}
	t := q.newTrial(&l, q.weigh(&l, scores))
	for {
		for _, s := range q.samples[len(t.seen):] {
			t.seen = append(t.seen, s.observe(&l, q.samples[0]))
		}
		v := t.judge()
		if len(v.next) == 0 || len(v.next) > q.left {
			return q.conclude(l, v, t, scores), nil
		}
		if err := q.run(ctx, v.next); err != nil {
			return nil, err
		}
	}
}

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
		if cause != variations.Random {
			scores[cause] = min(scores[cause], sure)
		}
	}
	return scores
}

func (q *inquiry) newTrial(l *leak, scores map[string]float64) *trial {
	t := &trial{suspects: slices.Clone(q.in.Varied), known: without(q.known[l.file.Path], []string{variations.Random}), rounds: 1}
	slices.SortStableFunc(t.suspects, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	for t.plausible < len(t.suspects) && scores[t.suspects[t.plausible]] > likely {
		t.plausible++
	}
	best := 0.0
	if len(t.suspects) > 0 {
		best = scores[t.suspects[0]]
	}
	switch {
	case len(t.known) > 0 && (l.shape >= noise || max(best, scores[variations.Random]) < sure):
		t.lead = without(t.suspects, without(t.suspects, t.known))
	case l.shape >= noise && len(q.found) > 0:
		t.lead = without(t.suspects, without(t.suspects, q.found))
	case scores[variations.Random] > max(best, likely):
		t.lead = []string{}
	case best > likely:
		t.lead = t.suspects[:1]
	}
	// Chance with few outcomes passes one round a quarter of the time. It shows as
	// a short value or a few things swapped, unless it is hashed.
	if size := q.extent(l); size < distinctLength || l.shape == reordered && size < 8*distinctLength {
		t.rounds++
		if best < sure {
			t.rounds++
		}
	}
	if scores[variations.Random] >= likely+1 && l.shape < noise {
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

func (q *inquiry) run(ctx context.Context, sets [][]string) error {
	var experiments []Experiment
	for _, second := range sets {
		experiments = append(experiments, Experiment{Second: second, Purpose: purpose(second, q.in.Varied)})
	}
	q.left -= len(experiments)
	outcomes, err := q.in.Rebuild(ctx, experiments)
	if err != nil {
		return err
	}
	for i, outcome := range outcomes {
		if outcome.Differences == nil {
			q.left = 0 // A build that fails now and then supports no conclusion.
			continue
		}
		q.samples = append(q.samples, newSample(sets[i], q.locator.reopenFractions(scan(q.in, sets[i], outcome.Differences.Files))))
	}
	return nil
}

func purpose(second, varied []string) string {
	switch others := without(varied, second); {
	case len(second) == 0:
		return "nothing varied"
	case len(others) == 0:
		return "all varied"
	case len(others) < len(second)-1:
		return "all but " + strings.Join(others, ", ") + " varied"
	}
	return strings.Join(second, ", ") + " varied"
}

func (q *inquiry) conclude(l leak, v verdict, t *trial, scores map[string]float64) (leaks []leak) {
	causes := v.causes
	switch {
	case v.random && q.isJitter(&l, scores):
		causes = []string{variations.Time}
	case v.random:
		causes = []string{variations.Random}
	case len(causes) == 0:
		l.cause = report.Unknown
		return []leak{l}
	}
	if isSubset(causes, q.known[l.file.Path]) && (l.shape >= noise || l.diff.Kind == diffing.Binary && l.shape == reordered || l.diff.Kind == diffing.Metadata && l.diff.Format != "" || len(causes) > 1 && isSameSet(causes, t.lead)) {
		l.follows = path.Base(l.file.Path)
		return []leak{l}
	}
	for _, cause := range causes {
		l.cause, l.evidence = cause, report.ByRebuild
		leaks = append(leaks, l)
	}
	if v.random && l.shape == words {
		for _, cause := range without(q.locator.digested(&l), slices.Concat(causes, q.known[l.file.Path])) {
			l.cause, l.evidence = cause, report.ByTrace
			leaks = append(leaks, l)
		}
	}
	if v.random && q.exceedsShuffle(&l) {
		l.cause, l.evidence = report.Unknown, ""
		leaks = append(leaks, l)
	}
	return leaks
}

// exceedsShuffle tells whether chance only reorders a text, while the first two
// builds also disagree on what is in it. Something else then hides in the shuffle.
func (q *inquiry) exceedsShuffle(l *leak) bool {
	// Of a long line or stretch the comparison keeps only parts, which cannot be counted.
	const whole = 2048
	cut := l.file.Omitted > 0 || slices.ContainsFunc(q.samples[0].open[l.leaf()], func(l *leak) bool { return l.offsets().end > whole })
	if l.diff.Kind != diffing.Text || cut || len(without(q.known[l.file.Path], []string{variations.Random})) > 0 {
		return false
	}
	shuffled := false
	for _, s := range q.samples[1:] {
		if open := s.open[l.leaf()]; len(s.second) == 0 && len(open) > 0 {
			if shuffled = sameBytes(open); !shuffled {
				return false
			}
		}
	}
	return shuffled && !sameBytes(q.samples[0].open[l.leaf()])
}

// sameBytes tells whether both sides of the stretches hold the same bytes, in any order.
func sameBytes(leaks []*leak) bool {
	var counts [2][256]int
	for _, l := range leaks {
		for side := range counts {
			for _, b := range []byte(l.text(side)) {
				counts[side][b]++
			}
		}
	}
	return counts[0] == counts[1]
}

// isJitter tells whether what looks random is the clock: rebuilds start at one
// instant, but do not reach each step in the same fraction of a second.
func (q *inquiry) isJitter(l *leak, scores map[string]float64) bool {
	if scores[variations.Random] >= likely || l.shape == words && q.locator.grain(l) > time.Second {
		return false
	}
	if !q.samples[0].timed[l.file.Path] {
		return scores[variations.Time] >= sure
	}
	return l.shape >= noise && !slices.ContainsFunc(q.samples, func(s *sample) bool {
		return s.observe(l, q.samples[0]).value != "" && !s.timed[l.file.Path]
	})
}
