package blame

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// invocation is a line that may have started a process.
type invocation struct {
	line *line
	// doubt is 0 where the line is the process's command to the letter.
	doubt float64
}

// invocations returns the lines that fit a process best, in the nearest ancestor
// that has any. If a tool of the system started it, they are that tool's lines.
func (lo *locator) invocations(id int) []invocation {
	if found, ok := lo.invoked[id]; ok {
		return found
	}
	var found []invocation
	for _, ancestor := range lo.graph.lineage(id)[1:] {
		n := &lo.graph.nodes[ancestor]
		code := lo.sources.runBy(ancestor)
		if n.name == "go" { // for its go:generate lines
			code = slices.Concat(code, lo.sources.readBy(ancestor, new(maxSearched)))
		}
		if found = lo.bestInvocations(&lo.graph.nodes[id], code); len(found) > 0 {
			break
		}
		if !isIn(n.name, launchers) {
			if len(code) == 0 {
				for _, outer := range lo.invocations(ancestor) {
					found = append(found, invocation{outer.line, outer.doubt + 2})
				}
			}
			break
		}
		// A script's own commands are its own, even where they cannot be found in it.
		if len(code) > 0 && !isIn(n.name, "make gmake ninja") {
			break
		}
	}
	lo.invoked[id] = found
	return found
}

func (lo *locator) bestInvocations(n *node, code []*script) (best []invocation) {
	const tooDoubtful = 4
	written := path.Base(n.Program)
	variable := map[string]string{"gcc": "CC", "clang": "CC", "g++": "CXX", "c++": "CXX", "clang++": "CXX"}[n.name]
	if variable == "" {
		variable = strings.ToUpper(strings.ReplaceAll(n.name, "-", "_"))
	}
	pattern := `(?:^|[^\w.$@{%-]|^\s*[@-]+)(?:` + literal(written) + `|` + literal(n.name) + `)(?:$|[\s"'\x60|;&<>),\\\]}])|` +
		`[$@][({]?(?:` + literal(variable) + `)(?:_\w+)?\b[)}@]?`
	for _, s := range code {
		for _, l := range lo.patterns.lines(s, pattern) {
			doubt := lo.doubt(n, l, lo.patterns.get(pattern))
			if doubt < tooDoubtful {
				best = append(best, invocation{l, doubt})
			}
		}
	}
	if len(best) == 0 {
		return nil
	}
	least := slices.MinFunc(best, func(a, b invocation) int { return int(100 * (a.doubt - b.doubt)) }).doubt
	return slices.DeleteFunc(best, func(i invocation) bool { return i.doubt > least+0.3 })
}

// doubt weighs how unlike a process's command a line that names its program is.
func (lo *locator) doubt(n *node, l *line, name *regexp.Regexp) float64 {
	const (
		// What stands before a command, and not before a mere word.
		start = `(?:^|[(\x60|;&{\["'=!@]|\b(?:shell|COMMAND|then|do|else|if|exec|env|xargs|command|generate|qx\W|fakeroot|time)|\w=\S*|-exec|\s-c)[\s@-]*(?:[\w./$(){}"-]*/)?$`
		// What looks for a command, or talks of it.
		mention = `\b(?:which|command -v|find_program|AC_\w+_PROGS?|AC_MSG_\w+)\b`
	)
	args := n.arguments()
	joined := " " + strings.Join(args, " ")
	text := strings.NewReplacer(`"`, "", "'", "", `\`, "", "%%", "%").Replace(l.statement.text)
	missing := 0
	for _, arg := range args[:min(len(args), 20)] {
		if !strings.Contains(text, arg) && (len(path.Base(arg)) < 3 || !strings.Contains(text, path.Base(arg))) {
			missing++
		}
	}
	doubt := 1.5 * float64(missing) / float64(max(min(len(args), 20), 1))
	if n.Stdout >= 0 && !isPipe(lo.graph.files[n.Stdout]) && n.Stdout != lo.graph.nodes[0].Stdout && !strings.Contains(text, path.Base(lo.graph.files[n.Stdout])) {
		doubt += 0.2
	}
	if lo.patterns.matches(mention, l.text) {
		doubt += 2
	}
	least := 10.0
	for _, at := range name.FindAllStringIndex(l.text, 8) {
		own := 0.0
		if first := l.text[at[0]]; !isAlnum(first) && first != '$' {
			at[0]++
		}
		if !lo.patterns.matches(start, l.text[:at[0]]) {
			own += 2.5
		}
		// An option that the line spells out and the process lacks shows another command.
		rest := l.text[at[1]-1:]
		if end := strings.IndexAny(rest, "|;&)`>"); end >= 0 {
			rest = rest[:end]
		}
		for _, word := range strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune(" \t\"',[]\\", r) }) {
			if len(word) > 1 && (word[0] == '-' || word[0] == '+') && !strings.ContainsAny(word, "$@") && !strings.Contains(joined, " "+strings.ReplaceAll(word, "%%", "%")) {
				own += 2
			}
		}
		least = min(least, own)
	}
	return doubt + least
}
