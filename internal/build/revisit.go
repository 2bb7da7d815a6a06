package build

import (
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/variations"
)

// Recorded is what a build that has run left for others to read.
func (b *Build) Recorded() *provenance.Build {
	return &provenance.Build{Dir: b.Dir, Home: b.Home, Tmp: b.Tmp, Trace: b.Trace, Real: b.Copy.RealPath}
}

// Read returns what a finished build has left at a path, as it saw that.
func (*Builder) Read(b *Build, seen string) provenance.File { return b.Recorded().Read(seen) }

// Bench replays the steps of b, which has run and has this graph. The caller must close it.
func (r *Builder) Bench(b *Build, graph *provenance.Graph) *replay.Bench {
	return &replay.Bench{
		Graph: graph, Own: r.Machine(b, b.Values), Source: r.Space.Source(),
		Folders: []string{b.Copy.Workplace(), b.Tmp}, Scratch: r.Space.Dir(),
	}
}

// Machine shows the folders of b, which has run, as a build with these values would see its
// own. It has not been through [Recipe.Adjust], which may change the folders.
func (r *Builder) Machine(b *Build, values variations.Values) *replay.Machine {
	layout := r.layout(values)
	visit := b.Copy.Visit(layout)
	like := &Build{Values: values, Readable: b.Readable}
	r.confine(like, r.redirected(b.Tree, visit.Seen.Tree, layout))
	return &replay.Machine{
		Dir: visit.Seen.Tree, Home: visit.Seen.Home, Env: visit.Environment(like.Env), Policy: like.Policy,
		Ahead: layout.Clock.Sub(r.layout(b.Values).Clock), Run: visit.Run,
	}
}
