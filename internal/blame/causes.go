package blame

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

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
	inputs, acts, cost := s.upstream(st)
	for _, c := range s.mattering(st, ld, inputs, acts) {
		further := ld
		further.sure = ld.sure && !acts && len(inputs) == 1 && !s.wasHanded(st.process, ld)
		found = merge(found, through(s.follow(c, further, behind), here)...)
	}
	answers, heard := s.byAnswers(st, ld, behind)
	found = merge(found, through(heard, here)...)
	need, slow := needed, !s.isCheap(s.planOf(st).cost)
	if len(found) == 0 && !s.isCheap(cost) && !s.Thorough {
		found = through(s.knownBehind(st), here)
		slow = slow || len(found) > 0
	}
	if ld.minor || len(found) > 0 && (slow || s.isTool(st.process)) || slow && ld.beside && ld.blind {
		need = spare
	}
	var causes []string
	settled := true
	q := inquest{search: s, step: st, pinned: s.pinsOf(st, answers), need: need}
	// A generator is quick to run and slow to compile, so it is tried by itself first.
	if acts && !s.isInert(st.process) && !slow && !s.isCheap(cost) && !s.Thorough {
		causes, _ = q.causes(ld)
	}
	if q.deep = true; len(causes) == 0 && (acts || len(found) == 0 && (ld.sure || ld.blind)) {
		causes, settled = q.causes(ld)
	}
	for _, cause := range causes {
		known := ld
		known.cause, known.sure, known.blind, known.confirmed = cause, true, false, true
		found = merge(found, s.findOrigins(st, known, behind)...)
	}
	if len(found) == 0 && settled && need == needed && (ld.sure || ld.blind) && !slices.Contains(ld.cleared, clues.Random) {
		found = s.byNames(st, ld, behind)
	}
	s.innocent[guilt{st, ""}] = settled && len(causes) == 0
	if handed := s.wasHanded(st.process, ld) || s.isFed(st.process); len(found) == 0 || handed && !ld.minor && ld.sure && s.callerIsCheap(st, behind) {
		further := ld
		further.sure, further.cleared = ld.sure && len(found) == 0, slices.Concat(ld.cleared, causes)
		found = merge(found, s.upwards(st, further, behind)...)
	}
	return found
}

// knownBehind returns the proven culprits whose commands fed a step's goal through files that are
// gone, as in a loop that overwrites them. What a script heard from a child need not have come this way.
func (s *search) knownBehind(st step) (found []*culprit) {
	const furthest = 5000
	command := func(id int) string { return s.Nodes[id].Dir + "\x00" + strings.Join(s.Nodes[id].Args, "\x00") }
	known := map[string][]*culprit{}
	for _, culprits := range s.explained {
		for _, c := range culprits {
			if c.proven && c.process != st.process && len(s.Nodes[c.process].Children) == 0 {
				known[command(c.process)] = merge(known[command(c.process)], c)
			}
		}
	}
	seen := map[int]bool{}
	for queue := slices.Clone(st.goal.Writers); len(known) > 0 && len(queue) > 0 && len(seen) < furthest; queue = queue[1:] {
		if id := queue[0]; !seen[id] {
			seen[id], found = true, merge(found, known[command(id)]...)
			for _, input := range s.Nodes[id].Inputs {
				if s.Compare(input.Content) == provenance.Transient && !s.isAnswer(id, input.Content) {
					queue = append(queue, input.Writers...)
				}
			}
		}
	}
	return found
}

// byAnswers tries first those children of a script that are known to read the machine, since each is
// far quicker to replay than the script. It returns the answers that vary, and the culprits of
// those that reach the output.
func (s *search) byAnswers(st step, ld lead, behind *trail) (answers []answer, found []*culprit) {
	for _, input := range s.inputsOf(st) {
		if s.isAnswer(st.process, input.Content) && s.hasReader(input.Content) {
			further := lead{cleared: ld.cleared, minor: ld.minor}
			if culprits := s.follow(input.Content, further, behind); len(culprits) > 0 {
				answers = append(answers, answer{input.Content, culprits})
			}
		}
	}
	var causes []string
	for _, a := range answers {
		causes = append(causes, bisect.Without(causesIn(a.culprits), causes)...)
	}
	for _, cause := range slices.Compact(causes) {
		var own []answer
		for _, a := range answers {
			own = append(own, answer{a.Content, slices.DeleteFunc(slices.Clone(a.culprits), func(c *culprit) bool { return c.cause != cause })})
		}
		reached, settled := s.exchange(st, lead{cause: cause, sure: true, confirmed: true, minor: ld.minor}, own)
		if !settled {
			return nil, nil
		}
		found = merge(found, reached...)
	}
	return answers, found
}

