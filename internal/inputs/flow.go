package inputs

import (
	"math"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox"
)

// Flow is the part of a build that its artifacts came from.
type Flow struct {
	// Wrote marks the processes whose output reached an artifact through files and pipes,
	// and Files those files. Both are indexed as in the trace.
	Wrote, Files []bool
	// Steered also marks those that started such a process, or told its starter something.
	Steered []bool
}

// link is a use of a file by a process, at a moment of the trace's counter.
type link struct{ to, at int }

// graph has, for each file, its writers and former names, and for each process what it read.
type graph struct {
	trace                    *sandbox.Trace
	writers, formerly, reads [][]link
}

// FlowTo follows a trace back from the files that it knows by these paths.
func FlowTo(trace *sandbox.Trace, artifacts []string) Flow {
	g := newGraph(trace)
	wanted := map[string]bool{}
	for _, path := range artifacts {
		wanted[path] = true
	}
	var ends []int
	for file, path := range trace.Files {
		if wanted[path] {
			ends = append(ends, file)
		}
	}
	var flow Flow
	flow.Wrote, flow.Files = g.walk(slices.Clone(ends), false)
	flow.Steered, _ = g.walk(ends, true)
	return flow
}

func newGraph(trace *sandbox.Trace) *graph {
	files := len(trace.Files)
	g := &graph{trace, make([][]link, files), make([][]link, files), make([][]link, len(trace.Processes))}
	piped := make([]bool, files)
	for id, p := range trace.Processes {
		for _, a := range p.Accesses {
			switch a.Kind {
			case sandbox.Read:
				g.reads[id] = append(g.reads[id], link{int(a.File), int(a.At)})
			case sandbox.Wrote:
				g.writers[a.File] = append(g.writers[a.File], link{id, int(a.At)})
			case sandbox.Renamed, sandbox.Linked:
				if a.From >= 0 {
					g.formerly[a.File] = append(g.formerly[a.File], link{int(a.From), int(a.At)})
				}
			default:
			}
		}
		// The command's own streams lead to the log, and to nothing that it ships.
		if !p.Forked && p.Stdin >= 0 && p.Stdin != trace.Processes[0].Stdin {
			g.reads[id], piped[p.Stdin] = append(g.reads[id], link{p.Stdin, p.Start}), true
		}
		if !p.Forked && p.Stdout >= 0 && p.Stdout != trace.Processes[0].Stdout {
			g.writers[p.Stdout] = append(g.writers[p.Stdout], link{id, p.Start})
		}
	}
	for file, writers := range g.writers {
		// A pipe that no program was started on was read by the one that set it up.
		if len(writers) > 0 && !piped[file] && strings.HasPrefix(trace.Files[file], "pipe:") {
			// That may be any of the subshells around the writer, or their shell.
			for id, more := trace.Processes[writers[0].to].Parent, true; id >= 0 && more; id = trace.Processes[id].Parent {
				g.reads[id], more = append(g.reads[id], link{file, writers[0].at}), trace.Processes[id].Forked
			}
		}
	}
	return g
}

// walk marks what lies behind some files. A parent has passed on only what it had read
// when it started its child, so each process is visited up to a moment.
func (g *graph) walk(ends []int, throughParents bool) (processes, files []bool) {
	processes, files = make([]bool, len(g.reads)), make([]bool, len(g.writers))
	upTo := make([]int, len(g.reads))
	var pending []link
	for len(ends)+len(pending) > 0 {
		if last := len(ends) - 1; last >= 0 {
			file := ends[last]
			if ends = ends[:last]; files[file] {
				continue
			}
			files[file] = true
			for _, writer := range g.writers[file] {
				pending = append(pending, link{writer.to, math.MaxInt})
			}
			for _, former := range g.formerly[file] {
				ends = append(ends, former.to)
			}
			continue
		}
		next := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; next.at <= upTo[next.to] {
			continue
		}
		for _, read := range g.reads[next.to] {
			if upTo[next.to] <= read.at && read.at < next.at {
				ends = append(ends, read.to)
			}
		}
		processes[next.to], upTo[next.to] = true, next.at
		if p := &g.trace.Processes[next.to]; p.Parent >= 0 && (throughParents || p.Forked) {
			pending = append(pending, link{p.Parent, p.Start})
		}
	}
	return processes, files
}
