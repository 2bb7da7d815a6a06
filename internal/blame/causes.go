package blame

import (
	"errors"
	"slices"

	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/variations"
)

// findCauses looks for what changes a step's output: an input that differs, or a variation. Pipes
// and files that are gone are made again for each replay, so what feeds those is varied with it.
func (s *search) findCauses(st step, ld lead, behind *trail) (found []*culprit) {
	here := hop{process: st.process}
	inputs, acts := s.upstream(st.process)
	for _, c := range s.mattering(st, ld, inputs, acts) {
		further := ld
		further.sure = ld.sure && !acts && len(inputs) == 1 && !s.wasHanded(st.process, ld)
		found = merge(found, through(s.follow(c, further, behind), here)...)
	}
	need := needed
	if len(found) > 0 && !s.isCheap(s.planOf(st).cost) || ld.minor {
		need = optional
	}
	var causes []string
	settled := true
	if acts || len(found) == 0 && (ld.sure || ld.blind) {
		causes, settled = s.causesOf(st, ld, need)
	}
	for _, cause := range causes {
		known := ld
		known.cause, known.sure, known.blind, known.confirmed = cause, true, false, true
		known.snippet = snippet{}
		found = merge(found, s.findOrigins(st, known, behind)...)
	}
	s.innocent[guilt{st, ""}] = settled && len(causes) == 0
	if handed := s.wasHanded(st.process, ld) || s.isFed(st.process); len(found) == 0 || handed && !ld.minor && ld.sure && s.callerIsCheap(st, behind) {
		further := ld
		further.sure, further.cleared = ld.sure && len(found) == 0, slices.Concat(ld.cleared, causes)
		found = merge(found, s.upwards(st, further, behind)...)
	}
	return found
}

func (s *search) callerIsCheap(st step, behind *trail) bool {
	caller := s.Nodes[st.process].Caller
	return caller >= 0 && s.isCheap(s.planOf(step{caller, s.goalFor(caller, behind)}).cost)
}

// upstream returns the differing files from which a process was fed, directly or through pipes and
// files that are gone. acts tells whether any process on those ways does more than copy.
func (s *search) upstream(process int) (inputs []*provenance.Content, acts bool) {
	seen := map[int]bool{process: true}
	for queue := []int{process}; len(queue) > 0; queue = queue[1:] {
		acts = acts || !s.isInert(queue[0])
		for _, input := range s.differingInputs(queue[0]) {
			if s.Compare(input.Content) == provenance.Unlike {
				if !slices.Contains(inputs, input.Content) {
					inputs = append(inputs, input.Content)
				}
				continue
			}
			for _, writer := range s.makersOf(input.Content) {
				if !seen[writer] && s.Nodes[writer].Name != "mktemp" {
					seen[writer], queue = true, append(queue, writer)
				}
			}
		}
	}
	return inputs, acts
}

// mattering returns the inputs whose second content changes a step's output. Where that cannot be
// tried, all may.
func (s *search) mattering(st step, ld lead, inputs []*provenance.Content, acts bool) []*provenance.Content {
	const mostTried = 4
	if !acts || len(inputs) > mostTried || s.Nodes[st.process].Is(toolchain.Compiler) && !s.isCheap(s.planOf(st).cost) {
		return inputs
	}
	return slices.DeleteFunc(slices.Clone(inputs), func(c *provenance.Content) bool {
		changed, settled := s.compare(st, lead{minor: ld.minor}, trial{}, trial{exchanged: []*provenance.Content{c}, inputsOnly: true, strict: true})
		return settled && changed == nil
	})
}

