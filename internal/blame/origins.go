package blame

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/variations"
)

// findOrigins looks for where a known cause came into a step: with an input, with its arguments,
// from a child, or in the process itself. What can be seen comes before what takes a replay.
func (s *search) findOrigins(st step, ld lead, behind *trail) []*culprit {
	here, inputs := hop{process: st.process}, s.inputsOf(st)
	if s.isInert(st.process) && len(inputs) == 1 && !s.wasHanded(st.process, ld) {
		if found := s.follow(inputs[0].Content, ld, behind); len(found) > 0 {
			return through(found, here)
		}
	}
	seen := s.byValue(st, ld, behind)
	if len(seen) == 0 {
		return s.byReplays(st, ld, behind)
	}
	// A child that wrote the value down may have had it from this step, and that from another child.
	if !slices.ContainsFunc(seen, (*culprit).isProven) && !slices.ContainsFunc(seen, func(c *culprit) bool { return c.process == st.process || !s.Under(st.process, c.process) }) {
		return merge(s.byReplays(st, ld.unsure(), behind), seen...)
	}
	return seen
}

// byReplays tries what the value cannot be seen in: pipes, files that are gone, and the process itself.
func (s *search) byReplays(st step, ld lead, behind *trail) (found []*culprit) {
	here, inputs := hop{process: st.process}, s.inputsOf(st)
	var answers []answer
	var kept []*provenance.Content
	for _, input := range inputs {
		switch {
		case s.isAnswer(st.process, input.Content) && (s.drawsName(input.Writers[0]) || s.isLog(input.Content, ld)):
		case s.isAnswer(st.process, input.Content):
			if culprits := s.follow(input.Content, ld.unsure(), behind); len(culprits) > 0 {
				answers = append(answers, answer{input.Content, culprits})
			}
		case s.Compare(input.Content) == provenance.Unlike && !s.isInert(st.process):
			kept = append(kept, input.Content)
		default:
			found = merge(found, s.follow(input.Content, ld.unsure(), behind)...)
		}
	}
	found = through(merge(found, s.confirm(st, ld, answers)...), here)
	tried := ld.sure || ld.blind || s.isPlausible(st.process, ld)
	switch {
	case tried && !slices.ContainsFunc(found, (*culprit).isProven):
		found = merge(found, s.byItself(st, ld, answers)...)
	case tried && !s.isInert(st.process) && s.isCheap(s.planOf(st).cost) && ld.value == "":
		found = merge(found, s.byItself(st, ld.unsure(), answers)...)
	}
	for _, c := range kept {
		if len(found) == 0 || ld.value == "" && len(kept) == 1 && !found[0].proven {
			found = merge(found, through(s.follow(c, ld.unsure(), behind), here)...)
		}
	}
	if len(found) == 0 && ld.cause == clues.Random && (ld.sure || ld.blind || ld.value != "") {
		found = s.byNames(st, ld, behind)
	}
	if len(found) == 0 {
		found = s.lastResort(st, ld, behind, len(answers) > 0)
	}
	return found
}

// drawsName tells whether a process makes up a temporary name.
func (s *search) drawsName(id int) bool { return s.Nodes[id].Name == "mktemp" }

// byNames finds the temporary name that reaches a script's output. Many a script draws one, so in other
// replays each keeps its value. Here they are drawn anew one by one, the last first.
func (s *search) byNames(st step, ld lead, behind *trail) []*culprit {
	suspected := ld.cause == clues.Random
	ld.cause = clues.Random
	for _, name := range slices.Backward(s.inputsOf(st)) {
		if !s.isAnswer(st.process, name.Content) || !s.drawsName(name.Writers[0]) {
			continue
		}
		anew := trial{second: []string{clues.Random}, change: func(to *replay.Step) { delete(to.StandIns, name.Writers[0]) }}
		if proof, settled := s.compare(st, ld, trial{}, anew); proof != nil || !settled && suspected {
			found := through(s.follow(name.Content, ld.unsure(), behind), hop{process: st.process})
			for _, c := range found {
				c.proven = proof != nil || ld.value != ""
			}
			return found
		}
	}
	return nil
}

