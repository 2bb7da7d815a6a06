package blame

import (
	"bytes"
	"container/heap"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/report"
)

// The cost of a step back from an artifact, by how sure it is that the leak came
// that way. A file that is alike in both builds is never passed.
const (
	costSeen     = 1 // the value is there, or it differs and there is no value to look for
	costUnseen   = 2 // a pipe, or a file that is gone
	costOpaque   = 4 // a binary file that differs and may hide the value
	costAmbient  = 4 // the parent, through the environment or a script's own text
	costUnlikely = 8 // text without the value, an exit status, a parent where a file had the value
)

// maxSteps bounds a walk. The nearest steps come first, so the rest matter least.
const maxSteps = 5000

// step is a process or a file on the way back from an artifact.
type step struct {
	// One of the two is -1.
	process, file int
	cost, order   int
	// toward is the step before, which is nearer to the artifact.
	toward *step
	// fed is set for a process that was given the difference, in a file or an argument.
	fed bool
}

// walk is all that may have fed one leak.
type walk struct {
	*locator
	leak *leak
	// value is the leak as the first build wrote it, if that can be searched for.
	value string
	// processes and carriers, the files, are in order of cost.
	processes, carriers []*step
	anchors             []anchor

	frontier frontier
	best     map[[2]int]int
	queued   int
	// read counts the bytes of intermediate files that were searched.
	read int
}

func (lo *locator) walkBack(l *leak) *walk {
	w := &walk{locator: lo, leak: l, best: map[[2]int]int{}}
	if !l.inHeader && l.shape < noise {
		before, after := l.around()
		w.anchors = []anchor{{before, after}}
		if text := l.plain().text(0); len(text) >= 4 && l.shape == words && readable([]byte(text)) {
			w.value = text
		}
	}
	for _, start := range lo.starts(l) {
		w.reach(start.process, start.file, start.cost, nil)
	}
	cures := rules.Clues(l.cause).Cures
	for len(w.frontier) > 0 && len(w.processes)+len(w.carriers) < maxSteps {
		s := heap.Pop(&w.frontier).(*step)
		switch {
		case s.cost > w.best[[2]int{s.process, s.file}]:
		case s.file >= 0:
			w.carriers = append(w.carriers, s)
			w.leaveFile(s)
		case !slices.Contains(cures, lo.graph.nodes[s.process].name):
			w.processes = append(w.processes, s)
			w.leaveProcess(s)
		}
	}
	return w
}

func (w *walk) reach(process, file, cost int, toward *step) {
	if toward != nil {
		cost += toward.cost
	}
	key := [2]int{process, file}
	if best, ok := w.best[key]; (!ok || cost < best) && max(process, file) >= 0 {
		w.best[key] = cost
		w.queued++
		heap.Push(&w.frontier, &step{process: process, file: file, cost: cost, order: w.queued, toward: toward})
	}
}

func (w *walk) leaveFile(s *step) {
	for _, file := range w.graph.formerly[s.file] {
		w.reach(-1, file, 0, s)
	}
	// The latest comes first, so that a command goes before the shell that redirected it.
	for _, writer := range slices.Backward(w.graph.writers[s.file]) {
		if w.leak.diff.Kind == diffing.Metadata || w.graph.nodes[writer].name != "touch" {
			w.reach(writer, -1, 0, s)
		}
	}
}

func (w *walk) leaveProcess(s *step) {
	n := &w.graph.nodes[s.process]
	toParent := costAmbient
	if isIn(n.name, compilers) {
		toParent = costUnlikely // They take their orders in arguments.
	}
	for _, file := range n.inputs {
		if _, seen := w.best[[2]int{-1, file}]; len(w.graph.writers[file]) == 0 {
			if file == n.Stdin && isPipe(w.graph.files[file]) {
				toParent = costUnseen // The shell fed it, by echo or a here-document.
			}
		} else if cost, ok := w.costOfFile(file); ok {
			w.reach(-1, file, cost, s)
			if cost == costSeen && !seen {
				s.fed, toParent = true, costUnlikely
			}
		}
	}
	if w.carriesInArguments(s.process) {
		s.fed, toParent = true, costSeen
	}
	if isIn(n.name, stages) {
		toParent = 0
	}
	w.reach(n.parent, -1, toParent, s)
	// Without a value in the output, the leak may be a branch on a command's status.
	if w.leak.evidence != report.ByValue && w.leak.evidence != report.ByStructure {
		for _, child := range n.children {
			if c := &w.graph.nodes[child]; c.Stdout == n.Stdout && isIn(c.name, "grep test [ expr cmp awk") {
				w.reach(child, -1, costOpaque, s)
			}
		}
	}
}

func (w *walk) costOfFile(file int) (int, bool) {
	const maxRead = 256 << 20
	if best, seen := w.best[[2]int{-1, file}]; seen && best <= costSeen {
		return costUnseen, true
	}
	switch w.likeness(file) {
	case alike:
		return 0, false
	case gone:
		return costUnseen, true
	case unlike, unexamined:
	}
	if w.value == "" {
		return costSeen, true
	}
	if w.read > maxRead {
		return costUnseen, true
	}
	data, _ := w.content(file)
	w.read += len(data)
	at := bytes.Index(data, []byte(w.value))
	text := readable(data[:min(len(data), 512)])
	switch {
	case at < 0 && text:
		return costUnlikely, true
	case at < 0:
		return costOpaque, true
	case text && !strings.HasSuffix(w.graph.files[file], ".log") && w.wantsAnchors():
		w.addAnchor(data, at)
	}
	return costSeen, true
}

func (w *walk) carriesInArguments(id int) bool {
	if w.value == "" {
		return !w.leak.inHeader && !w.hasTwin(id)
	}
	for _, arg := range w.graph.nodes[id].arguments() {
		at := strings.Index(arg, w.value)
		removesIt := strings.Contains(arg, "-prefix-map=") && !strings.Contains(arg, " ")
		if at < 0 || removesIt || len(w.value) < distinctLength && w.hasTwin(id) {
			continue
		}
		if w.wantsAnchors() && at > 0 && !strings.HasSuffix(arg[:at], "-prefix-map=") {
			w.addAnchor([]byte(arg), at)
		}
		return true
	}
	return false
}
