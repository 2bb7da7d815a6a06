package provenance

import (
	"cmp"
	"iter"
	"time"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/sandbox"
)

// Graph indexes a trace by who feeds whom. A subshell counts as the shell that forked it.
type Graph struct {
	*Build
	// Nodes follows the trace's processes, so the command itself is the first.
	Nodes []Node

	// current holds the last content of each path, and folders the paths that have any below them.
	current map[string]*Content
	folders map[string]bool
	// entries holds, by folder, the paths that have had any content.
	entries  map[string][]string
	byEnding map[string][]*Content
}

// Node is one process.
type Node struct {
	*sandbox.Process
	// Name is that of its program, by [toolchain.Name].
	Name string
	// Caller is the process that started it, or -1 for the command. It is never a subshell.
	Caller int
	// Children holds those that it is the Caller of, and Forks its subshells, in order of birth.
	Children, Forks []int
	// Inputs holds what it read of the build's own making. Sources holds the paths of the rest.
	Inputs  []Input
	Sources []string
	// Entries holds the paths that the build had written in the folders that it listed, where those are gone.
	Entries []string
	// In, Out and Err are its standard streams. They are nil for the log and for devices.
	In, Out, Err *Content
	// Facts is what it and its subshells asked about the machine.
	Facts sandbox.Facts
}

// Input is a content, and the path by which a process got at it.
type Input struct {
	*Content
	At string
}

// Arguments returns what follows the program's name.
func (n *Node) Arguments() []string { return n.Args[min(1, len(n.Args)):] }

// Is tells whether its program, or for a script the interpreter, has any of the roles.
func (n *Node) Is(roles toolchain.Role) bool {
	return toolchain.Is(cmp.Or(n.Interpreter, n.Program), roles)
}

// New builds the graph of a build.
func New(build *Build) *Graph {
	processes := build.Trace.Processes
	g := &Graph{Build: build, Nodes: make([]Node, len(processes)), current: map[string]*Content{}, folders: map[string]bool{}, entries: map[string][]string{}}
	for id := range processes {
		p := &processes[id]
		g.Nodes[id] = Node{Process: p, Name: toolchain.Name(p.Program), Caller: g.Owner(p.Parent)}
		switch owner, caller := g.Owner(id), g.Nodes[id].Caller; {
		case owner != id:
			g.Nodes[owner].Forks = append(g.Nodes[owner].Forks, id)
		case caller >= 0:
			g.Nodes[caller].Children = append(g.Nodes[caller].Children, id)
		}
		g.Nodes[g.Owner(id)].Facts |= p.Observed
	}
	g.followFiles()
	g.connectPipes()
	return g
}

// Owner returns the process itself, or for a subshell the shell.
func (g *Graph) Owner(id int) int {
	if id >= 0 && g.Nodes[id].Forked && g.Nodes[id].Caller >= 0 {
		return g.Nodes[id].Caller
	}
	return id
}

// Lineage returns a process and its callers, nearest first.
func (g *Graph) Lineage(id int) (ids []int) {
	for ; id >= 0; id = g.Nodes[id].Caller {
		ids = append(ids, id)
	}
	return ids
}

// Under tells whether a process is top, or descends from it.
func (g *Graph) Under(top, id int) bool {
	for id > top {
		id = g.Nodes[id].Caller
	}
	return id == top
}

// Family yields a process and all that descend from it, but for the families of those that skip picks.
func (g *Graph) Family(top int, skip func(id int) bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		for queue := []int{top}; len(queue) > 0; queue = queue[1:] {
			if id := queue[0]; id == top || skip == nil || !skip(id) {
				if !yield(id) {
					return
				}
				queue = append(queue, g.Nodes[id].Children...)
			}
		}
	}
}

// Accesses yields those of a process and of its subshells, each with its path.
func (g *Graph) Accesses(id int) iter.Seq2[sandbox.Access, string] {
	return func(yield func(sandbox.Access, string) bool) {
		for _, id := range append([]int{id}, g.Nodes[id].Forks...) {
			for _, access := range g.Nodes[id].Accesses {
				if !yield(access, g.Trace.Files[access.File]) {
					return
				}
			}
		}
	}
}

// Last returns the program that a process ended as, after any that it executed in its own place.
func (g *Graph) Last(id int) *Node {
	n := &g.Nodes[id]
	if k := len(n.Children); k > 0 && g.Nodes[n.Children[k-1]].PID == n.PID {
		return g.Last(n.Children[k-1])
	}
	return n
}

// Took is how long a process ran.
func (g *Graph) Took(id int) time.Duration { return max(g.Last(id).Ended-g.Nodes[id].Began, 0) }
