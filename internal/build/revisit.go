package build

import (
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// Visit is a finished build's folders on another machine, for running a step again.
type Visit struct {
	*workspace.Visit
	// Env is what the whole command would start with there, and Policy what to run under.
	// Neither has been through [Recipe.Adjust], which may change the folders.
	Env    []string
	Policy sandbox.Policy
}

// Revisit shows the folders of b, which has run, as a build with these values would see its own.
// Its files keep their modes and times.
func (r *Builder) Revisit(b *Build, values variations.Values) Visit {
	layout := r.layout(values)
	visit := b.Copy.Visit(layout)
	like := &Build{Values: values, Readable: b.Readable}
	r.confine(like, r.redirected(b.Tree, visit.Seen.Tree, layout))
	return Visit{visit, visit.Environment(like.Env), like.Policy}
}
