package blame

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// What follows only saves replays: a process that is passed over here is still tried if a
// leak is sure to have come through it and nothing else explains that.

// isInert tells whether a process writes no more than what it was given.
func (s *search) isInert(id int) bool {
	n := &s.Nodes[id]
	return n.Is(toolchain.Passive) && !asksMachine(n)
}

func asksMachine(n *provenance.Node) bool {
	return n.Facts&^(sandbox.SawIDs|sandbox.SawUserFile|sandbox.SawListing) != 0 || slices.ContainsFunc(n.Arguments(), func(arg string) bool {
		return slices.ContainsFunc([]string{"/proc/", "/sys/", "/etc/", "/dev/"}, func(folder string) bool { return strings.Contains(arg, folder) && arg != "/dev/null" })
	})
}

// isPlausible tells whether a process may have read the cause.
func (s *search) isPlausible(id int, ld lead) bool {
	n := &s.Nodes[id]
	switch {
	case s.isInert(id):
		return false
	case n.Is(toolchain.Filter) && !asksMachine(n):
		return ld.cause == variations.Locales || ld.cause == clues.Random || ld.cause == ""
	case ld.cause == variations.Kernel:
		return s.factsOf(id)&(sandbox.SawUname|sandbox.SawKernelFile) != 0
	case ld.cause == variations.FileOrdering:
		return s.factsOf(id)&sandbox.SawListing != 0
	}
	return true
}

// readBy returns the causes that a process is known to read.
func (s *search) readBy(id int) (causes []string) {
	if s.readers == nil {
		s.readers = map[string][]string{}
		for _, cause := range append(slices.Clone(s.Varied), clues.Random) {
			for _, command := range rules.Clues(cause).Commands {
				for _, program := range command.Programs {
					if len(command.Formats) == 0 && !slices.Contains(s.readers[program], cause) {
						s.readers[program] = append(s.readers[program], cause)
					}
				}
			}
		}
	}
	n := &s.Nodes[id]
	if n.Is(toolchain.Filter|toolchain.Passive) && n.Name != "sort" {
		if n.Facts&sandbox.SawRandomFile != 0 {
			return []string{clues.Random}
		}
		return nil
	}
	return s.readers[n.Name]
}

func (s *search) factsOf(top int) (facts sandbox.Facts) {
	for id := range s.withStages(top) {
		facts |= s.Nodes[id].Facts
	}
	return facts
}

// compresses tells whether a program makes headers of a format by compressing.
func compresses(name string, format diffing.Format) bool {
	return name == string(format) || name == "pigz" && format == diffing.Gzip
}

func (s *search) isStage(id int) bool {
	n := &s.Nodes[id]
	return n.Caller >= 0 && n.Is(toolchain.Stage) &&
		(s.Nodes[n.Caller].Is(toolchain.Compiler|toolchain.Stage) || s.Nodes[n.Caller].Name == "go" || s.isStage(n.Caller))
}

// withStages yields a process, and those that a compiler ran as parts of its own work.
func (s *search) withStages(top int) func(func(int) bool) {
	return s.Family(top, func(id int) bool { return !s.isStage(id) })
}

// writersOf returns the steps that wrote a content, those that only opened it for others last.
func (s *search) writersOf(c *provenance.Content) (writers []int) {
	seen := map[int]bool{}
	for _, id := range c.Writers {
		for s.isStage(id) {
			id = s.Nodes[id].Caller
		}
		if !seen[id] {
			seen[id], writers = true, append(writers, id)
		}
	}
	opens := map[int]bool{}
	for _, id := range writers {
		opens[s.Nodes[id].Caller] = true
	}
	// Of those, the callers come last.
	openers := slices.DeleteFunc(slices.Clone(writers), func(id int) bool { return !opens[id] })
	slices.Reverse(openers)
	return append(slices.DeleteFunc(writers, func(id int) bool { return opens[id] }), openers...)
}

// opensFor tells whether a shell started another of a content's writers.
func (s *search) opensFor(id int, writers []int) bool {
	return s.Nodes[id].Is(toolchain.Shell) && slices.ContainsFunc(writers, func(other int) bool { return s.Nodes[other].Caller == id })
}

// builtProgramOf tells whether a process made the program that another runs, as go run does.
func (s *search) builtProgramOf(id, child int) bool {
	n := &s.Nodes[child]
	return slices.ContainsFunc(n.Inputs, func(input provenance.Input) bool {
		return input.At == n.Program && slices.Contains(s.writersOf(input.Content), id)
	})
}

// printedAll tells whether a shell's children wrote all of a content, so that it added nothing.
func (s *search) printedAll(c *provenance.Content, writers []int, shell int) bool {
	children := slices.DeleteFunc(slices.Clone(writers), func(id int) bool { return s.Nodes[id].Caller != shell })
	if !s.Kept(c) {
		return len(children) == 1
	}
	size := 0
	for _, child := range children {
		base, _ := s.base(step{child, c}, nil, optional)
		size += len(base.Data)
	}
	return size == len(s.Read(c.Final()).Data)
}

