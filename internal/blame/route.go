package blame

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/report"
)

// route returns the way from a step to the artifact.
func (w *walk) route(s *step) (route []report.Step) {
	for ; s != nil; s = s.toward {
		if s.toward == nil && s.file >= 0 {
			s = w.packing(s.file)
		}
		if s.process >= 0 {
			route = append(route, report.Step{Process: w.graph.nodes[s.process].Args})
		} else if name := w.graph.files[s.file]; !isPipe(name) {
			if relative, ok := w.in.First.relative(name); ok {
				name = relative
			} else if temporary, ok := strings.CutPrefix(name, w.in.First.Tmp+"/"); ok && w.in.First.Tmp != "" {
				name = "$TMPDIR/" + temporary
			}
			route = append(route, report.Step{File: name})
		}
	}
	if n := len(route); n > 0 && route[n-1].File != w.leak.file.Path {
		route = append(route, report.Step{File: w.leak.file.Path})
	}
	return route
}

// packing returns a step for a member's file that leads on to the artifact that holds it.
func (w *walk) packing(member int) *step {
	var queue []*step
	seen := map[int]bool{}
	add := func(files []int, toward *step) {
		for _, file := range files {
			if !seen[file] && (file == member || len(queue) < maxSteps) {
				seen[file], queue = true, append(queue, &step{process: -1, file: file, toward: toward})
			}
		}
	}
	add(w.artifactFiles(w.leak), nil)
	passed := map[int]bool{}
	for i := 0; i < len(queue) && !seen[member]; i++ {
		add(w.graph.formerly[queue[i].file], queue[i])
		for _, writer := range slices.Backward(w.graph.writers[queue[i].file]) {
			if !passed[writer] {
				passed[writer] = true
				add(w.graph.nodes[writer].inputs, &step{process: writer, file: -1, toward: queue[i]})
			}
		}
	}
	if at := slices.IndexFunc(queue, func(s *step) bool { return s.file == member }); at >= 0 {
		return queue[at]
	}
	return &step{process: -1, file: member}
}