// lastResort is for a step in which nothing was found. It tries the caller, and else blames the step,
// if the leak is sure to have come through it.
func (s *search) lastResort(st step, ld lead, behind *trail, hasAnswers bool) []*culprit {
	found := s.upwards(st, ld, behind)
	// A guess further off is no better than one here.
	if !ld.sure || ld.doubtful || slices.ContainsFunc(found, (*culprit).isProven) || len(found) > 0 && (s.wasHanded(st.process, ld) || s.isFed(st.process)) {
		return found
	}
	// With the value in no input, no argument and no child's output, it can only be its own.
	unseen := func(input provenance.Input) bool {
		return !s.Kept(input.Content) && !s.Under(st.process, input.Writers[0])
	}
	eliminated := ld.value != "" && !s.innocent[guilt{st, ld.cause}] && !hasAnswers && !s.holdsValue(st.process, ld) && !slices.ContainsFunc(s.inputsOf(st), unseen)
	return []*culprit{{lead: ld, step: st, proven: eliminated, way: []hop{{process: st.process}}}}
}

// isLog tells whether an answer is the chatter of a trial build, such as CMake's.
func (s *search) isLog(c *provenance.Content, ld lead) bool {
	writer := &s.Nodes[c.Writers[0]]
	if len(writer.Children) == 1 && slices.Contains(writer.Args, "-c") && writer.Is(toolchain.Shell) {
		writer = &s.Nodes[writer.Children[0]]
	}
	return writer.Is(toolchain.Incremental) && !slices.Contains(writer.Args, "-s") || writer.Is(toolchain.Compiler) && ld.cause != variations.CPUModel
}

// byValue follows the value into the inputs and arguments that hold it.
func (s *search) byValue(st step, ld lead, behind *trail) (found []*culprit) {
	given, inArguments := s.inArguments(st.process, ld)
	carriers := s.carriers(st, ld)
	// A generated script holds its own path many times over, whatever it is that writes it down.
	if isScript := s.Nodes[st.process].Is(toolchain.Shell | toolchain.Make); isScript && ld.isFolder() && len(carriers) > 0 && !inArguments && s.isCheap(s.planOf(st).cost) {
		if found = s.byItself(st, ld, nil); len(found) > 0 {
			return found
		}
	}
	for _, c := range carriers {
		further := ld
		further.snippet, further.sure = c.snippet, c.fits || ld.sure && (len(ld.value) >= distinctLength || len(carriers) == 1)
		if len(ld.value) < distinctLength && !c.fits {
			further.snippet = ld.snippet // it may be a part of any word there
		}
		found = merge(found, through(s.follow(c.Content, further, behind), hop{process: st.process})...)
	}
	if inArguments && (len(found) == 0 || !ld.isFolder()) {
		further := ld
		further.snippet = given
		found = merge(found, s.caller(st, further, behind)...)
	}
	return found
}

// upwards goes on to a step's caller, if that may know more.
func (s *search) upwards(st step, ld lead, behind *trail) []*culprit {
	handed := s.wasHanded(st.process, ld) || s.isFed(st.process)
	// A step that was only too slow to replay leaves no reason to suspect its caller.
	cleared := s.innocent[guilt{st, ld.cause}] || s.onlyInside[st.process] || s.isInert(st.process)
	if ld.value != "" && !cleared && !s.isFed(st.process) && s.Counterpart(st.process) == nil {
		handed = false // the arguments differ, but do not hold the value
	}
	if climbs := (ld.sure || ld.blind) && cleared && !ld.doubtful; !handed && !s.onlyInside[st.process] && !climbs {
		return nil
	}
	further := ld
	further.sure = ld.sure && handed && cleared && !s.onlyInside[st.process]
	further.blind = ld.blind || ld.sure && !further.sure
	return s.caller(st, further, behind)
}

// guilt is a step and a cause.
type guilt struct {
	step
	cause string
}

