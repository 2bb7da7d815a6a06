package blame

import (
	"slices"
	"sync"
	"time"

	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/report"
)

// locator finds where leaks were born. All that it learns of the traces and the
// source serves the leaks after.
type locator struct {
	in          *Input
	graph       *graph
	sources     *sources
	patterns    *patterns
	twins       func() *twins
	likenesses  []likeness
	invoked     map[int][]invocation
	definitions map[*line][]string

	origins  memo[*origin]
	suspects memo[map[string]float64]
	grains   memo[time.Duration]
	mixtures memo[[]string]
}

func newLocator(in *Input) *locator {
	g := newGraph(&in.First)
	return &locator{
		in: in, graph: g, sources: newSources(in.Source, g), patterns: newPatterns(),
		twins:      sync.OnceValue(func() *twins { return newTwins(g, &in.Second) }),
		likenesses: make([]likeness, len(g.files)), invoked: map[int][]invocation{}, definitions: map[*line][]string{},
		origins: newMemo[*origin](), suspects: newMemo[map[string]float64](),
		grains: newMemo[time.Duration](), mixtures: newMemo[[]string](),
	}
}

// origin is where a leak was born.
type origin struct {
	process           []string
	ancestors         [][]string
	route             []report.Step
	source, generated *report.Source
	hint              string
	score             float64
}

// locate returns nil where not even a process is known.
func (lo *locator) locate(l *leak) *origin {
	return lo.origins.get(lo.kinds(l), func() *origin {
		s := lo.newSearch(l)
		found := slices.DeleteFunc(s.candidates(l.cause), func(c candidate) bool { return c.score < likely })
		if len(found) == 0 || found[0].line == nil && len(s.ties.sinks) == 1 && !inDebugInfo(l) {
			found = slices.Concat(s.lastResort(), found)
		}
		if len(found) == 0 {
			return nil
		}
		best := found[0]
		o := &origin{route: s.route(best.step), hint: best.hint, score: best.score}
		for _, id := range lo.graph.lineage(s.reader(best)) {
			o.ancestors = append(o.ancestors, lo.graph.nodes[id].Args)
		}
		o.process, o.ancestors = o.ancestors[0], o.ancestors[1:]
		if l.cause == report.Unknown {
			return o
		}
		if o.source = s.clearWinner(found); o.source != nil && o.source.Line > 0 {
			o.generated = lo.generatedFrom(best.line)
		}
		return o
	})
}

// reader returns the process that did a candidate's reading. For a shell's line
// that is a command on it, if one was seen to.
func (s *search) reader(c candidate) int {
	facts := rules.Clues(s.leak.cause).Facts
	for _, step := range s.processes {
		n := &s.graph.nodes[step.process]
		if c.line != nil && n.observed&facts != 0 && n.parent == c.step.process && slices.Contains(c.line.names, n.name) {
			return step.process
		}
	}
	return c.step.process
}

// clearWinner returns the best candidate's line, or only its file where another
// line of it fits as well, or nil where one of another file does. Lines that
// both feed the leak are both at fault, so either will do.
func (s *search) clearWinner(found []candidate) *report.Source {
	const margin = 0.15
	best := found[0].line
	if best == nil {
		return nil
	}
	source := &report.Source{Path: best.script.path, Line: best.number, Text: best.raw}
	for _, rival := range found[1:] {
		switch {
		case rival.score < found[0].score-margin:
			return source
		case rival.line == nil || rival.line.statement == best.statement:
		case found[0].score >= sure && min(s.ties.strength[best], s.ties.strength[rival.line]) > 0:
		case rival.line.script.path != source.Path:
			return nil
		default:
			source.Line, source.Text = 0, ""
		}
	}
	return source
}
