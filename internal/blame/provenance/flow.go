package provenance

import "math"

// Flow is the part of a build that some of its files came from.
type Flow struct {
	*Graph
	// Ends holds the paths of those files.
	Ends []string
	// Contents holds those files, and the files and pipes that went into them.
	Contents map[*Content]bool
	// Wrote marks the nodes that wrote any of those. Steered also marks the ones that started
	// such a process, or told its starter something.
	Wrote, Steered []bool
}

// FlowTo follows the graph back from the last contents of some paths.
func (g *Graph) FlowTo(paths []string) Flow {
	flow := Flow{Graph: g, Ends: paths}
	flow.Contents, flow.Wrote = g.walkBack(paths, false)
	_, flow.Steered = g.walkBack(paths, true)
	return flow
}

// walkBack visits each process up to a moment, since a caller has passed on only what it
// had read when it started its child.
func (g *Graph) walkBack(paths []string, throughCallers bool) (map[*Content]bool, []bool) {
	type visit struct{ process, upTo int }
	var pending []visit
	contents, reached := map[*Content]bool{}, make([]bool, len(g.Nodes))
	reach := func(c *Content) {
		if c != nil && !contents[c] {
			contents[c] = true
			for _, writer := range c.Writers {
				pending = append(pending, visit{writer, math.MaxInt})
			}
		}
	}
	for _, seen := range paths {
		reach(g.At(seen))
	}
	// Inputs are in order, so each process needs only a count of those that are done.
	done := make([]int, len(g.Nodes))
	for ; len(pending) > 0; pending = pending[1:] {
		id, upTo := pending[0].process, pending[0].upTo
		n := &g.Nodes[id]
		for ; done[id] < len(n.Inputs) && n.Inputs[done[id]].Opened < upTo; done[id]++ {
			reach(n.Inputs[done[id]].Content)
		}
		if !reached[id] && throughCallers && n.Caller >= 0 {
			pending = append(pending, visit{n.Caller, n.Start})
		}
		reached[id] = true
	}
	return contents, reached
}
