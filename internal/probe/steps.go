package probe

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// interest is what a probe may find in a process. Each level adds to the one before.
type interest int

const (
	dull interest = iota
	// edits is for a standard tool that reads text by the locale's rules.
	edits
	// collates is for one that sorts, changes case or counts CPUs, in which far more leaks are born.
	collates
	// computes is for the project's own code, which may do anything, and draw at random.
	computes
)

// step is a process with all that it started, which can run again by itself.
type step struct {
	process  int
	interest interest
	// cost is the processor time that a replay is expected to take, and draws how many its chance is worth.
	cost  time.Duration
	draws int
	// base is what it writes with nothing changed.
	base outputs
}

const (
	mostProcesses = 64
	// longestStep is processor time, which unlike the clock's does not depend on the load.
	// longestWait only keeps out a step that idles.
	longestStep, longestWait = 4 * time.Second, time.Minute
	// startUp is what any replay takes.
	startUp = 10 * time.Millisecond
	// Two keys of a hash table change places in half of the runs, but in a Go map in one of eight.
	draws, drawsForGo = 6, 40
)

// chooser picks the largest steps that compile nothing, so that one replay covers a whole script.
type chooser struct {
	provenance.Flow
	// locale is the first build's. A command that was given another is beyond the reach of a third.
	locale string
	steps  []*step
}

func chooseSteps(flow provenance.Flow, env variations.Env) []*step {
	c := chooser{Flow: flow}
	c.locale, _ = env.Lookup("LC_ALL")
	if len(flow.Nodes) > 0 {
		c.visit(0)
	}
	slices.SortStableFunc(c.steps, func(a, b *step) int { return cmp.Compare(b.interest, a.interest) })
	return c.steps
}

func (c *chooser) visit(id int) {
	if !c.Steered[id] {
		return
	}
	if s, whole := c.stepAt(id); whole {
		if s != nil {
			c.steps = append(c.steps, s)
		}
		return
	}
	for _, child := range c.Nodes[id].Children {
		c.visit(child)
	}
}

// stepAt tells whether a process is cheap and can run again, and returns it if it is worth that.
func (c *chooser) stepAt(top int) (s *step, whole bool) {
	s = &step{process: top, cost: startUp + c.Last(top).CPU}
	if n := &c.Nodes[top]; n.Name == "go" && slices.Index(n.Arguments(), "run") == 0 && len(n.Children) > 0 {
		// The program is gone, but with its cache warm go has it back in a moment.
		s.interest, s.draws, s.cost = computes, drawsForGo, 8*startUp+c.Nodes[n.Children[len(n.Children)-1]].CPU
		return s, s.cost <= longestStep && c.hasInputs(top, n)
	}
	count := 0
	for id := range c.Family(top, nil) {
		n := &c.Nodes[id]
		if count++; count > mostProcesses || s.cost > longestStep || n.Name == "sleep" || c.Took(top) > longestWait ||
			toolchain.Is(n.Program, toolchain.Compiler|toolchain.Stage) || n.Name == "go" || !c.hasInputs(top, n) {
			return nil, false
		}
		if !c.Steered[id] {
			continue
		}
		level := c.interestIn(id)
		if s.interest = max(s.interest, level); level == computes {
			s.draws = max(s.draws, c.drawsFor(n))
		}
	}
	// What a standard tool prints for its caller is mostly a question about the machine.
	if out := c.Nodes[top].Out; s.interest == dull || s.interest < computes && out != nil && out.IsPipe() && count == 1 {
		return nil, true
	}
	return s, true
}

// hasInputs tells whether all that a process got from outside its step is still there.
func (c *chooser) hasInputs(top int, n *provenance.Node) bool {
	return !slices.ContainsFunc(n.Inputs, func(in provenance.Input) bool {
		return len(in.Writers) > 0 && !c.Under(top, in.Writers[0]) && (in.Content == n.In || in.IsPipe() || !c.Kept(in.Content))
	})
}

// isOwn tells whether the project's files say what a process does: it is the project's
// program, or a command in its script or makefile, and not one that an installed tool runs.
func (c *chooser) isOwn(id int) bool {
	n := &c.Nodes[id]
	if n.Caller < 0 || c.isOwnProgram(n) || toolchain.Is(n.Program, toolchain.Incremental) {
		return true
	}
	return toolchain.Is(c.Nodes[n.Caller].Program, toolchain.Shell|toolchain.Incremental|toolchain.Utility) && c.isOwn(n.Caller) ||
		c.isOwnProgram(&c.Nodes[n.Caller])
}

func (c *chooser) isOwnProgram(n *provenance.Node) bool {
	_, inTree := tree.Within(c.Dir, n.Program)
	return inTree || c.At(n.Program) != nil
}

func (c *chooser) interestIn(id int) interest {
	n := &c.Nodes[id]
	if !c.isOwn(id) {
		return dull
	}
	name := n.Name
	if c.isOwnProgram(n) && !c.isShellScript(n) || toolchain.Is(name, toolchain.Interpreter) || name == "java" {
		return computes
	}
	if locale, _ := variations.Env(n.Env).Lookup("LC_ALL"); locale == c.locale {
		switch line := strings.Join(n.Arguments(), " "); name {
		case "sort", "ls", "comm", "join", "bash", "date", "iconv":
			return collates
		case "sed", "awk", "gawk", "mawk", "grep", "tr", "cut", "wc", "uniq", "fold", "column", "rev":
			if slices.ContainsFunc([]string{"[", `\U`, `\L`, `\u`, `\l`, "upper", "lower"}, func(mark string) bool { return strings.Contains(line, mark) }) {
				return collates
			}
			return edits
		}
	}
	if n.Facts&sandbox.SawCPUs != 0 && !toolchain.Is(name, toolchain.Incremental) {
		return collates
	}
	return dull
}

// isShellScript goes by a program's first line.
func (c *chooser) isShellScript(n *provenance.Node) bool {
	dir, name := path.Split(c.Real(n.Program))
	return clues.LanguageOf("", tree.Head(dir, name, toolchain.HeadSize)) == clues.Shell
}

func (c *chooser) drawsFor(n *provenance.Node) int {
	if c.isOwnProgram(n) && tree.Mention(c.Real(n.Program), []string{"\xff Go buildinf:"}) != "" {
		return drawsForGo
	}
	// Java and node keep their tables in one order.
	if n.Name == "java" || n.Name == "node" {
		return 0
	}
	return draws
}
