package blame

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/variations"
)

// suspicions scores each cause by the best reader of it that may have fed a leak.
func (lo *locator) suspicions(l *leak, varied []string) map[string]float64 {
	return lo.suspects.get(lo.kinds(l), func() map[string]float64 {
		s := lo.newSearch(l)
		scores := map[string]float64{}
		for _, cause := range append([]string{clues.Random}, varied...) {
			if found := s.candidates(cause); len(found) > 0 {
				scores[cause] = max(found[0].score, 0)
			}
			// The command line itself, as in sh -c, may be the only script there is.
			if cause == clues.Random && s.showsRandomness() {
				scores[cause] = max(scores[cause], sure)
			}
			// With no reader in sight, having been seen to ask is still something.
			facts := rules.Clues(cause).Facts
			if slices.ContainsFunc(s.processes, func(step *step) bool { return lo.graph.nodes[step.process].observed&facts != 0 }) {
				scores[cause] += 0.1
			}
		}
		// Few causes change an order, as of the objects on a linker's command line.
		if l.shape == reordered || slices.ContainsFunc(s.processes[:min(len(s.processes), 2*nearest)], func(step *step) bool { return lo.isShuffled(step.process) }) {
			for _, cause := range [...]string{variations.FileOrdering, variations.Locales, clues.Random} {
				scores[cause] = 1.5*scores[cause] + 0.5
			}
		}
		return scores
	})
}

// showsRandomness tells whether a process on the way names a source of randomness
// in its arguments.
func (s *search) showsRandomness() bool {
	return slices.ContainsFunc(s.processes[:min(len(s.processes), 2*nearest)], func(step *step) bool {
		return s.drawsChance(strings.Join(s.graph.nodes[step.process].Args, " "))
	})
}

// drawsChance tells whether a command line holds a call, in any language, that draws a random value.
func (s *search) drawsChance(command string) bool {
	return slices.ContainsFunc(rules.Clues(clues.Random).Calls, func(call clues.Call) bool {
		return slices.Contains(call.Fields, clues.FieldDrawn) && s.patterns.matches(call.Pattern, command)
	})
}
