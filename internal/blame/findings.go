package blame

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/report"
)

// group is the leaks that one edit would stop.
type group struct {
	cause  string
	origin *origin
	leaks  []*leak
	// echoes holds the leaks that follow from these, such as checksums.
	echoes []*leak
}

func (g *group) located() bool { return g.origin != nil && g.origin.source != nil }

// findings groups settled leaks by their cause and their line of source.
func findings(ctx context.Context, locator *locator, leaks []leak) ([]report.Finding, error) {
	var groups []*group
	byKey := map[string]*group{}
	var echoes []*leak
	for i := range leaks {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		l := &leaks[i]
		if l.cause == "" {
			echoes = append(echoes, l)
			continue
		}
		o, key := locator.locate(l), l.cause
		if o != nil && o.source != nil {
			key = fmt.Sprint(key, " ", o.source.Path, ":", o.source.Line)
		} else if o != nil {
			key += " " + o.hint
		}
		if byKey[key] == nil {
			byKey[key] = &group{cause: l.cause, origin: o}
			groups = append(groups, byKey[key])
		}
		byKey[key].leaks = append(byKey[key].leaks, l)
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.rank(), a.rank()) })
	var found []report.Finding
	for _, g := range addEchoes(mergeCopies(groups), echoes) {
		found = append(found, g.finding(locator.in.Source))
	}
	return found, nil
}

// rank puts what a user can act on first.
func (g *group) rank() float64 {
	switch {
	case g.cause == report.Unknown:
		return -2
	case g.origin == nil:
		return -1
	case !g.located():
		return 0
	}
	return 1 + g.origin.score
}

// mergeCopies adds leaks that have no line of their own to a group that has one,
// or at least a process, where the same value leaks: they are mostly copies that the walk lost track of.
func mergeCopies(groups []*group) []*group {
	// The best ranked come first, so none is merged into one that is itself merged.
	return slices.DeleteFunc(slices.Clone(groups), func(g *group) bool {
		if g.located() || g.origin != nil && g.origin.hint != "" {
			return false
		}
		for _, other := range groups {
			knowsMore := other.located() || g.origin == nil && other.origin != nil
			if knowsMore && other.cause == g.cause && other.leaks[0].inHeader == g.leaks[0].inHeader {
				other.leaks = append(other.leaks, g.leaks...)
				return true
			}
		}
		return false
	})
}

// addEchoes gives each leak that follows from another file to the groups of that
// file. One whose file turns out to have no cause is unknown.
func addEchoes(groups []*group, echoes []*leak) []*group {
	byName := map[string][]*group{}
	note := func(g *group, l *leak) {
		for _, name := range l.names() {
			if !slices.Contains(byName[name], g) {
				byName[name] = append(byName[name], g)
			}
		}
	}
	for _, g := range groups {
		for _, l := range g.leaks {
			note(g, l)
		}
	}
	// A list of checksums may be in another such list.
	for before := -1; len(echoes) != before; {
		before = len(echoes)
		echoes = slices.DeleteFunc(echoes, func(l *leak) bool {
			sources := byName[l.follows]
			for _, g := range sources {
				g.echoes = append(g.echoes, l)
				note(g, l)
			}
			return len(sources) > 0
		})
	}
	if len(echoes) == 0 {
		return groups
	}
	return append(groups, &group{cause: report.Unknown, leaks: echoes})
}

func (g *group) finding(tree string) report.Finding {
	// Past this many places, only an artifact's first is kept.
	const mostPlaces = 20
	f := report.Finding{Variation: g.cause}
	for _, l := range g.leaks {
		f.Evidence = cmp.Or(f.Evidence, l.evidence)
		fields := l.fields
		if inDebugInfo(l) {
			fields = []string{clues.FieldDebugInfo}
		}
		f.Fields = append(f.Fields, without(fields, f.Fields)...)
	}
	reached := map[string]bool{}
	for i, l := range slices.Concat(g.leaks, g.echoes) {
		if i >= len(g.leaks) && reached[l.file.Path] {
			continue
		}
		if f.PlaceCount++; len(f.Places) < mostPlaces || !reached[l.file.Path] {
			f.Places, reached[l.file.Path] = append(f.Places, l.place()), true
		}
	}
	if f.PlaceCount == len(f.Places) {
		f.PlaceCount = 0
	}
	first := g.leaks[0]
	leak := rules.Leak{Cause: g.cause, Fields: f.Fields, Format: string(first.diff.Format), Artifact: first.file.Path, Inside: first.diff.Inside, Tree: tree}
	if o := g.origin; o != nil {
		f.Process, f.Ancestors, f.Path = o.process, o.ancestors, o.route
		f.Source, f.Generated = o.source, o.generated
		leak.Process.Args, leak.Source, leak.Generated = o.process, o.source, o.generated
		for _, args := range o.ancestors {
			leak.Ancestors = append(leak.Ancestors, rules.Process{Args: args})
		}
	}
	advice := rules.Explain(leak)
	f.Rule, f.Summary, f.Hint, f.Tool, f.Edits = advice.Rule, advice.Summary, advice.Hint, advice.Tool, advice.Edits
	if g.cause == report.Unknown {
		f.Summary = "the output differs, and no cause was found"
		f.Hint = "Raise --max-builds, or look at the whole difference with --keep and sandrepro diff."
	}
	return f
}
