package blame

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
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
	ties ties
}

func (lo *locator) newSearch(l *leak) *search {
	s := &search{walk: lo.walkBack(l)}
	var all []*script
	seen, room := map[*script]bool{}, maxSearched
	for _, step := range s.processes {
		var read []*script
		if !l.inHeader {
			read = lo.sources.readBy(step.process, &room)
		}
		s.read = append(s.read, read)
		for _, script := range slices.Concat(lo.sources.runBy(step.process), read) {
			if !seen[script] {
				seen[script], all = true, append(all, script)
			}
		}
	}
	s.ties = s.tie(all)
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
			if !searched[script] {
				searched[script] = j < len(code)
				found = append(found, s.byCalls(step, script, j < len(code), &clues)...)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return int(1000 * (b.score - a.score)) })
	return found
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

func (s *search) byCalls(step *step, script *script, ran bool, clues *variations.Clues) (found []candidate) {
	n := &s.graph.nodes[step.process]
	for _, call := range clues.Calls {
		if expanded := call.Compiled && isIn(n.name, "cc1 cc1plus clang clang++ cpp rustc"); !ran && !expanded {
			continue
		}
		score, ok := s.fit(&call.Reader, step)
		if !ok {
			continue
		}
		if clues.Facts != 0 && !call.Silent && n.observed&clues.Facts == 0 {
			score += scoreUnseen
		}
		for _, l := range s.patterns.calls(script, &call) {
			own := score + scoreCall + s.tieOf(l) + s.fitFormat(l.statement.text)
			if s.isUndone(l, call.Unless) {
				own -= scoreShape
			}
			found = append(found, candidate{step, l, own, call.Hint})
		}
	}
	return found
}

// tieOf counts it against a line if the leak's own line is known and it has no tie to that.
func (s *search) tieOf(l *line) float64 {
	switch strength := s.ties.strength[l]; {
	case strength > 0:
		return strength
	case strings.HasSuffix(l.script.path, ".m4"):
		return scoreWeak // Most of a folder of macros is never used.
	case len(s.ties.sinks) > 0:
		return -1.5
	}
	return 0
}

// isUndone tells whether the next lines make a call's result harmless, as by sorting it.
func (s *search) isUndone(l *line, unless string) bool {
	for _, name := range s.defined(l) {
		for _, use := range l.script.byName[name] {
			if use.number > l.number && use.number <= l.number+4 && s.patterns.matches(unless, use.text) {
				return true
			}
		}
	}
	return false
}

// fit says whether a reader can give this leak at all, and how well it fits.
func (s *search) fit(reader *variations.Reader, step *step) (score float64, ok bool) {
	l := s.leak
	if len(reader.Formats) > 0 {
		if !slices.Contains(reader.Formats, string(l.diff.Format)) || !l.inHeader && l.diff.Field != diffing.FieldMemberOrder {
			return 0, false
		}
	} else if l.inHeader && l.cause != variations.Timezone {
		score -= scoreShape // A value can be handed to an archiver, but mostly it takes its own.
	}
	score += max(scorePerCost*float64(step.cost), -4)
	if reader.Weak {
		score += scoreWeak
	}
	if reader.Shape != "" && l.shape == words {
		before, after := l.around()
		score += plusOrMinus(s.patterns.matches(reader.Shape, before+l.text(0)+after), scoreShape/2, 2*scoreShape)
	}
	fields := s.fields()
	shared := slices.ContainsFunc(reader.Fields, func(field string) bool { return slices.Contains(fields, field) })
	if l.evidence == report.ByValue || l.evidence == report.ByStructure {
		return score, shared || len(reader.Fields) == 0
	}
	// A rebuild does not tell the field, but the look of the leak tells the sort.
	sorts := []string{variations.FieldOrder, variations.FieldDrawn, variations.FieldTempName, variations.FieldDebugInfo}
	if l.shape >= noise {
		sorts = []string{variations.FieldTempName, variations.FieldDebugInfo}
	}
	if slices.ContainsFunc(reader.Fields, func(field string) bool { return slices.Contains(sorts, field) }) {
		score += plusOrMinus(shared, 0.5, scoreShape)
	}
	return score, true
}

func plusOrMinus(good bool, plus, minus float64) float64 {
	if good {
		return plus
	}
	return -minus
}

// fields returns what the leak is, in the terms of [variations.Reader.Fields].
func (s *search) fields() []string {
	l := s.leak
	if inDebugInfo(l) {
		return []string{variations.FieldDebugInfo}
	}
	if len(l.fields) == 0 {
		return []string{variations.FieldDrawn}
	}
	return l.fields
}

// inDebugInfo tells whether a leak is the path of a source file that a compiler recorded.
func inDebugInfo(l *leak) bool {
	if l.diff.Format != diffing.ELF || l.cause != variations.BuildPath && l.cause != variations.Home {
		return false
	}
	_, after := l.around()
	return inDebugSection(l) || strings.HasPrefix(after, "/") && strings.Contains(after, ".rs")
}

// fitFormat weighs the strftime format in a command or a line, if it has one,
// against a leaked date.
func (s *search) fitFormat(text string) float64 {
	if s.leak.cause != variations.Time && s.leak.cause != variations.Timezone || s.value == "" {
		return 0
	}
	format := s.patterns.get(`%[YymdeHMSFTsbBaAj](?:[-:./_T ,]*%[YymdeHMSFTsbBaAj])*`).FindString(text)
	if format == "" || len(format) == 2 && !strings.Contains(text, "+"+format) && format != "%Y" {
		return 0
	}
	two, word := `\d\d`, `[A-Za-z]+`
	shape := strings.NewReplacer(
		"%Y", `\d{4}`, "%y", two, "%m", two, "%d", two, "%e", `[ \d]\d`, "%H", two, "%M", two, "%S", two, "%j", `\d{3}`, "%s", `\d{10}`,
		"%F", `\d{4}-\d\d-\d\d`, "%T", `\d\d:\d\d:\d\d`, "%b", word, "%B", word, "%a", word, "%A", word, ".", `\.`,
	).Replace(format)
	before, after := s.leak.around()
	if s.patterns.matches(`^`+shape+`(?:$|[^\d:-]|[:-]\D)`, s.value) {
		return scoreShape / 2
	}
	return plusOrMinus(s.patterns.matches(`(?:^|\D)`+shape, before+s.value+after), 0, scoreShape)
}
