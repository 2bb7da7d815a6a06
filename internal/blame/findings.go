package blame

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/internal/blame/decode"
	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// group is the leaks that one edit would stop.
type group struct {
	// origin is the finding but for its places and fields.
	origin  report.Finding
	culprit *culprit
	// known is what the rules are told of its process.
	known rules.Leak
	leaks []*decode.Leak
	// echoes holds the leaks that follow from these, such as checksums.
	echoes    []*decode.Leak
	announced bool
}

// groups holds all the leaks of a diagnosis, as far as they are settled.
type groups struct {
	leaks  []decode.Leak
	all    []*group
	byKey  map[string]*group
	placed map[*decode.Leak]bool
	// byCulprit saves looking for a line twice.
	byCulprit map[string]*group
}

func (gs *groups) reset(leaks []decode.Leak) {
	*gs = groups{leaks: leaks, byKey: map[string]*group{}, placed: map[*decode.Leak]bool{}, byCulprit: map[string]*group{}}
}

// Key tells the findings of a diagnosis apart: by their cause and line, or else their cause and program.
func Key(f report.Finding) string {
	if f.Source != nil {
		return fmt.Sprint(f.Variation, " ", f.Source.Path, ":", f.Source.Line)
	}
	return fmt.Sprint(f.Variation, f.Process[:min(1, len(f.Process))])
}

// get returns the group that has an origin's key.
func (gs *groups) get(origin report.Finding, c *culprit) *group {
	key := Key(origin)
	g := gs.byKey[key]
	if g == nil {
		g = &group{origin: origin, culprit: c}
		gs.byKey[key], gs.all = g, append(gs.all, g)
	} else if isProven(origin) && !isProven(g.origin) {
		g.origin, g.culprit = origin, c
	}
	return g
}

func isProven(f report.Finding) bool { return f.Source != nil && f.Source.Proven }

// echo lets leaks follow from the others in their artifact.
func (gs *groups) echo(leaks []*decode.Leak) {
	for _, l := range leaks {
		l.Follows, gs.placed[l] = path.Base(l.File.Path), false
	}
}

// record gives a target's leaks to the groups of its culprits.
func (d *diagnosis) record(t *target, culprits []*culprit) {
	if d.stopped() {
		return
	}
	if len(culprits) == 0 {
		culprits = []*culprit{{lead: t.lead, step: step{process: -1}}}
	}
	// Beside a proof, a guess at the same cause is no second leak.
	culprits = slices.DeleteFunc(slices.Clone(culprits), func(c *culprit) bool {
		return !c.proven && slices.ContainsFunc(culprits, func(other *culprit) bool { return other.proven && other.cause == c.cause })
	})
	// Jobs that race do so under each of the steps that they are part of. The innermost started them.
	culprits = slices.DeleteFunc(slices.Clone(culprits), func(c *culprit) bool {
		return c.cause == variations.Scheduling && slices.ContainsFunc(culprits, func(other *culprit) bool {
			return other.cause == c.cause && other.process != c.process && d.Under(c.process, other.process)
		})
	})
	for _, c := range culprits {
		own := slices.DeleteFunc(slices.Clone(t.leaks), func(l *decode.Leak) bool {
			return !c.changes(l) && slices.ContainsFunc(culprits, func(other *culprit) bool { return other.changes(l) })
		})
		if len(own) == 0 {
			own = t.leaks[:1]
		}
		g := d.groupOf(c, own[0])
		if t.minor && len(g.leaks) > 0 {
			g.echoes = append(g.echoes, own...)
		} else {
			g.leaks = append(g.leaks, own...)
		}
		if artifact := own[0].File.Path; c.cause != "" && !slices.Contains(d.known[artifact], c.cause) {
			d.known[artifact] = append(d.known[artifact], c.cause)
		}
	}
	for _, l := range t.leaks {
		d.groups.placed[l] = true
	}
}

// changes tells whether a leak's text is among what a culprit's replays differ in.
func (c *culprit) changes(l *decode.Leak) bool {
	before, _ := l.Around()
	text := []byte(before + l.Text(0))
	return len(text) > 0 && bytes.Count(c.outputs[1], text) < bytes.Count(c.outputs[0], text)
}

func (d *diagnosis) groupOf(c *culprit, l *decode.Leak) *group {
	// Past this many, a culprit gets the line of the last run of its program.
	const mostLines = 500
	origin := report.Finding{Variation: cmp.Or(c.cause, report.Unknown), Evidence: l.Evidence}
	if c.cause != l.Cause {
		origin.Evidence = cmp.Or(c.evidence, report.ByReplay)
	}
	if c.process < 0 || c.cause == "" {
		return d.groups.get(origin, nil)
	}
	key, kind := fmt.Sprint(c.process, c.cause, c.snippet, c.debug), c.cause+d.Nodes[c.process].Program
	if g := d.groups.byCulprit[key]; g != nil {
		return g
	} else if g := d.groups.byCulprit[kind]; g != nil && len(d.groups.byCulprit) > mostLines {
		return g
	}
	var lineage []rules.Process
	for _, id := range d.Lineage(c.process) {
		n := &d.Nodes[id]
		origin.Ancestors, lineage = append(origin.Ancestors, n.Args), append(lineage, rules.Process{Program: n.Program, Args: n.Args, Env: n.Env, Dir: n.Dir})
	}
	origin.Process, origin.Ancestors, origin.Path = origin.Ancestors[0], origin.Ancestors[1:], d.pathOf(c)
	answer := d.lineOf(c, l)
	if origin.Generated = answer.Generated; answer.Source != nil {
		line := *answer.Source
		line.Proven, origin.Source = c.proven && answer.Observed, &line
	}
	g := d.groups.get(origin, c)
	if g.culprit == c {
		g.known.Process, g.known.Ancestors, g.known.Tree, g.known.Root = lineage[0], lineage[1:], d.Source, d.Root
	}
	d.groups.byCulprit[key], d.groups.byCulprit[kind] = g, g
	return g
}

