package blame

import (
	"hash/maphash"
	"path"
	"slices"
)

// twins matches the processes of the two builds by their command lines.
type twins struct {
	second     *graph
	transients pair[transients]
	seed       maphash.Seed
	// ran maps each build's command lines to the first process that had them.
	ran pair[map[uint64]int]
	// lines holds the command line of each process of each build.
	lines pair[[]uint64]
}

func newTwins(first *graph, second *Build) *twins {
	t := &twins{second: newGraph(second), transients: newTransients(pair[*Build]{first.build, second}), seed: maphash.MakeSeed()}
	for side, g := range [...]*graph{first, t.second} {
		t.ran[side], t.lines[side] = map[uint64]int{}, make([]uint64, len(g.nodes))
		for id := range slices.Backward(g.nodes) {
			if g.owner(id) == id {
				t.lines[side][id] = maphash.String(t.seed, g.commandLine(id, t.transients[side]))
				t.ran[side][t.lines[side][id]] = id
			}
		}
	}
	return t
}

// hasTwin tells whether the second build ran a process of the first with the same arguments.
func (lo *locator) hasTwin(id int) bool {
	t := lo.twins()
	_, ok := t.ran[1][t.lines[0][id]]
	return ok
}

// twinOfWriter returns the first build's counterpart of the process that wrote a
// file in the second, or of its nearest ancestor that has one. It is -1 if none does.
func (lo *locator) twinOfWriter(artifact string) int {
	t := lo.twins()
	file := t.second.file(path.Join(lo.in.Second.Dir, artifact))
	if file < 0 || len(t.second.writers[file]) == 0 {
		return -1
	}
	for _, id := range t.second.lineage(t.second.writers[file][0]) {
		if twin, ok := t.ran[0][t.lines[1][id]]; ok {
			return twin
		}
	}
	return -1
}