// byItself tells whether the cause changes a step's output though all its inputs stay the same.
func (s *search) byItself(st step, ld lead, answers []answer) []*culprit {
	calm := trial{pinned: s.pinsOf(st, answers)}
	varied := calm
	varied.second = []string{ld.cause}
	c, settled := s.compare(st, ld, calm, varied)
	if c == nil {
		s.innocent[guilt{st, ld.cause}] = settled
		return nil
	}
	c.way = []hop{{process: st.process}}
	return []*culprit{c}
}

// answer is what a script heard from a child, and the culprits behind that.
type answer struct {
	*provenance.Content
	culprits []*culprit
}

func (s *search) pinsOf(st step, answers []answer) []*provenance.Content {
	pins := slices.Clone(s.excused[st])
	for _, a := range answers {
		pins = append(pins, a.Content)
	}
	return pins
}

// confirm returns the culprits of the answers that reach a script's output. A script asks the time
// for its log too, so it is replayed with each child's output exchanged for its varied one.
func (s *search) confirm(st step, ld lead, answers []answer) (found []*culprit) {
	if len(answers) == 0 {
		return nil
	}
	fitting := s.fitting(ld, answers)
	if len(fitting) != 1 || len(answers) > 1 && !isLine(fitting[0], ld) || s.isCheap(s.planOf(st).cost) {
		if found, settled := s.exchange(st, ld, answers); settled {
			return found
		}
	}
	fits := len(fitting) > 0
	if !fits {
		fitting = answers
	}
	// The longest text that is in the output, and of those the last before it was written.
	best := slices.MaxFunc(fitting, func(a, b answer) int {
		if longer := len(a.printed()) - len(b.printed()); longer != 0 && ld.value != "" {
			return longer
		}
		return min(a.Opened, st.goal.Opened)%max(st.goal.Opened, 1) - min(b.Opened, st.goal.Opened)%max(st.goal.Opened, 1)
	})
	found = through(best.culprits)
	for _, c := range found {
		c.proven = c.proven && fits && len(fitting) == 1 && (ld.value != "" || ld.sure)
	}
	return found
}

// printed is what the first culprit behind an answer wrote in its replay.
func (a answer) printed() string { return a.culprits[0].printed }

// isLine tells whether an answer is in the leak's own line.
func isLine(a answer, ld lead) bool {
	return a.printed() != "" && strings.Contains(ld.line(), a.printed())
}

// fitting returns the answers whose text can be the leak's.
func (s *search) fitting(ld lead, answers []answer) []answer {
	if ld.value == "" {
		return answers
	}
	if whole := slices.DeleteFunc(slices.Clone(answers), func(a answer) bool { return !isLine(a, ld) }); len(whole) > 0 {
		return whole
	}
	return slices.DeleteFunc(slices.Clone(answers), func(a answer) bool { return !strings.Contains(a.printed(), ld.value) })
}

// exchange finds by replays which answers change a script's output.
func (s *search) exchange(st step, ld lead, answers []answer) (found []*culprit, settled bool) {
	calm := trial{pinned: s.pinsOf(st, answers), second: []string{ld.cause}, inputsOnly: true}
	with := func(names []string) trial {
		t := calm
		for _, name := range names {
			i, _ := strconv.Atoi(name)
			t.exchanged = append(t.exchanged, answers[i].Content)
		}
		return t
	}
	var names []string
	for i := range answers {
		if len(answers[i].culprits) > 0 {
			names = append(names, strconv.Itoa(i))
		}
	}
	guilty, settled := s.halve(names, func(set []string) (bool, bool) {
		c, settled := s.compare(st, ld, calm, with(set))
		return c != nil, settled
	})
	for _, name := range guilty {
		proof, _ := s.compare(st, ld, calm, with([]string{name}))
		i, _ := strconv.Atoi(name)
		for _, c := range through(answers[i].culprits) {
			if proof != nil {
				c.judged, c.trials, c.outputs = proof.judged, proof.trials, proof.outputs
			}
			found = merge(found, c)
		}
	}
	return found, settled
}
