package blame

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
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
	digests  memo[[]string]
}

func newLocator(in *Input) *locator {
	g := newGraph(&in.First)
	return &locator{
		in: in, graph: g, sources: newSources(in.Source, g), patterns: newPatterns(),
		twins:      sync.OnceValue(func() *twins { return newTwins(g, &in.Second) }),
		likenesses: make([]likeness, len(g.files)), invoked: map[int][]invocation{}, definitions: map[*line][]string{},
		origins: newMemo[*origin](), suspects: newMemo[map[string]float64](),
		grains: newMemo[time.Duration](), digests: newMemo[[]string](),
	}
}

// memo bounds the searches for any number of leaks. Leaks of one kind are
// searched one by one up to a limit, and those after get the last one's answer.
type memo[T any] struct {
	answers map[string]T
	counts  map[string]int
}

func newMemo[T any]() memo[T] { return memo[T]{map[string]T{}, map[string]int{}} }

// get takes keys that go from one leak's own to ever broader kinds.
func (m memo[T]) get(keys [4]string, search func() T) T {
	limits := [...]int{1, 6, 24, 60}
	for i, key := range keys {
		if m.counts[key] >= limits[i] {
			if answer, ok := m.answers[keys[min(i, 1)]]; ok {
				return answer
			}
			// Another program's leak is no guide to this one's.
			return m.answers[keys[min(i, 2)]]
		}
	}
	answer := search()
	for _, key := range keys {
		m.answers[key] = answer
		m.counts[key]++
	}
	return answer
}

// kinds returns the keys of a leak for a [memo].
func (lo *locator) kinds(l *leak) [4]string {
	program, member := "", l.file.Path
	if starts := lo.starts(l); len(starts) > 0 && starts[0].file >= 0 {
		writers := lo.graph.writers[starts[0].file]
		program, member = lo.graph.nodes[writers[len(writers)-1]].name, lo.graph.files[starts[0].file]
	}
	var beside []string
	if l.shape == words && !l.inHeader && !inDebugInfo(l) {
		before, _ := l.around()
		beside = identifiers(before)
		beside = beside[max(len(beside)-3, 0):]
	}
	kind := fmt.Sprint(l.cause, l.fields, l.diff.Format, l.shape, inDebugInfo(l), program)
	return [...]string{fmt.Sprint(kind, beside, member), fmt.Sprint(kind, beside), kind, l.cause}
}

// suspicions scores each cause by the best reader of it that may have fed a leak.
func (lo *locator) suspicions(l *leak, varied []string) map[string]float64 {
	return lo.suspects.get(lo.kinds(l), func() map[string]float64 {
		s := lo.newSearch(l)
		scores := map[string]float64{}
		for _, cause := range append([]string{variations.Random}, varied...) {
			if found := s.candidates(cause); len(found) > 0 {
				scores[cause] = max(found[0].score, 0)
			}
			// The command line itself, as in sh -c, may be the only script there is.
			if cause == variations.Random && s.showsRandomness() {
				scores[cause] = max(scores[cause], sure)
			}
			// With no reader in sight, having been seen to ask is still something.
			facts := variations.CluesFor(cause).Facts
			if slices.ContainsFunc(s.processes, func(step *step) bool { return lo.graph.nodes[step.process].observed&facts != 0 }) {
				scores[cause] += 0.1
			}
		}
		// Few causes change an order, as of the objects on a linker's command line.
		if l.shape == reordered || slices.ContainsFunc(s.processes[:min(len(s.processes), 2*nearest)], func(step *step) bool { return lo.isShuffled(step.process) }) {
			for _, cause := range [...]string{variations.FileOrdering, variations.Locales, variations.Random} {
				scores[cause] = 1.5*scores[cause] + 0.5
			}
		}
		return scores
	})
}

// showsRandomness tells whether a process on the way names a source of randomness
// in its arguments.
func (s *search) showsRandomness() bool {
	return slices.ContainsFunc(s.processes[:min(len(s.processes), 2*nearest)], func(step *step) bool {
		args := strings.Join(s.graph.nodes[step.process].Args, " ")
		return slices.ContainsFunc(variations.CluesFor(variations.Random).Calls, func(call variations.Call) bool {
			return slices.Contains(call.Fields, variations.FieldDrawn) && s.patterns.matches(call.Pattern, args)
		})
	})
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
	facts := variations.CluesFor(s.leak.cause).Facts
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

// lastResort is for a leak that no known reader accounts for. The line that
// writes the text beside it is then the place to start, or else the line that
// runs the tool in which it first appears.
func (s *search) lastResort() (found []candidate) {
	if len(s.processes) == 0 {
		return nil
	}
	facts := variations.CluesFor(s.leak.cause).Facts
	born := s.processes[0]
	for _, step := range s.processes {
		n := &s.graph.nodes[step.process]
		passive := isIn(n.name, launchers) || isIn(n.name, movers) || isIn(n.name, stages)
		if s.leak.cause != report.Unknown && !step.fed && step.onDataPath(s.graph) && (facts == 0 && !passive || n.observed&facts != 0 && !isIn(n.name, stages)) {
			born = step
			if len(s.sources.runBy(step.process)) == 0 {
				for _, i := range s.invocations(step.process) {
					found = append(found, candidate{step, i.line, likely - i.doubt, ""})
				}
			}
			break
		}
	}
	// A compiler writes debug information, so no line holds the text beside it.
	if len(found) == 0 && s.leak.shape == words && !inDebugInfo(s.leak) {
		for _, sink := range s.ties.sinks {
			if sink.script.language != "" && !sink.comment {
				found = append(found, candidate{born, sink, likely, ""})
			}
		}
	}
	return append(found, candidate{step: born})
}

// onDataPath tells whether only files and pipes lie between a process and the artifact.
func (s *step) onDataPath(g *graph) bool {
	for ; s.toward != nil; s = s.toward {
		if s.process >= 0 && s.toward.process >= 0 && !s.toward.fed && !isIn(g.nodes[s.toward.process].name, stages) {
			return false
		}
	}
	return true
}

// generatedFrom returns the line that a template's line became, if it is still plain.
func (lo *locator) generatedFrom(l *line) *report.Source {
	name := lo.sources.became[l.script]
	data, _ := readFile(filepath.Join(lo.in.First.Tree, name), maxContent)
	for i, text := range strings.Split(string(data), "\n") {
		if strings.TrimSpace(text) == strings.TrimSpace(l.raw) {
			return &report.Source{Path: name, Line: i + 1, Text: text}
		}
	}
	return nil
}
