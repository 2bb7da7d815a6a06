package blame

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/variations"
)

// Chance with few outcomes takes several seeds to show, and a Go map of two keys gives one order seven
// times in eight. The larger number is for a leak that nothing else explains.
const fewSeeds, mostSeeds = 4, 40

// trial says how a replay differs from the first build. The zero value is not at all.
type trial struct {
	// second names the variations on their second side, and may name chance. seed is then which chance.
	second []string
	seed   int
	// deep applies them to the steps that make the pipes and the files that are gone as well, and
	// inputsOnly to the exchanged inputs alone.
	deep, inputsOnly bool
	// exchanged holds the inputs that are not the first build's, and allExchanged stands for all.
	exchanged    []*provenance.Content
	allExchanged bool
	// pinned holds the answers whose children do not run. They are the first build's unless exchanged.
	pinned []*provenance.Content
	// round makes it run again, though it has run before.
	round int
	// strict counts it as a change if the step then fails.
	strict bool
	// change may edit the replay of the step itself.
	change func(*replay.Step)
}

// outcome is a step's goal as a replay left it, and the step's status.
type outcome struct {
	provenance.File
	code int
}

func (o outcome) same(other outcome) bool { return o.Same(other.File) && o.code == other.code }

func (o outcome) sameInAnyOrder(other outcome) bool {
	var balance [256]int
	for _, c := range o.Data {
		balance[c]++
	}
	for _, c := range other.Data {
		balance[c]--
	}
	return balance == [256]int{}
}

// broke tells whether a step failed in a replay.
func (s *search) broke(st step, base, varied outcome) bool {
	return varied.code != base.code && !s.answersByStatus(st.process)
}

// answersByStatus tells whether a process's status is one of its outputs, and no sign of success: the
// builds differ in it, or went on after a program that they had made gave another than 0.
func (s *search) answersByStatus(id int) bool {
	n, counterpart := &s.Nodes[id], s.Counterpart(id)
	return counterpart != nil && counterpart.ExitCode != n.ExitCode || n.ExitCode != 0 && s.At(n.Program) != nil
}

// base replays a step with nothing changed, and tells whether it then does as it did in the build.
func (s *search) base(st step, pinned []*provenance.Content, need need) (outcome, bool) {
	const cannotRun, brokenPipe = 126, 141
	for {
		ran := s.failures
		got, ok := s.output(st, trial{pinned: pinned}, need)
		want := s.Last(st.process).ExitCode
		if ok && (got.code == want || want == brokenPipe || got.code < cannotRun && s.answersByStatus(st.process)) && (got.Exists || st.goal.Opened == 0) {
			return got, true
		}
		if !ok && s.failures == ran {
			return got, false // it is too slow
		}
		switch p := s.planOf(st); {
		case ok && !p.ticking && len(p.skipped) > 0:
			s.needsAll[st.process], s.plans[st] = true, nil
		case ok && !p.ticking && !s.Nodes[st.process].Is(toolchain.Passive|toolchain.Filter):
			p.ticking = true
		default:
			s.onlyInside[st.process] = true
			s.failures++
			return got, false
		}
	}
}

