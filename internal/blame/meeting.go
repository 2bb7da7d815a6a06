package blame

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/variations"
)

// meeting is where other values can meet the likeliest source of chance on its way to a leak.
type meeting struct {
	*search
	// text is the statement through which chance reaches the leak, and fedBy holds the lines that feed it.
	text  string
	fedBy map[*line]float64
	// mixers holds the programs that chance passes through, and in which their input is lost.
	mixers []int
}

func (s *search) newMeeting() *meeting {
	m := &meeting{search: s}
	chance := s.candidates(clues.Random)
	if len(chance) == 0 || chance[0].line == nil {
		// The build's own command may be the only script there is.
		commands := shellCommands(strings.Join(s.graph.nodes[0].Args, " "))
		m.text = strings.Join(slices.DeleteFunc(commands, func(command string) bool { return !s.drawsChance(command) }), ";")
	}
	if len(chance) == 0 || chance[0].score < likely {
		return m
	}
	if chance[0].line != nil {
		m.fedBy, m.text = s.feedersThrough(chance[0].line)
	}
	for _, step := range s.wayOf(chance[0]) {
		if step.process >= 0 && m.mixesItsInput(step.process, chance[0].line) {
			m.mixers = append(m.mixers, step.process)
		}
	}
	return m
}

// takes tells whether a reader's value goes into the statement or into one of the programs.
func (m *meeting) takes(c candidate, cause string) bool {
	const jobs = `(?i)\s-[jPT]\s*["$\d\x60]|\b(?:jobs|threads|workers|parallel|pool)\b|executor`
	switch {
	case c.score < likely+1 || cause == variations.NumCPUs && m.patterns.matches(jobs, m.text):
		return false
	case c.line == nil && m.fedBy == nil && strings.Contains(m.text, m.graph.nodes[c.step.process].name):
		return c.step.onDataPath(m.graph)
	}
	return m.fedBy[c.line] > 0 || slices.ContainsFunc(m.wayOf(c), func(step *step) bool {
		if step.process >= 0 {
			return step != c.step && slices.Contains(m.mixers, step.process)
		}
		return step.toward != nil && m.isFedBy(`^[^>]*(?:^|[\s/"'<])`+m.patternOf(step))
	})
}

// isFedBy tells whether a line that feeds the statement matches.
func (m *meeting) isFedBy(pattern string) bool {
	for l := range m.fedBy {
		if m.patterns.matches(pattern, l.text) {
			return true
		}
	}
	return false
}

func (m *meeting) mixesItsInput(id int, chance *line) bool {
	const reads = `(?i)read|stdin|<\$?\w*>|\bfileinput\b|\bload\(|\bin open\(`
	if m.graph.nodes[id].passesOn() {
		return false // What went through those would still be plain to see.
	}
	return chance == nil || !slices.Contains(m.sources.runBy(id), chance.script) || m.isFedBy(reads)
}

// feedersThrough finds the statement that is best tied to the leak among those that a
// line feeds. It returns all the lines that feed it, and its text.
func (s *search) feedersThrough(source *line) (map[*line]float64, string) {
	tied := slices.SortedFunc(maps.Keys(s.ties.strength), func(a, b *line) int {
		return cmp.Or(cmp.Compare(s.ties.strength[b], s.ties.strength[a]), cmp.Compare(a.script.path, b.script.path), a.number-b.number)
	})
	for _, sink := range tied[:min(len(tied), nearest)] {
		feeders := s.feeders(sink)
		if feeders[source] == 0 {
			continue
		}
		if sink.script.isShell() && len(shellCommands(sink.statement.text)) > 1 {
			break // Another of its commands may only write to the log.
		}
		return feeders, sink.statement.text
	}
	return nil, ""
}

// wayOf returns the programs and files that a reader's value passes. Where a shell
// writes the value, it starts at the file that the shell's text names.
func (s *search) wayOf(c candidate) []*step {
	if c.line == nil {
		return s.wayFrom(c.step)
	}
	if !c.line.script.isShell() {
		if s.ties.strength[c.line] == 0 {
			return nil
		}
		return s.wayFrom(c.step)
	}
	way := s.wayFrom(c.step)
	for _, file := range s.carriers[:min(len(s.carriers), nearest)] {
		writers := s.patterns.lines(c.line.script, `>\s*(?:\S*/|["'])?`+s.patternOf(file))
		if len(writers) > 0 && s.feeders(writers...)[c.line] > 0 {
			way = append(way, s.wayFrom(file)...)
		}
	}
	return way
}

// wayFrom follows files and pipes towards the artifact. A shell or a make touches
// everything, so the way ends before one.
func (s *search) wayFrom(from *step) (way []*step) {
	for step := from; step != nil; step = step.toward {
		if id := step.process; id >= 0 && (isIn(s.graph.nodes[id].name, launchers) || slices.ContainsFunc(s.sources.runBy(id), (*script).isShell)) {
			break
		}
		if way = append(way, step); step.process >= 0 && step.toward != nil && step.toward.process >= 0 {
			break
		}
	}
	return way
}

// patternOf matches a file's name at the end of a word.
func (s *search) patternOf(file *step) string {
	return literal(path.Base(s.graph.files[file.file])) + `(?:["'\s;)\x60]|$)`
}