// causesOf returns the variations that change a step's output, with chance as one of them.
func (s *search) causesOf(st step, ld lead, need need) (causes []string, settled bool) {
	base, ok := s.base(st, need)
	if !ok {
		return nil, false
	}
	if s.isRestless(st, trial{}, base, need) {
		return bisect.Without([]string{s.causeOfUnrest(st)}, ld.cleared), true
	}
	suspects := bisect.Without(s.Varied, ld.cleared)
	var unit measure
	differs := func(set []string) (bool, bool) {
		varied, ok := s.output(st, trial{second: set, deep: true}, need)
		return ok && !unit.same(base, varied) && !s.broke(st, base, varied), ok
	}
	if slices.Contains(ld.cleared, clues.Random) || s.isChancy(st, base, fewSeeds, need) {
		// Which order a hash table takes also depends on addresses, and so on anything at all.
		// Generators stir the machine's state into their seeds as well.
		causes, unit = bisect.Without([]string{clues.Random}, ld.cleared), anyOrder
		suspects = bisect.Without(suspects, []string{variations.ASLR, variations.CPUModel, variations.Resources, variations.Scheduling})
	}
	suspects = s.withoutBreakers(st, base, suspects, need)
	guess := ld.guess
	if guess == "" && ld.shuffled {
		guess = variations.FileOrdering
	}
	if slices.Contains(suspects, guess) {
		if guilty, _ := differs([]string{guess}); guilty {
			causes, suspects = append(causes, guess), bisect.Without(suspects, []string{guess})
		}
	}
	more, settled := s.halve(suspects, differs)
	causes = append(causes, more...)
	if len(causes) == 0 && need == needed && !slices.Contains(ld.cleared, clues.Random) && len(s.differingInputs(st.process)) == 0 && !s.wasHanded(st.process, ld) &&
		!s.Nodes[st.process].Is(toolchain.Shell|toolchain.Make) && s.isChancy(st, base, mostSeeds, need) {
		causes = []string{clues.Random}
	}
	if slices.Contains(causes, variations.Time) { // these then only spell the date
		causes = bisect.Without(causes, []string{variations.Timezone, variations.Locales})
	}
	return s.repeatable(st, base, causes, need), settled
}

// isChancy tells whether a step's output follows its seed.
func (s *search) isChancy(st step, base outcome, seeds int, need need) bool {
	if !s.isCheap(s.planOf(st).cost) || !s.drawsSeeds(st.process) {
		seeds = 1
	}
	for seed := 1; seed <= seeds; seed++ {
		if other, ok := s.output(st, trial{second: []string{clues.Random}, seed: seed, deep: true}, need); !ok || !other.same(base) {
			return ok && !s.broke(st, base, other)
		}
	}
	return false
}

// repeatable keeps the causes if the replays that showed them come out the same again. A race with
// few outcomes would otherwise pass for whichever variation it happened to meet.
func (s *search) repeatable(st step, base outcome, causes []string, need need) []string {
	const rounds = 2
	for round := 1; round <= rounds && len(causes) > 0 && s.isCheap(s.planOf(st).cost) && s.overlaps(st.process); round++ {
		if again, ok := s.output(st, trial{round: round + 1}, need); ok && !again.same(base) {
			return []string{s.causeOfUnrest(st)}
		}
	}
	return causes
}

// causeOfUnrest names what makes two like replays differ.
func (s *search) causeOfUnrest(st step) string {
	if slices.Contains(s.Varied, variations.Scheduling) && s.overlaps(st.process) {
		return variations.Scheduling
	}
	return clues.Random
}

// overlaps tells whether a step ran processes side by side that no pipe joined.
func (s *search) overlaps(top int) bool {
	for id := range s.Family(top, nil) {
		children := s.Nodes[id].Children
		for i := 1; i < len(children); i++ {
			if a, b := s.Last(children[i-1]), &s.Nodes[children[i]]; b.Start < a.End && (b.In == nil || b.In == s.Nodes[id].In) && (a.In == nil || a.In == s.Nodes[id].In) {
				return true
			}
		}
	}
	return false
}

// withoutBreakers leaves out the variations under which a step fails in a replay, as when it
// cannot be moved to another folder. They would hide the rest.
func (s *search) withoutBreakers(st step, base outcome, suspects []string, need need) []string {
	breakers, _ := s.halve(suspects, func(set []string) (bool, bool) {
		varied, ok := s.output(st, trial{second: set, deep: true}, need)
		return ok && s.broke(st, base, varied), ok
	})
	return bisect.Without(suspects, breakers)
}

var errUnsettled = errors.New("a replay was not to be had")

// halve returns the names that each have an effect, and whether the replays to tell were to be had.
func (s *search) halve(names []string, shows func(set []string) (shown, settled bool)) ([]string, bool) {
	if len(names) == 0 {
		return nil, true
	}
	if shown, settled := shows(names); !shown || !settled || len(names) == 1 {
		return slices.DeleteFunc(slices.Clone(names), func(string) bool { return !shown }), settled
	}
	guilty, err := bisect.Culprits(names, func(sets ...[]string) (all []bool, err error) {
		for _, set := range sets {
			shown, settled := shows(set)
			if !settled {
				return nil, errUnsettled
			}
			all = append(all, shown)
		}
		return all, nil
	})
	return guilty, err == nil && len(guilty) > 0
}