// compare replays a step in two ways. If the leak's part of its output differs, the step is returned
// as a culprit. settled is false if the replays were not to be had.
func (s *search) compare(st step, ld lead, calm, varied trial) (c *culprit, settled bool) {
	need := optional
	if ld.confirmed && ld.sure && !ld.minor {
		need = needed
	} else if ld.minor && !ld.confirmed {
		need = spare
	}
	guilty := func(base, got []byte) *culprit {
		const longest = 256
		printed := string(bytes.TrimSpace(base[:min(len(base), longest)]))
		return &culprit{lead: ld, step: st, proven: true, judged: st, trials: [2]trial{calm, varied}, outputs: [2][]byte{base, got}, printed: printed}
	}
	// If the second build's value comes in, the build's own output can serve for comparison.
	if s.Kept(st.goal) && !s.isCheap(s.planOf(st).cost) && len(ld.other) >= distinctLength && ld.cause != variations.Time {
		own := s.Read(st.goal.Final()).Data
		if got, ok := s.output(st, varied, need); ok && ld.cameIn(own, got.Data) && ld.isTouched(own, got.Data) {
			return guilty(own, got.Data), true
		}
	}
	base, ok := s.base(st, calm.pinned, need)
	if ok && !ld.sure && ld.isFolder() && !ld.debug && !ld.isIn(base.Data) {
		return nil, true // a path is in the output of many a step that is on no way to the leak
	}
	seeds := 1
	if slices.Contains(varied.second, clues.Random) && s.isCheap(s.planOf(st).cost) && s.drawsSeeds(st.process) {
		if seeds = fewSeeds; ld.confirmed && ld.sure {
			seeds = mostSeeds
		}
	}
	for varied.seed = 1; ok && varied.seed <= seeds; varied.seed++ {
		var got outcome
		if got, ok = s.output(st, varied, need); ok && s.broke(st, base, got) && !varied.strict {
			return nil, false
		}
		if !ok || got.same(base) || !ld.isTouched(base.Data, got.Data) {
			continue
		}
		// What differs in any two replays shows nothing, unless the second build's value has come in.
		if !ld.cameIn(base.Data, got.Data) && ld.cause != clues.Random && ld.cause != variations.Scheduling && s.isRestless(st, calm, base, need) {
			return nil, false
		}
		return guilty(base.Data, got.Data), true
	}
	return nil, ok
}

// isRestless tells whether a replay comes out otherwise when it is repeated. Races, process ids and the
// addresses that a container will not hold are not seeded.
func (s *search) isRestless(st step, t trial, first outcome, need need) bool {
	if s.Kept(st.goal) && s.Read(st.goal.Final()).Sum == first.Sum || s.Nodes[st.process].Is(toolchain.Reporter) && len(s.Nodes[st.process].Children) == 0 {
		return false
	}
	t.round++
	again, ok := s.output(st, t, need)
	return ok && !again.same(first)
}

// drawsSeeds tells whether a step runs a program whose hash tables may be seeded.
func (s *search) drawsSeeds(top int) bool {
	for id := range s.Family(top, nil) {
		if !s.Nodes[id].Is(toolchain.Utility | toolchain.Packer | toolchain.Shell | toolchain.Make | toolchain.CDriver | toolchain.Stage) {
			return true
		}
	}
	return false
}

// output replays a step, and returns its goal.
func (s *search) output(st step, t trial, need need) (outcome, bool) {
	n := &s.Nodes[st.process]
	printed := isSame(n.Out, st.goal) || st.goal == s.prints[st.process]
	if st.goal.IsPipe() && !printed && !isSame(n.Err, st.goal) {
		s.failures++
		return outcome{}, false
	}
	replayed, ok := s.stepFor(st, t, need)
	if !ok {
		return outcome{}, false
	}
	second := t.second
	if t.inputsOnly {
		second = nil
	}
	result := s.run(replayed, second, t, s.planOf(st).cost, need)
	switch {
	case result == nil:
		return outcome{}, false
	case printed:
		return outcome{provenance.NewFile(result.Stdout), result.ExitCode}, true
	case isSame(n.Err, st.goal):
		return outcome{provenance.NewFile(result.Stderr), result.ExitCode}, true
	}
	return outcome{result.Files[st.goal.Path], result.ExitCode}, true
}

