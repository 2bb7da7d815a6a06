package blame

import (
	"slices"
	"time"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/sandbox"
)

// plan says how much of a step must run again for its goal. A script's other children do not:
// what they wrote is still there.
type plan struct {
	live    map[int]bool
	skipped []int
	// inputs holds what the live processes read and do not write.
	inputs []provenance.Input
	cost   time.Duration
	// ticking lets the clock run, for a step that fails without.
	ticking bool
}

func (s *search) planOf(st step) *plan {
	if s.plans[st] == nil {
		s.plans[st] = s.newPlan(st, !s.needsAll[st.process])
	}
	return s.plans[st]
}

func (s *search) newPlan(st step, lean bool) *plan {
	p := &plan{live: map[int]bool{}, ticking: !lean}
	var queue []int
	add := func(ids ...int) {
		for _, id := range ids {
			for ; s.Under(st.process, id) && !p.live[id]; id = s.Nodes[id].Caller {
				p.live[id], queue = true, append(queue, id)
			}
		}
	}
	add(st.process)
	add(st.goal.Writers...)
	var read []provenance.Input
	for ; len(queue) > 0; queue = queue[1:] {
		n := &s.Nodes[queue[0]]
		for _, input := range s.usedInputs(queue[0]) {
			// A shell that runs again empties the files that it redirects to.
			emptied := slices.ContainsFunc(input.Writers, func(id int) bool { return p.live[id] })
			if read = append(read, input); emptied || input.Final() != input.At || !s.Kept(input.Content) {
				add(input.Writers...)
			}
		}
		for _, child := range n.Children {
			if !lean || !n.Is(toolchain.Shell|toolchain.Incremental|toolchain.Interpreter) || s.leavesNoTrace(child) {
				add(child)
			}
		}
	}
	seen := map[*provenance.Content]bool{}
	for _, input := range read {
		if !seen[input.Content] && !slices.ContainsFunc(input.Writers, func(id int) bool { return p.live[id] }) {
			seen[input.Content], p.inputs = true, append(p.inputs, input)
		}
	}
	for id := range p.live {
		own := s.Took(id)
		for _, child := range s.Nodes[id].Children {
			if own -= s.Took(child); !p.live[child] {
				p.skipped = append(p.skipped, child)
			}
		}
		p.cost += max(own, 0)
	}
	p.cost = min(p.cost, s.Took(st.process)) // some ran side by side
	return p
}

// leavesNoTrace tells whether a child may have done what the trace does not show, as chmod does,
// and costs nothing to run.
func (s *search) leavesNoTrace(id int) bool {
	n := &s.Nodes[id]
	if n.Name == "rm" || n.Name == "rmdir" || len(n.Inputs) > 0 || !n.Is(toolchain.Passive) {
		return false
	}
	for access, seen := range s.Accesses(id) {
		if c := s.At(seen); access.Kind != sandbox.Read && c != nil && s.Kept(c) {
			return false
		}
	}
	return n.Out == nil
}

// makersOf returns the steps that make a content again: the command that a shell redirected, or
// else the outermost of its writers.
func (s *search) makersOf(c *provenance.Content) []int {
	writers := s.writersOf(c)
	tops := slices.DeleteFunc(slices.Clone(writers), func(id int) bool { return slices.Contains(writers, s.Nodes[id].Caller) })
	if len(tops) != 1 || isSame(s.Nodes[tops[0]].Out, c) || !s.opensFor(tops[0], writers) {
		return tops
	}
	if children := slices.DeleteFunc(writers, func(id int) bool { return s.Nodes[id].Caller != tops[0] }); len(children) == 1 {
		return children
	}
	return tops
}

// keepNames lets mktemp give the name that it gave in the build, which the other children have in
// their arguments.
func (s *search) keepNames(p *plan, to *replay.Step) {
	for id := range p.live {
		for access, seen := range s.Accesses(id) {
			if s.drawsName(id) && id != to.Process && access.Made {
				to.StandIns[id], to.Files[seen] = replay.Output{Stdout: []byte(seen + "\n")}, provenance.NewFile(nil)
				if slices.ContainsFunc(s.Nodes[id].Arguments(), func(arg string) bool { return arg == "-d" || arg == "--directory" }) || s.IsFolder(seen) {
					to.Files[seen] = provenance.Folder()
				}
			}
		}
	}
}
