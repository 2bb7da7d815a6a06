package provenance

import (
	"hash/maphash"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// Pair is the first build's graph, with the second build to compare it with.
type Pair struct {
	*Graph
	Second *Build

	likeness map[*Content]Likeness
	matching func() *matching
}

// Likeness is how a content compares between the builds.
type Likeness uint8

// A content is Transient unless both builds left it behind under one name.
const (
	Alike Likeness = iota + 1
	Unlike
	Transient
)

// NewPair needs the first build traced with its reads. The second needs only its writes.
func NewPair(first, second *Build) *Pair {
	p := &Pair{Graph: New(first), Second: second, likeness: map[*Content]Likeness{}}
	p.matching = sync.OnceValue(func() *matching { return newMatching(p.Graph, New(second)) })
	return p
}

// Kept tells whether the first build left a content behind.
func (g *Graph) Kept(c *Content) bool {
	now, owned := g.Owned(c.Final())
	return owned && tree.Exists(now)
}

// Other returns what the second build left in a content's place.
func (p *Pair) Other(c *Content) File { return p.Second.Read(p.In(p.Second, c.Final())) }

// Compare tells how a content of the first build came out in the second.
func (p *Pair) Compare(c *Content) Likeness {
	if p.likeness[c] == 0 {
		p.likeness[c] = Transient
		if p.Kept(c) {
			_, temporary := p.Temporary(c.Final())
			if other := p.Other(c); p.Read(c.Final()).Same(other) {
				p.likeness[c] = Alike
			} else if other.Exists || !temporary {
				p.likeness[c] = Unlike
			}
		}
	}
	return p.likeness[c]
}

// Counterpart returns the second build's run of the same command line, or nil. Of several, the first
// goes with the first, and so on.
func (p *Pair) Counterpart(id int) *Node {
	t := p.matching()
	if counterpart := t.match(0, id); counterpart >= 0 {
		return &t.graphs[1].Nodes[counterpart]
	}
	return nil
}

// WouldWrite returns the process of the first build that stands for the one which wrote a
// file in the second, or for its nearest caller that has a counterpart. It is -1 if none does.
func (p *Pair) WouldWrite(seen string) int {
	t := p.matching()
	c := t.graphs[1].At(p.In(p.Second, seen))
	if c == nil {
		return -1
	}
	for _, id := range t.graphs[1].Lineage(c.Writers[0]) {
		if counterpart := t.match(1, id); counterpart >= 0 {
			return counterpart
		}
	}
	return -1
}

// matching matches the processes of two builds by their command lines.
type matching struct {
	graphs [2]*Graph
	// lines holds a digest of each process's command line, and ran the processes that had each.
	lines [2][]uint64
	ran   [2]map[uint64][]int
}

func newMatching(first, second *Graph) *matching {
	t, seed := &matching{graphs: [2]*Graph{first, second}}, maphash.MakeSeed()
	for side, g := range t.graphs {
		t.lines[side], t.ran[side] = make([]uint64, len(g.Nodes)), map[uint64][]int{}
		plain := g.plainWords(t.graphs[1-side].Build)
		for id := range g.Nodes {
			if n := &g.Nodes[id]; g.Owner(id) == id {
				t.lines[side][id] = maphash.String(seed, plain(n.Dir+" "+strings.Join(n.Args, " ")))
				t.ran[side][t.lines[side][id]] = append(t.ran[side][t.lines[side][id]], id)
			}
		}
	}
	return t
}

func (t *matching) match(side, id int) int {
	line := t.lines[side][id]
	others := t.ran[1-side][line]
	if len(others) == 0 {
		return -1
	}
	nth, _ := slices.BinarySearch(t.ran[side][line], id)
	return others[min(nth, len(others)-1)]
}

// plainWords returns a function that takes the build's own folders and temporary names out of a text.
func (g *Graph) plainWords(other *Build) func(string) string {
	folders, drawn := strings.NewReplacer(g.Dir, "/", g.Home, "/", g.Tmp, "/", path.Dir(g.Dir), "/"), g.TemporaryWords(other)
	return func(text string) string {
		return strings.Join(slices.DeleteFunc(words(folders.Replace(text)), func(word string) bool { return drawn[word] }), " ")
	}
}

// TemporaryWords returns the random parts of the build's temporary names: the long words that
// those of the other build lack.
func (b *Build) TemporaryWords(other *Build) map[string]bool {
	const shortest = 6
	drawn := map[string]bool{}
	for _, build := range [...]*Build{b, other} {
		for _, seen := range build.Trace.Files {
			if name, ok := build.Temporary(seen); ok {
				top, _, _ := strings.Cut(name, "/")
				for _, word := range words(top) {
					drawn[word] = build == b && len(word) >= shortest
				}
			}
		}
	}
	return drawn
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
