package blame

import (
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/variations"
)

// How strongly a line is tied to a leak by itself. Each assignment between it
// and another line takes a little away.
const (
	tieAnchor = 6.0 // it holds the text beside the leak
	tieOutput = 3.5 // it names or starts what wrote the file
	tiePrint  = 2.5 // it prints
	tieStep   = 0.4
)

// ties says how surely what each line computes ends up in the leak. It starts
// from the lines that write the output, and follows their variables backwards.
type ties struct {
	strength map[*line]float64
	// sinks holds the lines that best match the text beside the leak.
	sinks []*line
}

func (w *walk) tie(scripts []*script) ties {
	t := ties{strength: map[*line]float64{}}
	var queue []*line
	raise := func(l *line, strength float64) {
		if strength > t.strength[l] && strength > 1 {
			t.strength[l], queue = strength, append(queue, l)
		}
	}
	for i, a := range w.anchors {
		lines, weight := a.sinks(scripts)
		for _, l := range lines {
			raise(l, min(tieOutput+float64(weight)/2, tieAnchor)-float64(i)/100)
		}
		if len(t.sinks) == 0 && weight >= distinctLength {
			t.sinks = lines
		}
	}
	w.tieFileNames(scripts, raise)
	w.tieWriters(raise)
	const mostLines = 3000
	for i := 0; i < len(queue) && i < mostLines; i++ {
		from := queue[i]
		for _, mate := range from.statement.lines {
			raise(mate, t.strength[from]-3*tieStep)
		}
		if guard := from.guard; guard != nil && len(guard.names) > 0 && isIn(guard.names[0], "if elif else for foreach while case ifeq ifneq unless with") {
			raise(guard, t.strength[from]-2*tieStep)
		}
		for _, name := range from.names {
			for _, s := range scripts {
				w.followName(name, from, s, func(to *line, loss float64) { raise(to, t.strength[from]-loss) })
			}
		}
	}
	return t
}

// nearest is how many of a walk's files and processes count as the output's own.
const nearest = 12

// tieFileNames finds the lines that name the files nearest to the artifact.
func (w *walk) tieFileNames(scripts []*script, raise func(*line, float64)) {
	for _, s := range w.carriers[:min(len(w.carriers), nearest)] {
		name := path.Base(w.graph.files[s.file])
		if words := identifiers(name); len(words) > 0 && !isPipe(name) {
			for _, script := range scripts {
				for _, l := range script.byName[words[0]] {
					if !l.comment && strings.Contains(l.text, name) {
						raise(l, tieOutput-float64(s.cost)/20)
					}
				}
			}
		}
	}
}

// tieWriters finds the lines that start the nearest writers, and those with which they write.
func (w *walk) tieWriters(raise func(*line, float64)) {
	for _, s := range w.processes[:min(len(w.processes), nearest)] {
		n := &w.graph.nodes[s.process]
		if s.toward == nil || s.toward.file < 0 {
			continue
		}
		if s.fed || !isPipe(w.graph.files[s.toward.file]) {
			for _, i := range w.invocations(s.process) {
				raise(i.line, tieOutput-i.doubt/4-float64(s.cost)/20)
			}
		}
		prints := `(?i)\b\w*(?:write|dump|fprint)\w*\s*[(!]|\bprintf?\s+[{$A-Z]|>`
		if s.toward.file == n.Stdout {
			prints = `(?i)\b\w*(?:write|dump|print|echo|puts|say|console\.log|cout|cat)`
		}
		for _, script := range w.sources.runBy(s.process) {
			for _, l := range w.patterns.lines(script, prints) {
				if !w.patterns.matches(`(?i)stderr|&2|eprint|\.err\b`, l.text) {
					raise(l, tiePrint)
				}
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
	if l == l.statement.lines[0] || l.script.language == variations.CMake {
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

// sinks returns the lines that hold most of the anchor's text next to the value,
// and how many letters of it they hold.
func (a anchor) sinks(scripts []*script) (best []*line, weight int) {
	const most, reach = 6, 8
	before, after := identifiers(a.before), identifiers(a.after)
	// Far from the value, the start of the line still says what it is called.
	head := slices.DeleteFunc(slices.Clone(before[:min(len(before), 2)]), func(name string) bool {
		return len(before) <= reach || len(name) < distinctLength || name != strings.ToUpper(name)
	})
	slices.Reverse(before)
	sides := [...][]string{before[:min(len(before), reach)], after[:min(len(after), reach)]}
	weights := map[*line]int{}
	var order []*line
	for _, s := range scripts {
		for _, name := range slices.Concat(sides[0], sides[1], head) {
			for _, l := range s.byName[name] {
				if _, ok := weights[l]; ok || l.comment && s.language != variations.Python {
					continue
				}
				weights[l], order = l.weigh(sides[0])+l.weigh(sides[1])+2*l.weigh(head), append(order, l)
				weight = max(weight, weights[l])
			}
		}
	}
	best = slices.DeleteFunc(order, func(l *line) bool { return weights[l] < weight })
	if weight < 3 || len(best) > most {
		return nil, 0
	}
	return best, weight
}

// weigh counts the letters of the words that a line holds. A word counts for less
// with each one nearer to the value that the line lacks.
func (l *line) weigh(words []string) (weight int) {
	misses := 0
	for _, word := range words {
		held := slices.ContainsFunc(l.names, func(name string) bool {
			// An escape, as in \n, and an option, as in -D, run into the word after them.
			return name == word || len(word) > 3 && (name[1:] == word || name == word[1:])
		})
		switch {
		case held:
			weight += len(word) / (1 + misses)
		case !isDigit(word[0]):
			misses++
		}
	}
	return weight
}
