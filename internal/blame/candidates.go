package blame

import (
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/variations"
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
	clues := variations.CluesFor(cause)
	runs, searched := map[string]int{}, map[*script]bool{}
	for i, step := range s.processes {
		n := &s.graph.nodes[step.process]
		for _, command := range clues.Commands {
			if slices.Contains(command.Programs, n.name) && runs[n.name] < mostRuns {
				more := s.byCommand(step, &command, &clues)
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
				ran, language = true, variations.Other
			}
			searched[script] = ran
			found = append(found, s.byCalls(step, script, language, ran, &clues)...)
		}
		if language := interpreterOf(n.name); len(code) == 0 && language != "" && (!isIn(n.name, launchers) || len(s.graph.lineage(step.process)) == 1) {
			found = append(found, s.byInlineCode(step, language, &clues)...)
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return int(1000 * (b.score - a.score)) })
	return found
}

// wasHanded tells whether a file was named to, or redirected into, a tool that may take it as code.
func (s *search) wasHanded(n *node, script *script) bool {
	if isIn(n.name, movers) || isIn(n.name, stages) || isIn(n.name, launchers) || interpreterOf(n.name) != "" {
		return false
	}
	isScript := func(name string) bool { return path.Base(name) == path.Base(script.path) }
	return slices.ContainsFunc(n.Args, isScript) || n.Stdin >= 0 && isScript(s.graph.files[n.Stdin])
}

func (s *search) byCommand(step *step, command *variations.Command, clues *variations.Clues) (found []candidate) {
	n := &s.graph.nodes[step.process]
	args := strings.Join(append([]string{""}, n.Args[min(1, len(n.Args)):]...), " ")
	score, ok := s.fit(&command.Reader, step)
	if !ok || command.Args != "" && !s.patterns.matches(command.Args, args) || s.patterns.matches(command.Unless, n.name+args) {
		return nil
	}
	score += scoreCommand + s.fitFormat(args)
	if clues.Facts != 0 && !command.Silent && n.observed&clues.Facts == 0 {
		score += scoreUnseen
	}
	for _, ancestor := range s.graph.lineage(step.process)[1:] {
		for _, script := range s.sources.runBy(ancestor) {
			for _, l := range s.patterns.lines(script, command.Option) {
				if s.mayHaveSet(l, args) {
					found = append(found, candidate{step, l, score + tieAnchor + s.ties.strength[l], command.Hint})
				}
			}
		}
	}
	if len(found) == 0 && command.Option != "" {
		for _, l := range s.configureLines(step.process, command.Option) {
			found = append(found, candidate{step, l, score + tieAnchor, command.Hint})
		}
	}
	invocations := s.invocations(step.process)
	for _, i := range invocations {
		if !s.patterns.matches(command.Unless, i.line.statement.text) {
			found = append(found, candidate{step, i.line, score - i.doubt/2 + s.tieOf(i.line), command.Hint})
		}
	}
	if len(invocations) == 0 {
		found = append(found, candidate{step, nil, score - 1, command.Hint})
	}
	return found
}

// mayHaveSet tells whether a line that holds an option can be where a command got
// it from. It must be about flags, and the command must have its other flags too.
func (s *search) mayHaveSet(l *line, args string) bool {
	const aboutFlags = `FLAGS|BUILD_TYPE|buildtype|\bdebug\b|_options|_args|_arguments`
	if s.ties.strength[l] == 0 && !s.patterns.matches(aboutFlags, l.statement.text) {
		return false
	}
	return !slices.ContainsFunc(s.patterns.get(`[\s"'=]-(?:[OWfmg]|-cov|pg)[\w+-]*`).FindAllString(l.text, -1), func(flag string) bool {
		return !strings.Contains(args, " "+flag[1:]) && !strings.Contains(l.text, "make")
	})
}

// byInlineCode searches a program that has no file of its own, since it stands in
// the command that runs it or in a here-document after that.
func (s *search) byInlineCode(step *step, language variations.Language, clues *variations.Clues) (found []candidate) {
	if n := &s.graph.nodes[step.process]; len(s.graph.lineage(step.process)) == 1 {
		// The build's own command stands in no file, so it has no line to name.
		found = s.byCalls(step, newScript("", language, strings.Join(n.Args, "\n")), language, true, clues)
		for i := range found {
			found[i].line = nil
		}
	}
	for _, i := range s.invocations(step.process) {
		last := i.line.statement.lines[len(i.line.statement.lines)-1].number
		if end := heredocEnd(i.line.text, i.line.script.language); end != "" {
			if at := slices.IndexFunc(i.line.script.byName[end], func(l *line) bool { return l.number > i.line.number }); at >= 0 {
				last = i.line.script.byName[end][at].number
			}
		}
		found = append(found, slices.DeleteFunc(s.byCalls(step, i.line.script, language, true, clues), func(c candidate) bool {
			return c.line.number < i.line.number || c.line.number > last
		})...)
	}
	return found
}

func (s *search) byCalls(step *step, script *script, language variations.Language, ran bool, clues *variations.Clues) (found []candidate) {
	n := &s.graph.nodes[step.process]
	for _, call := range clues.Calls {
		if expanded := call.Compiled && isIn(n.name, "cc1 cc1plus clang clang++ cpp rustc"); !ran && !expanded {
			continue
		}
		score, ok := s.fit(&call.Reader, step)
		if !ok {
			continue
		}
		if language == variations.Other && len(call.In) == 0 {
			score += scoreWeak // The file may be prose that only speaks of the call.
		}
		if clues.Facts != 0 && !call.Silent && n.observed&clues.Facts == 0 {
			score += scoreUnseen
		}
		for _, l := range s.patterns.calls(script, language, &call) {
			own := score + scoreCall + s.fitScript(step, script) + s.tieOf(l) + s.fitFormat(l.statement.text)
			if s.isUndone(l, call.Unless) {
				own -= scoreShape
			}
			found = append(found, candidate{step, l, own, call.Hint})
		}
	}
	return found
}
