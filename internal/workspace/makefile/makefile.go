// Package makefile reads what a makefile can make and what it cleans away.
//
// It runs nothing. Every branch of a conditional is taken, and what only a shell or
// $(eval) could tell is left out.
package makefile

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Makefile is the text that one run of make has read.
type Makefile struct {
	// variables holds every value that a name is given, not yet expanded.
	variables map[string][]string
	rules     []rule
	// args holds the words of the command line that are no assignments.
	args []string
	// budget is how many more bytes expansions may yield.
	budget int
}

// rule is not yet expanded.
type rule struct {
	targets, prerequisites string
	recipe                 []string
	// file is the index of the text that holds it.
	file int
}

// Parse reads the texts of a makefile and of those it includes. args is make's command
// line, whose assignments win.
func Parse(args []string, texts ...string) *Makefile {
	m := &Makefile{variables: map[string][]string{"RM": {"rm -f"}}, budget: maxExpansion}
	for file, text := range texts {
		m.readFile(file, text)
	}
	for _, arg := range args {
		if name, value, ok := strings.Cut(arg, "="); ok {
			m.variables[name] = []string{value}
		} else {
			m.args = append(m.args, arg)
		}
	}
	return m
}

func (m *Makefile) readFile(file int, text string) {
	inRule, inDefine := false, false
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case inDefine || first == "define":
			inDefine = first != "endef"
		case inRule && line[0] == '\t':
			last := &m.rules[len(m.rules)-1]
			last.recipe = append(last.recipe, line)
		case first == "" || first[0] == '#' || slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"}, first):
		default:
			inRule = m.read(file, line)
		}
	}
}

// read takes in a line that is no part of a recipe, and tells whether it starts a rule.
func (m *Makefile) read(file int, line string) bool {
	line, _, _ = strings.Cut(line, "#")
	at := indexOutside(line, ":=")
	if at < 0 {
		return false
	}
	left, right := line[:at], strings.TrimLeft(line[at:], ":")
	if value, assigns := strings.CutPrefix(right, "="); assigns {
		// Words such as "export" may come before the name.
		if words := strings.Fields(strings.TrimRight(left, "+?")); len(words) > 0 {
			name := words[len(words)-1]
			m.variables[name] = append(m.variables[name], strings.TrimSpace(value))
		}
		return false
	}
	prerequisites, command, hasCommand := strings.Cut(right, ";")
	r := rule{targets: left, prerequisites: prerequisites, file: file}
	if hasCommand {
		r.recipe = []string{command}
	}
	m.rules = append(m.rules, r)
	return true
}

// Targets lists the files that have a recipe. A pattern is given with its %.
func (m *Makefile) Targets() []string {
	var targets []string
	for _, r := range m.rules {
		if r.recipe != nil {
			targets = append(targets, m.paths(r.targets)...)
		}
	}
	return targets
}

// Cleaned lists the patterns of what `make clean` removes. One that ends in "/**"
// stands for a file, or a folder with all that is in it.
func (m *Makefile) Cleaned() []string {
	byTarget := m.rulesBy(path.Clean)
	removal := regexp.MustCompile(`\brm\s([^;&|\n]*)`)
	var cleaned []string
	for pending := []string{"clean"}; len(pending) > 0; pending = pending[1:] {
		for _, r := range byTarget[pending[0]] {
			pending = append(pending, m.paths(r.prerequisites)...)
			for _, match := range removal.FindAllStringSubmatch(m.expand(strings.Join(r.recipe, "\n"), nil), -1) {
				cleaned = append(cleaned, removedBy(cleanPaths(match[1]))...)
			}
		}
		delete(byTarget, pending[0])
	}
	return cleaned
}

// rulesBy indexes the rules by a key of each of their targets.
func (m *Makefile) rulesBy(key func(target string) string) map[string][]*rule {
	rules := map[string][]*rule{}
	for i := range m.rules {
		for _, target := range m.paths(m.rules[i].targets) {
			rules[key(target)] = append(rules[key(target)], &m.rules[i])
		}
	}
	return rules
}

// removedBy turns the arguments of rm into patterns.
func removedBy(args []string) []string {
	var patterns []string
	var below string
	for _, arg := range args {
		if arg[0] != '-' {
			patterns = append(patterns, arg+below)
		} else if arg != "--force" && strings.ContainsAny(arg, "rR") {
			below = "/**"
		}
	}
	return patterns
}

func (m *Makefile) paths(text string) []string { return cleanPaths(m.expand(text, nil)) }

func cleanPaths(text string) []string {
	words := strings.Fields(text)
	for i, word := range words {
		words[i] = path.Clean(strings.Trim(word, `"'`))
	}
	return words
}

// Stem returns what the % of a pattern stands for in a word, if the word matches.
func Stem(pattern, word string) (string, bool) {
	prefix, suffix, wild := strings.Cut(pattern, "%")
	if !wild {
		return "", pattern == word
	}
	rest, hasPrefix := strings.CutPrefix(word, prefix)
	stem, hasSuffix := strings.CutSuffix(rest, suffix)
	return stem, hasPrefix && hasSuffix
}
