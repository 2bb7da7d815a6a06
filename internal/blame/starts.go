package blame

import (
	"path"
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
)

// starts returns where the walk begins: at the innermost member that was once a
// file, and at the artifact.
func (lo *locator) starts(l *leak) (starts []step) {
	if l.diff.Kind == diffing.OnlySecond && len(l.diff.Inside) == 0 {
		return []step{{process: lo.twinOfWriter(l.file.Path), file: -1}}
	}
	inside := l.diff.Inside
	var touched []int // A member's time may have been set by hand.
	ofMember := l.inHeader && l.diff.Field != diffing.FieldHeaderTime && l.diff.Format != diffing.Pyc
	if n := len(inside); n > 0 && ofMember {
		for _, file := range lo.graph.writtenAs(inside[n-1]) {
			touched = append(touched, slices.DeleteFunc(slices.Clone(lo.graph.writers[file]), func(id int) bool { return lo.graph.nodes[id].name != "touch" })...)
		}
		inside = inside[:n-1]
	}
	cost := 0
	for _, member := range slices.Backward(inside) {
		for _, file := range lo.graph.writtenAs(member) {
			if lo.likeness(file) != alike {
				starts = append(starts, step{process: -1, file: file})
				cost = costOpaque
			}
		}
		if cost > 0 {
			break
		}
	}
	// A file of the same name that is gone may have been another.
	if slices.ContainsFunc(starts, func(s step) bool { return lo.likeness(s.file) == unlike }) {
		cost = 2 * costUnlikely
	}
	for _, file := range lo.artifactFiles(l) {
		starts = append(starts, step{process: -1, file: file, cost: cost})
	}
	for _, process := range touched {
		starts = append(starts, step{process: process, file: -1, cost: costSeen})
	}
	return starts
}

func (lo *locator) artifactFiles(l *leak) []int {
	if file := lo.graph.file(path.Join(lo.in.First.Dir, l.file.Path)); file >= 0 && len(lo.graph.writers[file]) > 0 {
		return []int{file}
	}
	return lo.graph.writtenAs(l.file.Path) // Its folder was renamed.
}
