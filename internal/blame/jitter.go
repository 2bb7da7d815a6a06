package blame

import (
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/variations"
)

// grain returns the finest step of the clock that a leak can show. It is zero
// unless all its readers are runs of date, whose arguments tell.
func (lo *locator) grain(l *leak) time.Duration {
	return lo.grains.get(lo.kinds(l), func() time.Duration {
		var grains []time.Duration
		for _, c := range lo.newSearch(l).candidates(variations.Time) {
			n := &lo.graph.nodes[c.step.process]
			switch args := strings.Join(n.Args, " "); {
			case n.name != "date", lo.patterns.matches(`%[-_\d]*N|[ =I]ns\b`, args):
				return 0
			case strings.Contains(args, " +") && !lo.patterns.matches(`%[-_^#\dEO]*[sSTrcX]`, args):
				grains = append(grains, time.Minute)
			default:
				grains = append(grains, time.Second)
			}
		}
		if len(grains) == 0 {
			return 0
		}
		return slices.Min(grains)
	})
}

// reopenFractions adds an unexplained leak for digits that passed for a fraction
// of a second, though nothing that fed them reads the clock so finely.
func (lo *locator) reopenFractions(leaks []leak) []leak {
	fraction := lo.patterns.get(`(?:^(\d{10})[.,]?|:\d\d[.,])(\d+)`)
	clock := newClock(lo.in.First.Trace, time.UTC)
	for _, l := range leaks {
		if l.cause != variations.Time || l.inHeader || l.decoded != nil {
			continue
		}
		a, b := fraction.FindStringSubmatchIndex(l.text(0)), fraction.FindStringSubmatchIndex(l.text(1))
		if a == nil || b == nil || a[2] >= 0 && !clock.holdsUnix(uint64(number(l.text(0)[:a[3]]))) {
			continue
		}
		rest := leak{file: l.file, diff: l.diff}
		for side, match := range [...][]int{a, b} {
			rest.at[side] = span{l.at[side].start + match[4], l.at[side].start + match[5]}
		}
		if rest.text(0) != rest.text(1) && lo.grain(&l) > 0 {
			leaks = append(leaks, rest)
		}
	}
	return leaks
}

// isJitter tells whether what looks random is the clock: rebuilds start at one
// instant, but do not reach each step in the same fraction of a second.
func (q *inquiry) isJitter(l *leak, scores map[string]float64) bool {
	if scores[clues.Random] >= likely || l.shape == words && q.locator.grain(l) > time.Second {
		return false
	}
	if !q.samples[0].timed[l.file.Path] {
		return scores[variations.Time] >= sure
	}
	return l.shape >= noise && !slices.ContainsFunc(q.samples, func(s *sample) bool {
		return s.observe(l, q.samples[0]) != "" && !s.timed[l.file.Path]
	})
}
