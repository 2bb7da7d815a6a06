package blame

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox"
)

// graph indexes a trace by who feeds whom. A subshell counts as the shell that
// forked it.
type graph struct {
	build *Build
	files []string
	nodes []node
	// writers lists, by file, the processes that wrote it.
	writers [][]int
	// formerly lists, by file, the files that were renamed or linked to it.
	formerly map[int][]int
	byPath   map[string]int
	byEnding map[string][]int
}

// node is one process.
type node struct {
	*sandbox.Process
	name string
	// parent is -1 for the build command. For a subshell it is the shell.
	parent   int
	children []int
	// inputs holds the files and pipes that it read.
	inputs   []int
	observed sandbox.Facts
}

func (n *node) isBuildCommand() bool { return n.parent < 0 }

// arguments returns what follows the program's name.
func (n *node) arguments() []string { return n.Args[min(1, len(n.Args)):] }

func isPipe(file string) bool { return strings.HasPrefix(file, "pipe:[") }

func newGraph(build *Build) *graph {
	trace := build.Trace
	g := &graph{
		build: build, files: trace.Files, nodes: make([]node, len(trace.Processes)),
		writers: make([][]int, len(trace.Files)), formerly: map[int][]int{}, byPath: make(map[string]int, len(trace.Files)),
	}
	for file, name := range g.files {
		g.byPath[name] = file
	}
	hasReader := make([]bool, len(g.files))
	for id := range trace.Processes {
		process := &trace.Processes[id]
		g.nodes[id] = node{Process: process, name: programName(process), parent: g.owner(process.Parent)}
		owner := g.owner(id)
		n := &g.nodes[owner]
		n.observed |= process.Observed
		for _, access := range process.Accesses {
			switch file := int(access.File); access.Kind {
			case sandbox.Read:
				n.inputs = append(n.inputs, file)
			case sandbox.Wrote:
				g.writers[file] = append(g.writers[file], owner)
			case sandbox.Renamed, sandbox.Linked:
				g.writers[file] = append(g.writers[file], owner)
				if access.From >= 0 {
					g.formerly[file] = append(g.formerly[file], int(access.From))
				}
			case sandbox.Listed:
			}
		}
		if owner != id {
			continue
		}
		if n.parent >= 0 {
			g.nodes[n.parent].children = append(g.nodes[n.parent].children, id)
		}
		// The command's own streams lead to the log, and to nothing that it ships.
		if n.Stdin >= 0 && n.Stdin != g.nodes[0].Stdin {
			n.inputs, hasReader[n.Stdin] = append(n.inputs, n.Stdin), true
		}
		if n.Stdout >= 0 && n.Stdout != g.nodes[0].Stdout {
			g.writers[n.Stdout] = append(g.writers[n.Stdout], id)
		}
	}
	for file, writers := range g.writers {
		// A pipe that no program was started on was read by the one that set it up.
		if len(writers) > 0 && !hasReader[file] && isPipe(g.files[file]) {
			if reader := g.nodes[writers[0]].parent; reader >= 0 {
				g.nodes[reader].inputs = append(g.nodes[reader].inputs, file)
			}
		}
	}
	return g
}

func (g *graph) owner(id int) int {
	if id >= 0 && g.nodes[id].Forked && g.nodes[id].parent >= 0 {
		return g.nodes[id].parent
	}
	return id
}

// file returns the index of a path, or -1.
func (g *graph) file(seen string) int {
	if file, ok := g.byPath[seen]; ok {
		return file
	}
	return -1
}

// endings returns the last name of a path, its last two, and so on for a few.
func endings(name string) (found []string) {
	const longest = 5
	name = "/" + name
	for i := len(name) - 1; i >= 0 && len(found) < longest; i-- {
		if name[i] == '/' {
			found = append(found, name[i+1:])
		}
	}
	return found
}

// writtenAs returns a few written files whose paths end most like name.
func (g *graph) writtenAs(name string) []int {
	const most = 8
	if g.byEnding == nil {
		g.byEnding = map[string][]int{}
		for file, seen := range g.files {
			for _, ending := range endings(seen) {
				if files := g.byEnding[ending]; len(files) < most && len(g.writers[file]) > 0 {
					g.byEnding[ending] = append(files, file)
				}
			}
		}
	}
	for _, ending := range slices.Backward(endings(name)) {
		if files := g.byEnding[ending]; len(files) > 0 {
			return files
		}
	}
	return nil
}

// lineage returns a process and its ancestors, nearest first.
func (g *graph) lineage(id int) (ids []int) {
	for ; id >= 0; id = g.nodes[id].parent {
		ids = append(ids, id)
	}
	return ids
}