// announce passes on the findings that are new.
func (d *diagnosis) announce() {
	var fresh []*group
	for _, g := range d.groups.all {
		if !g.announced && len(g.leaks) > 0 && g.origin.Variation != report.Unknown {
			g.announced, fresh = true, append(fresh, g)
		}
	}
	if d.Found != nil && len(fresh) > 0 {
		d.Found(findingsOf(fresh)...)
	}
}

// findings ends the diagnosis. Leaks that the search has not come to have no line.
func (gs *groups) findings() []report.Finding {
	var echoes []*decode.Leak
	for i := range gs.leaks {
		if l := &gs.leaks[i]; l.Follows != "" {
			echoes = append(echoes, l)
		} else if !gs.placed[l] {
			g := gs.get(report.Finding{Variation: cmp.Or(l.Cause, report.Unknown), Evidence: l.Evidence}, nil)
			g.leaks = append(g.leaks, l)
		}
	}
	if rest := addEchoes(gs.all, echoes); len(rest) > 0 {
		g := gs.get(report.Finding{Variation: report.Unknown}, nil)
		g.leaks = append(g.leaks, rest...)
	}
	return findingsOf(gs.all)
}

// findingsOf puts first what a user can act on.
func findingsOf(groups []*group) (found []report.Finding) {
	for _, g := range groups {
		if len(g.leaks) > 0 {
			found = append(found, g.finding())
		}
	}
	rank := func(f report.Finding) int {
		return slices.Index([]bool{f.Variation == report.Unknown, f.Process == nil, f.Source == nil, !isProven(f), true}, true)
	}
	slices.SortStableFunc(found, func(a, b report.Finding) int { return rank(b) - rank(a) })
	return found
}

// addEchoes gives each leak that follows from another file to the groups of that file, and
// returns those whose file turns out to have no cause.
func addEchoes(groups []*group, echoes []*decode.Leak) []*decode.Leak {
	byName := map[string][]*group{}
	note := func(g *group, l *decode.Leak) {
		for _, name := range l.Names() {
			if !slices.Contains(byName[name], g) {
				byName[name] = append(byName[name], g)
			}
		}
	}
	for _, g := range groups {
		for _, l := range slices.Concat(g.leaks, g.echoes) {
			note(g, l)
		}
	}
	// A list of checksums may be in another such list.
	for before := -1; len(echoes) != before; {
		before = len(echoes)
		echoes = slices.DeleteFunc(echoes, func(l *decode.Leak) bool {
			sources := byName[l.Follows]
			for _, g := range sources {
				g.echoes = append(g.echoes, l)
				note(g, l)
			}
			return len(sources) > 0
		})
	}
	return echoes
}

func (g *group) finding() report.Finding {
	// Past this many places, only the first in each member and field is kept.
	const mostPlaces = 20
	f, reached := g.origin, map[string]bool{}
	for _, l := range g.leaks {
		if l.Cause == f.Variation || l.Shape == decode.Reordered {
			f.Fields = append(f.Fields, bisect.Without(fieldsOf(l), f.Fields)...)
		}
	}
	for i, l := range slices.Concat(g.leaks, g.echoes) {
		if i >= len(g.leaks) && reached[l.File.Path] {
			continue
		}
		if f.PlaceCount++; len(f.Places) < mostPlaces || !reached[l.Leaf()] {
			f.Places, reached[l.Leaf()], reached[l.File.Path] = append(f.Places, l.Place()), true, true
		}
	}
	if f.PlaceCount == len(f.Places) {
		f.PlaceCount = 0
	}
	leak, first := g.known, g.leaks[0]
	leak.Cause, leak.Fields, leak.Source, leak.Generated, leak.Places = f.Variation, f.Fields, f.Source, f.Generated, f.Places
	leak.Format, leak.Artifact, leak.Inside = string(first.Diff.Format), first.File.Path, first.Diff.Inside
	advice := rules.Explain(leak)
	f.Rule, f.Summary, f.Hint, f.Tool, f.Edits = advice.Rule, advice.Summary, advice.Hint, advice.Tool, advice.Edits
	if f.Variation == report.Unknown {
		f.Summary = "the output differs, and no cause was found"
		f.Hint = "Raise --max-builds, or look at the whole difference with --keep and sandrepro diff."
	}
	return f
}
