package blame

import (
	"slices"

	"github.com/sandrepro/sandrepro/variations"
)

// observation is what one build showed at the place of an unexplained leak.
type observation struct {
	// second names the variations that were on their second side.
	second []string
	// value stands for what the build wrote there. It is empty if that is what the
	// first build wrote.
	value string
}

// trial finds the cause of one leak from observations. It runs nothing itself.
type trial struct {
	// suspects holds all that was varied, the likeliest first. The second build is
	// the first observation.
	suspects []string
	seen     []observation
	// known lists causes already found in the same artifact. They need not be told apart.
	known []string
	// lead is what to try first: some of the suspects, or none for randomness. It
	// is nil if nothing stands out.
	lead []string
	// plausible is how many of the suspects were seen to be read.
	plausible int
	// rounds is how often the causes, and all the others, must be seen to do as they did.
	rounds int
}

// verdict is what the observations so far amount to.
type verdict struct {
	random bool
	causes []string
	// next is empty once the trial is over. Without a cause, it has then failed.
	next [][]string
}

// count returns how many observations were of a set of variations.
func (t *trial) count(second []string) (n int) {
	for _, o := range t.seen {
		if isSameSet(o.second, second) {
			n++
		}
	}
	return n
}

// showsRandomness tells whether one setting gave two results.
func (t *trial) showsRandomness() bool {
	return slices.ContainsFunc(t.seen, func(a observation) bool {
		return len(a.second) == 0 && a.value != "" || slices.ContainsFunc(t.seen, func(b observation) bool {
			// Addresses are drawn anew for each build that varies them.
			byAddresses := a.value != "" && b.value != "" && slices.Contains(a.second, variations.ASLR)
			return a.value != b.value && isSameSet(a.second, b.second) && !byAddresses
		})
	})
}

func (t *trial) judge() verdict {
	const patience = 4 // pairs of builds that may try to show a rare outcome again
	if t.showsRandomness() {
		return verdict{random: true}
	}
	var innocent, causes []string
	for _, o := range t.seen {
		if o.value == "" {
			innocent = append(innocent, o.second...)
		}
	}
	// Each build that differed has a cause among its variations.
	var groups [][]string
	for _, o := range t.seen {
		if o.value == "" {
			continue
		}
		switch group := without(o.second, innocent); {
		case len(group) == 0 && t.count(nil) < patience:
			return verdict{next: [][]string{{}, o.second}}
		case len(group) == 0:
			return verdict{} // Variations matter only together, or chance is shy.
		case len(group) == 1 || len(o.second) < len(t.suspects) && isSubset(group, t.known):
			causes = append(causes, without(group, causes)...)
		default:
			groups = append(groups, group)
		}
	}
	if len(t.seen) == 1 && t.lead != nil {
		if len(t.lead) == 0 {
			return verdict{next: [][]string{{}}}
		}
		return verdict{next: [][]string{t.lead, without(t.suspects, t.lead)}}
	}
	// So long as every build has differed, chance explains it best.
	if !slices.ContainsFunc(t.seen, func(o observation) bool { return o.value == "" }) {
		if len(t.seen) == 1 && len(t.suspects) > 1 {
			return verdict{next: [][]string{{}, t.suspects[:len(t.suspects)/2]}}
		}
		return verdict{next: [][]string{{}}}
	}
	groups = slices.DeleteFunc(groups, func(group []string) bool { return len(among(group, causes)) > 0 })
	if len(groups) > 0 {
		return verdict{next: t.halve(slices.MinFunc(groups, func(a, b []string) int { return len(a) - len(b) }))}
	}
	return t.confirm(causes)
}

// halve splits a group that holds a cause. It is the plausible ones that it
// halves, while there are any, since the cause is mostly among those.
func (t *trial) halve(group []string) [][]string {
	ranked := among(t.suspects, group)
	cut := len(ranked) / 2
	if n := len(among(ranked, t.suspects[:t.plausible])); n > 0 {
		cut = min((n+1)/2, cut)
	}
	return [][]string{ranked[:cut], ranked[cut:]}
}

// confirm asks for the causes alone, and for all the others, until both have
// been seen often enough.
func (t *trial) confirm(causes []string) verdict {
	others := without(t.suspects, causes)
	var alone, rest int
	repeated := false
	for _, o := range t.seen[1:] {
		switch {
		case o.value == "" && isSubset(others, o.second):
			rest++
		case o.value != "" && isSubset(o.second, causes):
			alone++
			repeated = repeated || o.value == t.seen[0].value || t.count(o.second) > 1 || isSubset(causes, t.known)
		}
	}
	var next [][]string
	if alone < t.rounds || !repeated {
		next = append(next, causes)
	}
	if rest < t.rounds {
		next = append(next, others)
	}
	if len(next) > 0 {
		return verdict{next: next}
	}
	return verdict{causes: causes}
}