// hasReader tells whether a pipeline holds a program that is known to read the machine.
func (s *search) hasReader(c *provenance.Content) bool {
	return slices.ContainsFunc(c.Writers, func(id int) bool {
		n := &s.Nodes[id]
		return !s.drawsName(id) && !n.Is(toolchain.Compiler|toolchain.Incremental) &&
			(len(s.readBy(id)) > 0 || n.In != nil && n.In.IsPipe() && n.In != c && !s.isFed(id) && s.hasReader(n.In))
	})
}

func (s *search) callerIsCheap(st step, behind *trail) bool {
	caller := s.Nodes[st.process].Caller
	return caller >= 0 && s.isCheap(s.planOf(step{caller, s.goalFor(caller, behind)}).cost)
}

// upstream returns the differing files from which a step was fed, directly or through pipes and
// files that are gone. acts tells whether any process on those ways does more than copy, and cost
// is the time that they all took.
func (s *search) upstream(st step) (inputs []*provenance.Content, acts bool, cost time.Duration) {
	seen := map[int]bool{st.process: true}
	for queue := []step{st}; len(queue) > 0; queue = queue[1:] {
		acts, cost = acts || !s.isInert(queue[0].process), cost+s.Took(queue[0].process)
		for _, input := range s.inputsOf(queue[0]) {
			if s.Compare(input.Content) == provenance.Unlike {
				if !slices.Contains(inputs, input.Content) {
					inputs = append(inputs, input.Content)
				}
				continue
			}
			for _, writer := range s.makersOf(input.Content) {
				if !seen[writer] && !s.drawsName(writer) {
					seen[writer], queue = true, append(queue, step{writer, input.Content})
				}
			}
		}
	}
	return inputs, acts, cost
}

// mattering returns the inputs whose second content changes a step's output. Where that cannot be
// tried, all may.
func (s *search) mattering(st step, ld lead, inputs []*provenance.Content, acts bool) []*provenance.Content {
	const mostTried = 4
	if !acts || len(inputs) > mostTried || len(inputs) == 1 && s.isTool(st.process) && len(s.Nodes[st.process].Children) == 0 || s.Nodes[st.process].Is(toolchain.Compiler) && !s.isCheap(s.planOf(st).cost) {
		return inputs
	}
	return slices.DeleteFunc(slices.Clone(inputs), func(c *provenance.Content) bool {
		changed, settled := s.compare(st, lead{minor: ld.minor}, trial{}, trial{exchanged: []*provenance.Content{c}, inputsOnly: true, strict: true})
		return settled && changed == nil
	})
}

// inquest is the search for the variations that change one step's output.
type inquest struct {
	*search
	step
	// pinned holds the answers whose causes are known.
	pinned []*provenance.Content
	need   need
	// deep varies the steps that make its pipes and removed files too.
	deep  bool
	first outcome
}

// with replays the step with some variations on their second side.
func (q *inquest) with(second []string, seed int) (outcome, bool) {
	return q.output(q.step, trial{second: second, seed: seed, deep: q.deep, pinned: q.pinned}, q.need)
}

// causes returns the variations that change the step's output, with chance as one of them.
func (q *inquest) causes(ld lead) (causes []string, settled bool) {
	s, st, pinned, need := q.search, q.step, q.pinned, q.need
	// No replay holds the numbers of new inodes, so where those may leak any change would seem guilty.
	if slices.Contains(ld.cleared, variations.FileSystem) && !s.Thorough {
		return nil, true
	}
	if q.first, settled = s.base(st, pinned, need); !settled {
		return nil, false
	}
	if !s.isCheap(s.planOf(st).cost) && !s.Thorough && !s.overlaps(st.process) {
		if causes, settled = q.briefly(ld); settled {
			return causes, true
		}
	}
	if s.isRestless(st, trial{pinned: pinned, deep: q.deep}, q.first, need) {
		return bisect.Without([]string{s.causeOfUnrest(st)}, ld.cleared), true
	}
	suspects, same := bisect.Without(s.Varied, ld.cleared), outcome.same
	hasChance := slices.Contains(ld.cleared, clues.Random) || q.isChancy(fewSeeds)
	if hasChance {
		// Which order a hash table takes also depends on addresses, and so on anything at all.
		// Generators stir the machine's state into their seeds as well.
		causes, same = bisect.Without([]string{clues.Random}, ld.cleared), outcome.sameInAnyOrder
		suspects = bisect.Without(suspects, []string{variations.ASLR, variations.CPUModel, variations.Resources, variations.Scheduling})
	}
	differs := func(set []string) (bool, bool) {
		varied, ok := q.with(set, 0)
		return ok && !same(q.first, varied) && !s.broke(st, q.first, varied) && ld.changesText(q.first.Data, varied.Data), ok
	}
	// Halving takes ten replays, and a good guess two.
	if shown, _ := differs(suspects); shown {
		for _, guess := range s.guesses(st, ld, suspects) {
			if guilty, _ := differs([]string{guess}); guilty {
				causes, suspects = append(causes, guess), bisect.Without(suspects, []string{guess})
			}
		}
	}
	more, settled := s.halve(q.withoutBreakers(suspects), differs)
	causes = append(causes, more...)
	if len(causes) == 0 && need == needed && ld.sure && !hasChance && len(s.differingInputs(st.process)) == 0 && !s.wasHanded(st.process, ld) &&
		!s.Nodes[st.process].Is(toolchain.Shell|toolchain.Make) && q.isChancy(mostSeeds) {
		causes = []string{clues.Random}
	}
	if slices.Contains(causes, variations.Time) { // these then only spell the date
		causes = bisect.Without(causes, []string{variations.Timezone, variations.Locales})
	}
	if len(causes) > 0 && !q.isRepeatable(len(causes)) {
		causes = []string{s.causeOfUnrest(st)}
	}
	return causes, settled
}