// likeliest picks the writer to blame where none could be shown guilty: the only command that a shell
// redirected or that its builder ran, if that wrote it all or may have, and else the outermost.
func (s *search) likeliest(writers []int, c *provenance.Content) int {
	for len(writers) > 1 {
		last := writers[len(writers)-1]
		children := slices.DeleteFunc(slices.Clone(writers), func(id int) bool { return s.Nodes[id].Caller != last })
		if len(children) != 1 || !s.opensFor(last, writers) && !s.builtProgramOf(last, children[0]) {
			break
		}
		if _, runs := s.base(step{children[0], c}, nil, optional); runs && !s.printedAll(c, writers, last) {
			break
		}
		writers = writers[:len(writers)-1]
	}
	return writers[len(writers)-1]
}

// isFed tells whether a process read a pipe that its caller filled, by echo or a here-document.
func (s *search) isFed(id int) bool {
	in := s.Nodes[id].In
	return in != nil && in.IsPipe() && len(in.Writers) > 0 && s.Under(in.Writers[0], id)
}

// differingInputs returns what a process read that is not known to be alike in both builds.
// The status of a child counts as one of its outputs.
func (s *search) differingInputs(top int) []provenance.Input {
	if inputs, ok := s.inputs[top]; ok {
		return inputs
	}
	var inputs []provenance.Input
	seen := map[*provenance.Content]bool{}
	for id := range s.withStages(top) {
		for _, input := range s.usedInputs(id) {
			own := !slices.ContainsFunc(s.writersOf(input.Content), func(writer int) bool { return writer != top })
			if !own && !seen[input.Content] && (input.Content != s.Nodes[top].In || !s.isFed(top)) && s.Compare(input.Content) != provenance.Alike {
				seen[input.Content], inputs = true, append(inputs, input)
			}
		}
	}
	s.inputs[top] = inputs
	return inputs
}

// inputsOf returns those that were there in time for a step's goal.
func (s *search) inputsOf(st step) []provenance.Input {
	inputs, done := slices.Clone(s.differingInputs(st.process)), 0
	for _, writer := range st.goal.Writers {
		done = max(done, s.Last(writer).End)
	}
	if st.goal.Opened > 0 {
		inputs = slices.DeleteFunc(inputs, func(input provenance.Input) bool { return input.Opened > done })
	}
	if !s.Nodes[st.process].Is(toolchain.Make) {
		return inputs
	}
	// make runs a variable's $(shell) for each recipe that uses it, and a replay has few recipes.
	// So the last run stands for all.
	last := map[string]*provenance.Content{}
	slices.Reverse(inputs)
	inputs = slices.DeleteFunc(inputs, func(input provenance.Input) bool {
		if !s.isAnswer(st.process, input.Content) {
			return false
		}
		line := strings.Join(s.Nodes[input.Writers[0]].Args, "\x00")
		if kept := last[line]; kept != nil {
			s.repeats[kept] = append(s.repeats[kept], input.Content)
			return true
		}
		last[line], s.repeats[input.Content] = input.Content, nil
		return false
	})
	slices.Reverse(inputs)
	return inputs
}

// isTool tells whether a process runs none of the project's code.
func (s *search) isTool(id int) bool {
	n := &s.Nodes[id]
	_, own := s.Owned(n.Program)
	return !own && !toolchain.Is(n.Program, toolchain.Shell|toolchain.Incremental|toolchain.Interpreter)
}

// usedInputs returns all that a process read, with the statuses of its children that differ.
func (s *search) usedInputs(id int) []provenance.Input {
	n := &s.Nodes[id]
	if n.Name == "ninja" || n.Name == "cargo" { // these collect their children's logs, and cargo obeys a build script's
		return slices.DeleteFunc(slices.Clone(n.Inputs), func(input provenance.Input) bool {
			return input.IsPipe() && (n.Name == "ninja" || s.At(s.Nodes[input.Writers[0]].Program) == nil)
		})
	}
	inputs := slices.Clip(n.Inputs)
	for _, child := range n.Children {
		if counterpart := s.Counterpart(child); counterpart != nil && counterpart.ExitCode != s.Nodes[child].ExitCode && s.Nodes[child].Out == nil {
			inputs = append(inputs, provenance.Input{Content: s.printOf(child)})
		}
	}
	return inputs
}

// isAnswer tells whether an input is what a process heard from one that it started.
func (s *search) isAnswer(process int, c *provenance.Content) bool {
	return c.IsPipe() && c.Writers[0] != process && s.Under(process, c.Writers[0])
}
