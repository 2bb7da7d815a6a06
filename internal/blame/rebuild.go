package blame

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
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
	// tallied holds the leaves that were searched for a value within a shuffle.
	tallied map[string]bool
	// left is the number of builds that may still run.
	left int
}

// rebuild gives a cause to each leak that lacks one, if only unknown.
func rebuild(ctx context.Context, in *Input, locator *locator, leaks []leak) ([]leak, error) {
	q := &inquiry{in: in, locator: locator, samples: []*sample{newSample(in.Varied, leaks)}, known: map[string][]string{}, tallied: map[string]bool{}}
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
		return l.blamedOn([]string{l.guess}, report.ByValue), nil
	}
	t := q.newTrial(&l, q.weigh(&l, scores))
	v, err := q.try(ctx, t, func(s *sample) string { return s.observe(&l, q.samples[0]) })
	if err != nil {
		return nil, err
	}
	causes := v.causes
	switch {
	case v.random && q.isJitter(&l, scores):
		causes = []string{variations.Time}
	case v.random:
		causes = []string{clues.Random}
	case len(causes) == 0:
		return l.blamedOn([]string{report.Unknown}, ""), nil
	}
	if q.isEcho(&l, causes, t.lead) {
		l.follows = path.Base(l.file.Path)
		return []leak{l}, nil
	}
	leaks := l.blamedOn(causes, report.ByRebuild)
	if !v.random {
		return leaks, nil
	}
	hidden, err := q.behindChance(ctx, l, scores, slices.Concat(causes, q.known[l.file.Path]))
	return append(leaks, hidden...), err
}

// isEcho tells whether a leak only reflects what is already found in its artifact.
func (q *inquiry) isEcho(l *leak, causes, lead []string) bool {
	if !isSubset(causes, q.known[l.file.Path]) {
		return false
	}
	isLayout := l.diff.Kind == diffing.Binary && l.shape == reordered
	isHeader := l.diff.Kind == diffing.Metadata && l.diff.Format != ""
	return l.shape >= noise || isLayout || isHeader || len(causes) > 1 && isSameSet(causes, lead)
}

// try builds until a trial is over, or no builds are left.
func (q *inquiry) try(ctx context.Context, t *trial, observe func(*sample) string) (verdict, error) {
	for {
		for _, s := range q.samples[len(t.seen):] {
			t.seen = append(t.seen, observation{s.second, observe(s)})
		}
		v := t.judge()
		if len(v.next) == 0 || len(v.next) > q.left {
			return v, nil
		}
		if err := q.run(ctx, v.next); err != nil {
			return v, err
		}
	}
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