// briefly settles a slow step in few replays where it can: nothing changes the leak, or chance does, or
// what it looks like. A second cause of the same bytes is then not worth the search.
func (q *inquest) briefly(ld lead) (causes []string, settled bool) {
	changes := func(set ...string) (changed, settled bool) {
		varied, ok := q.with(set, 1)
		return !varied.same(q.first) && ld.changesText(q.first.Data, varied.Data), ok && !q.broke(q.step, q.first, varied)
	}
	suspects := bisect.Without(append(slices.Clone(q.Varied), clues.Random), ld.cleared)
	if changed, settled := changes(suspects...); settled && !changed {
		return nil, true
	}
	for _, cause := range []string{clues.Random, ld.guess} {
		if !slices.Contains(suspects, cause) {
			continue
		}
		if changed, settled := changes(cause); settled && changed {
			return []string{cause}, true
		}
	}
	return nil, false
}

// guesses returns the few suspects that the leak looks like, or that a program in the step is known to read.
func (s *search) guesses(st step, ld lead, suspects []string) []string {
	const most = 4
	likely := []string{ld.guess}
	if s.overlaps(st.process) {
		likely = append(likely, variations.Scheduling)
	}
	if ld.shuffled {
		likely = append(likely, variations.FileOrdering, variations.Locales)
	}
	for _, id := range slices.Sorted(maps.Keys(s.planOf(st).live)) {
		likely = append(likely, s.readBy(id)...)
	}
	if s.Nodes[st.process].Is(toolchain.Shell | toolchain.Make | toolchain.Compiler) {
		likely = append(likely, variations.BuildPath)
	}
	var guesses []string
	for _, name := range likely {
		if slices.Contains(suspects, name) && !slices.Contains(guesses, name) && len(guesses) < most {
			guesses = append(guesses, name)
		}
	}
	return guesses
}

// isChancy tells whether the step's output follows its seed.
func (q *inquest) isChancy(seeds int) bool {
	if !q.isCheap(q.planOf(q.step).cost) || !q.drawsSeeds(q.process) {
		seeds = 1
	}
	for seed := 1; seed <= seeds; seed++ {
		if other, ok := q.with([]string{clues.Random}, seed); !ok || !other.same(q.first) {
			return ok && !q.broke(q.step, q.first, other)
		}
	}
	return false
}

// isRepeatable tells whether a step that has several causes, or runs processes side by side, comes out the same a few more times.
// A race with few outcomes would otherwise pass for whichever variation it happened to meet.
func (q *inquest) isRepeatable(causes int) bool {
	const last = 3
	for round := 2; round <= last && q.isCheap(q.planOf(q.step).cost) && (q.overlaps(q.process) || causes > 1 && round < last); round++ {
		if again, ok := q.output(q.step, trial{round: round, pinned: q.pinned, deep: q.deep}, q.need); ok && !again.same(q.first) {
			return false
		}
	}
	return true
}

// withoutBreakers leaves out the variations under which the step fails in a replay, as when it
// cannot be moved to another folder. They would hide the rest.
func (q *inquest) withoutBreakers(suspects []string) []string {
	breakers, _ := q.halve(suspects, func(set []string) (bool, bool) {
		varied, ok := q.with(set, 0)
		return ok && q.broke(q.step, q.first, varied), ok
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
