package blame

import (
	"hash/maphash"
	"path"
	"slices"
	"strings"
)

// twins matches the processes of the two builds by their command lines.
type twins struct {
	second     *graph
	transients pair[transients]
	seed       maphash.Seed
	// ran maps each build's command lines to the first process that had them.
	ran pair[map[uint64]int]
	// lines holds the command line of each process of each build.
	lines pair[[]commandLine]
	// bags holds the second build's command lines without regard to order.
	bags map[uint64]bool
}

// commandLine is a digest of a process's words: in order, and in any order.
type commandLine struct{ exact, bag uint64 }

func newTwins(first *graph, second *Build) *twins {
	t := &twins{second: newGraph(second), transients: newTransients(pair[*Build]{first.build, second}), seed: maphash.MakeSeed(), bags: map[uint64]bool{}}
	for side, g := range [...]*graph{first, t.second} {
		t.ran[side], t.lines[side] = map[uint64]int{}, make([]commandLine, len(g.nodes))
		for id := range slices.Backward(g.nodes) {
			if g.owner(id) != id {
				continue
			}
			line := &t.lines[side][id]
			for _, word := range g.commandWords(id, t.transients[side]) {
				digest := maphash.String(t.seed, word)
				line.exact, line.bag = line.exact*31+digest, line.bag+digest
			}
			t.ran[side][line.exact] = id
			t.bags[line.bag] = t.bags[line.bag] || side == 1
		}
	}
	return t
}

// hasTwin tells whether the second build ran a process of the first with the same arguments.
func (lo *locator) hasTwin(id int) bool {
	t := lo.twins()
	_, ok := t.ran[1][t.lines[0][id].exact]
	return ok
}

// isShuffled tells whether the second build ran it with its arguments in another order.
func (lo *locator) isShuffled(id int) bool {
	t := lo.twins()
	return !lo.hasTwin(id) && t.bags[t.lines[0][id].bag]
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
		if twin, ok := t.ran[0][t.lines[1][id].exact]; ok {
			return twin
		}
	}
	return -1
}

// commandWords returns the words of a process's arguments with its own build's folders and
// temporary names taken out, for finding its twin in the other build.
func (g *graph) commandWords(id int, transient transients) []string {
	line := strings.Join(g.nodes[id].Args, " ")
	for _, folder := range [...]string{g.build.Dir, g.build.Home, g.build.Tmp} {
		if folder != "" {
			line = strings.ReplaceAll(line, folder, "/")
		}
	}
	return slices.DeleteFunc(wordList(line), func(word string) bool { return transient[word] != "" })
}
