package blame

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// flow follows variables backwards from some lines, to those that give them their values.
type flow struct {
	// strength says how surely each line feeds the first ones.
	strength map[*line]float64
	queue    []*line
}

func newFlow() *flow { return &flow{strength: map[*line]float64{}} }

func (f *flow) raise(l *line, strength float64) {
	if strength > f.strength[l] && strength > 1 {
		f.strength[l], f.queue = strength, append(f.queue, l)
	}
}

// feeders says how surely each line feeds any of some lines.
func (s *search) feeders(sinks ...*line) map[*line]float64 {
	f := newFlow()
	for _, sink := range sinks {
		f.raise(sink, tieAnchor)
	}
	s.spread(f, s.scripts)
	return f.strength
}

// spread passes each line's strength on to its statement, its condition and the
// definitions of its names.
func (w *walk) spread(f *flow, scripts []*script) {
	const mostLines = 3000
	for i := 0; i < len(f.queue) && i < mostLines; i++ {
		from := f.queue[i]
		pass := func(to *line, loss float64) { f.raise(to, f.strength[from]-loss) }
		for _, mate := range from.statement.lines {
			pass(mate, 3*tieStep)
		}
		if guard := from.guard; guard != nil && len(guard.names) > 0 && isIn(guard.names[0], "if elif else for foreach while case ifeq ifneq unless with") {
			pass(guard, 2*tieStep)
		}
		for _, name := range from.names {
			for _, s := range scripts {
				w.followName(name, from, s, pass)
			}
		}
	}
}

// followName calls found for the lines of a script that give a name its value.
func (w *walk) followName(name string, from *line, s *script, found func(*line, float64)) {
	const commonest = 200
	lines := s.byName[name]
	loss := tieStep
	if s != from.script {
		// Short, lower-case names are local to a file.
		if len(name) < distinctLength && name != strings.ToUpper(name) && s.language != from.script.language || len(name) < 3 {
			return
		}
		loss *= 2
	}
	if len(lines) > commonest || isDigit(name[0]) {
		return
	}
	var latest *line
	for _, l := range lines {
		if l.comment || l == from || !slices.Contains(w.defined(l), name) {
			continue
		}
		// The name of a list or a table says little of which of its parts is meant.
		own := loss + tieStep
		if slices.Contains(w.defined(from), name) {
			own += 2 * tieStep
		} else if s == from.script && l.number < from.number {
			latest = l
		}
		w.yieldDefinition(l, name, own, found)
	}
	if latest != nil {
		w.yieldDefinition(latest, name, loss, found)
	}
}

func (w *walk) yieldDefinition(l *line, name string, loss float64, found func(*line, float64)) {
	found(l, loss)
	if l == l.statement.lines[0] || l.script.language == clues.CMake {
		for _, mate := range l.statement.lines {
			found(mate, loss)
		}
	}
	if l.function != name {
		return
	}
	start, _ := slices.BinarySearchFunc(l.script.lines, l.number, func(a *line, number int) int { return a.number - number })
	for _, body := range l.script.lines[start:] {
		if body.function != name {
			break
		}
		found(body, loss+tieStep)
	}
}

// definitions match the ways of giving a name a value. Each group holds names.
var definitions = [...]string{
	`^[\s@-]*(?:(?:export|override|local|readonly|declare|my|our|let|mut|const|var|static|final|pub|if|while)[\s(]+)*([\w$@%,\s*()<>{}\[\].]+?)(?:\[.*?\]|\{.*?\}|:\s*[\w&<>\[\]: ]+)?\s*(?:[:+?!.|]|::)?=(?:[^=~]|$)`,
	`(?:[;&(\s"']|-D)(\w+)\s*:?=(?:[^=]|$)|-X[\s='"]*[\w./]*\.(\w+)=|-env=(\w+)=`,
	`\bfor(?:each)?[\s(]+(?:(?:my|const|let|var)\s+)?([\w$,\s()]+?)\s*(?:\bin\b|\bof\b|[:(])|\bas (\w+)|\bread(?: -r)? ([\w ]+)`,
	`(?i:#\s*define|\bset|AC_DEFINE\w*|AC_SUBST|\.set_quoted|\bsite_name|\bProcessorCount)[\s(\['"]+(\w+)|\b(?:\w*_VARIABLE|TIMESTAMP|RESULT|APPEND|GLOB\w*)\s+(\w+)`,
	`(\w+)(?:\[.*\])?\.(?:append|add|push|push_str|extend|update|insert|put|set\w*)\(|\bpush\W+(\w+)`,
	`\(.*&(?:mut )?(\w+)|\b(?:strftime|sn?printf|strn?cpy|get\w+|fgets|fread)\((\w+)`,
	`\bs\W[@%_{]*(\w+)[@%_}]*\W|(?i:replace|sub)\w*\(\W+(\w+)`,
}

// defined returns the names to which a line gives a value.
func (w *walk) defined(l *line) []string {
	names, ok := w.definitions[l]
	if ok {
		return names
	}
	for _, pattern := range definitions {
		for _, groups := range w.patterns.get(pattern).FindAllStringSubmatch(l.text, 8) {
			names = append(names, identifiers(strings.Join(groups[1:], " "))...)
		}
	}
	if name := functionName(l.text); name != "" {
		names = append(names, name)
	}
	w.definitions[l] = names
	return names
}
