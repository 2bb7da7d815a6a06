package blame

import (
	"slices"

	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// The scale of a candidate's score. A reader that ran close to the artifact is
// sure by itself. A far or weak one needs a tie to the leak to be likely.
const (
	likely = 3.0
	sure   = 5.0

	scoreCommand = 6.5
	scoreCall    = 6.0
	scoreWeak    = -4.5
	scoreUnseen  = -5.0 // the trace would have shown it reading, and did not
	scoreShape   = 3.0  // it prints values of this shape, or not
	scorePerCost = -0.2
)

// maxSearched bounds the bytes of source that are searched for one leak.
const maxSearched = 2 << 20

// candidate is a possible birthplace of a leak.
type candidate struct {
	step *step
	// line is nil if only the process is known.
	line  *line
	score float64
	hint  string
}

// search is a walk with the source of its processes at hand.
type search struct {
	*walk
	// read holds, for each process of the walk, the source files that it read as data.
	read [][]*script
	// scripts holds all that they ran or read.
	scripts []*script
	ties    ties
}

func (lo *locator) newSearch(l *leak) *search {
	s := &search{walk: lo.walkBack(l)}
	seen, room := map[*script]bool{}, maxSearched
	for _, step := range s.processes {
		var read []*script
		if !l.inHeader {
			read = lo.sources.readBy(step.process, &room)
		}
		s.read = append(s.read, read)
		for _, script := range slices.Concat(lo.sources.runBy(step.process), read) {
			if !seen[script] {
				seen[script], s.scripts = true, append(s.scripts, script)
			}
		}
	}
	s.ties = s.tie(s.scripts)
	return s
}

// candidates returns the readers of a cause that may have fed the leak, best first.
func (s *search) candidates(cause string) (found []candidate) {
	const mostRuns = 40 // of one program, since runs further off add nothing
	known := rules.Clues(cause)
	runs, searched := map[string]int{}, map[*script]bool{}
	var inline []candidate
	for i, step := range s.processes {
		n := &s.graph.nodes[step.process]
		for _, command := range known.Commands {
			if slices.Contains(command.Programs, n.name) && runs[n.name] < mostRuns {
				more := s.byCommand(step, &command, &known)
				found, runs[n.name] = append(found, more...), runs[n.name]+min(len(more), 1)
			}
		}
		code := s.sources.runBy(step.process)
		for j, script := range slices.Concat(code, s.read[i]) {
			if searched[script] {
				continue
			}
			ran, language := j < len(code), script.language
			if language == "" && len(code) == 0 && s.wasHanded(n, script) {
				ran, language = true, clues.Other
			}
			searched[script] = ran
			found = append(found, s.byCalls(step, script, language, ran, &known)...)
		}
		language := interpreterOf(n.name)
		if len(code) == 0 && language != "" && (!isIn(n.name, launchers) || n.isBuildCommand()) {
			inline = append(inline, s.byInlineCode(step, language, &known)...)
		}
	}
	// Inline code stands in a shell's script, but does not print where the shell does.
	found = append(slices.DeleteFunc(found, s.isBystander), inline...)
	slices.SortStableFunc(found, func(a, b candidate) int { return int(1000 * (b.score - a.score)) })
	return found
}
