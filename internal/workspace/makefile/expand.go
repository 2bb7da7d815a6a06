package makefile

import (
	"path"
	"strings"
)

// A few lines can expand to any size, so expansion stops at these limits.
const (
	maxExpansion = 64 << 20
	maxDepth     = 64
)

// unknown stands for text that cannot be told. No file's name holds it, so
// "$(shell pwd)/a" is not taken for "/a", nor "$(shell pwd)*" for "*".
const unknown = "\x00"

// scope is a variable that is being expanded, or is bound by $(foreach).
type scope struct {
	name, value string
	depth       int
	outer       *scope
}

func (s *scope) with(name, value string) *scope {
	inner := &scope{name: name, value: value, outer: s}
	if s != nil {
		inner.depth = s.depth + 1
	}
	return inner
}

// expand replaces each reference in text.
func (m *Makefile) expand(text string, in *scope) string {
	var out strings.Builder
	m.spend(len(text))
	for m.budget > 0 && (in == nil || in.depth < maxDepth) {
		before, rest, _ := strings.Cut(text, "$")
		if rest == "" {
			return out.String() + text
		}
		reference, end := rest[:1], 0
		if rest[0] == '(' || rest[0] == '{' {
			if end = indexOutside(rest[1:], ")}") + 1; end == 0 {
				break
			}
			reference = rest[1:end]
		}
		value := m.evaluate(reference, in.with("", ""))
		if !m.spend(len(value)) {
			break
		}
		out.WriteString(before + value)
		text = rest[end+1:]
	}
	return unknown
}

func (m *Makefile) spend(bytes int) bool {
	m.budget -= bytes
	return m.budget > 0
}

// evaluate gives the value of what stands between a reference's brackets.
func (m *Makefile) evaluate(reference string, in *scope) string {
	at := indexOutside(reference, " :")
	switch {
	case at < 0:
		return m.variable(m.expand(reference, in), in)
	case reference[at] == ' ':
		return m.call(reference[:at], splitArguments(reference[at+1:]), in)
	}
	from, to, _ := strings.Cut(m.expand(reference[at+1:], in), "=")
	if !strings.Contains(from, "%") {
		from, to = "%"+from, "%"+to
	}
	return m.mapWords(m.evaluate(reference[:at], in), func(word string) string { return substitute(from, to, word) })
}

func (m *Makefile) variable(name string, in *scope) string {
	// A variable that names itself, as in "A := $(A) b", adds nothing by that.
	for s := in; s != nil; s = s.outer {
		if s.name == name {
			return s.value
		}
	}
	// These are a rule's own, or the shell's.
	if len(name) == 1 && strings.ContainsAny(name, "@<^*?$") {
		return unknown
	}
	return strings.TrimSpace(m.expand(strings.Join(m.variables[name], " "), in.with(name, "")))
}

// call evaluates the functions with which lists of files are usually made.
func (m *Makefile) call(name string, args []string, in *scope) string {
	arg := func(i int) string {
		if i >= len(args) {
			return ""
		}
		return m.expand(args[i], in)
	}
	first := arg(0)
	switch name {
	case "addprefix":
		return m.mapWords(arg(1), func(word string) string { return first + word })
	case "addsuffix":
		return m.mapWords(arg(1), func(word string) string { return word + first })
	case "patsubst":
		to := arg(1)
		return m.mapWords(arg(2), func(word string) string { return substitute(first, to, word) })
	case "subst":
		to, text := arg(1), arg(2)
		if !m.spend(strings.Count(text, first) * len(to)) {
			return unknown
		}
		return strings.ReplaceAll(text, first, to)
	case "foreach":
		return m.mapWords(arg(1), func(word string) string { return m.expand(args[len(args)-1], in.with(first, word)) })
	case "basename":
		return m.mapWords(first, func(word string) string { return strings.TrimSuffix(word, path.Ext(word)) })
	case "notdir":
		return m.mapWords(first, path.Base)
	case "if":
		return arg(1) + " " + arg(2)
	case "strip", "sort", "wildcard":
		return first
	}
	return unknown
}

func (m *Makefile) mapWords(text string, change func(string) string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if words[i] = change(word); !m.spend(len(words[i])) {
			return unknown
		}
	}
	return strings.Join(words, " ")
}

func substitute(from, to, word string) string {
	if stem, ok := Stem(strings.TrimSpace(from), word); ok {
		return strings.Replace(to, "%", stem, 1)
	}
	return word
}

func splitArguments(text string) []string {
	var args []string
	for at := indexOutside(text, ","); at >= 0; at = indexOutside(text, ",") {
		args, text = append(args, text[:at]), text[at+1:]
	}
	return append(args, text)
}

// indexOutside returns where the first of the characters stands outside all brackets, or -1.
func indexOutside(text, characters string) int {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case depth == 0 && strings.IndexByte(characters, c) >= 0:
			return i
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth--
		}
	}
	return -1
}