// stepFor sets up the replay of a step, with all the inputs that are not in place.
func (s *search) stepFor(st step, t trial, need need) (replay.Step, bool) {
	p, n := s.planOf(st), &s.Nodes[st.process]
	to := replay.Step{Process: st.process, Ticking: p.ticking, Steady: t.deep || len(t.second) == 0 || t.inputsOnly, Files: map[string]provenance.File{}, StandIns: map[int]replay.Output{}}
	for _, id := range p.skipped {
		to.StandIns[id] = replay.Output{ExitCode: s.Last(id).ExitCode}
	}
	s.keepNames(p, &to)
	for _, c := range t.pinned {
		file, ok := s.content(c, t.forInput(c), need)
		if !ok {
			return to, false
		}
		for _, answer := range append([]*provenance.Content{c}, s.repeats[c]...) {
			output := replay.Output{Stdout: file.Data, ExitCode: file.code}
			for _, id := range s.makersOf(answer) {
				to.StandIns[id], output.Stdout = output, nil
			}
		}
	}
	for _, input := range p.inputs {
		exchanged := t.allExchanged || slices.Contains(t.exchanged, input.Content)
		var file provenance.File
		switch likeness := s.Compare(input.Content); {
		case likeness == provenance.Unlike && exchanged:
			file = s.Other(input.Content)
		case s.Kept(input.Content) && (likeness != provenance.Transient || !t.deep):
			if input.Content != n.In {
				continue
			}
			file = s.Read(input.Final())
		default:
			made, ok := s.content(input.Content, t.forInput(input.Content), need)
			if !ok {
				return to, false
			}
			file = made.File
		}
		if input.Content == n.In {
			to.Stdin = append([]byte{}, file.Data...)
		} else if !input.IsPipe() {
			to.Files[input.At] = file
		}
	}
	if stdin := n.Stdin; n.In == nil && stdin >= 0 && stdin != s.Nodes[0].Stdin {
		to.Stdin = s.Read(s.Trace.Files[stdin]).Data // a file of the source
	}
	return to, true
}

// forInput returns the trial for the steps that make an input again.
func (t trial) forInput(c *provenance.Content) trial {
	further := trial{exchanged: t.exchanged, allExchanged: t.allExchanged, inputsOnly: len(t.second) == 0}
	isAnswer := slices.Contains(t.pinned, c)
	if t.deep && !isAnswer { // which is pinned so that it stays the same
		further.round = t.round
	}
	if t.deep && !isAnswer || isAnswer && slices.Contains(t.exchanged, c) {
		further.second, further.seed, further.deep, further.allExchanged = t.second, t.seed, true, t.allExchanged || isAnswer
	}
	return further
}

// content makes a pipe or a file that is gone again.
func (s *search) content(c *provenance.Content, t trial, need need) (all outcome, ok bool) {
	// Each link of a chain of such files asks for the one before it twice.
	key := fmt.Sprintf("%p %v %d %t %t %t %d %v", c, t.second, t.seed, t.deep, t.inputsOnly, t.allExchanged, t.round, t.exchanged)
	if made, known := s.remade[key]; known {
		return made, true
	}
	if s.making[c] {
		s.failures++
		return all, false
	}
	s.making[c] = true
	defer delete(s.making, c)
	for i, maker := range s.makersOf(c) {
		if _, ok := s.base(step{maker, c}, nil, need); !ok {
			return all, false
		}
		part, ok := s.output(step{maker, c}, t, need)
		if !ok {
			return all, false
		}
		// Those that print add to it, and the others leave the whole file.
		if i > 0 && isSame(s.Nodes[maker].Out, c) {
			part.File = provenance.NewFile(slices.Concat(all.Data, part.Data))
		}
		all = part
	}
	s.remade[key] = all
	return all, true
}

// heldVariables names the variables that a step had alike in both builds. The build set or removed those itself.
func (s *search) heldVariables(process int, machine *replay.Machine) []string {
	counterpart := s.Counterpart(process)
	if counterpart == nil || counterpart.Env == nil {
		return nil
	}
	held := map[string]bool{}
	for _, pair := range slices.Concat(s.Nodes[process].Env, machine.Env) {
		name, _, _ := bytes.Cut([]byte(pair), []byte("="))
		first, _ := variations.Env(s.Nodes[process].Env).Lookup(string(name))
		if second, _ := variations.Env(counterpart.Env).Lookup(string(name)); first == second {
			held[string(name)] = true
		}
	}
	return slices.Collect(maps.Keys(held))
}
