package source

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// defined returns the variable that a line sets, if it sets one.
func (p position) defined() string {
	assignment := `^\s*(?:[\w<>\[\]]+\s+)*[$@%*]?(?:self\.|ext\.)?(\w+)(?:\[[^\]]*\]|,\s*\w+|:[^=]+)?\s*[:+.|]*=(?:[^=~]|$)|^\s*(?:for(?:each)?(?: my)?|set)\s+\$?(\w+)\s`
	switch p.language {
	case clues.Make:
		assignment = `^\s*(?:[^=:\t]+:\s+)?(?:(?:export|override|private)\s+)*([\w.-]+)\s*[:+?!]*=|^\s*(?:override\s+)?define\s+([\w.-]+)`
	case clues.Shell:
		assignment = `(?:^|[;&|)]|\b(?:export|local|readonly|then|else|do|eval))\s*"?(\w+)\+?=|\bfor\s+(\w+)\s+in\b|\bAC_SUBST\(\[?(\w+)\]?,`
	case clues.CMake:
		assignment = `(?i)^\s*(?:set|site_name|get_filename_component|ProcessorCount|(?:string|list|file)\s*\(\s*\w+)[\s(]+(\w+)|\b(?:OUTPUT_VARIABLE|RESULT)\s+(\w+)`
	}
	if match := pattern(assignment).FindStringSubmatch(p.String()); match != nil {
		return strings.Join(match[1:], "")
	}
	return ""
}

// used returns the names that a line may use as variables.
func (p position) used() (names []string) {
	use := `([A-Za-z_]\w*)`
	switch p.language {
	case clues.Make:
		use = `\$[({](?:call\s+)?([\w.-]+)|@(\w+)@`
	case clues.Shell, clues.CMake:
		use = `\$\{?(\w+)|@(\w+)@`
	}
	for _, match := range pattern(use).FindAllStringSubmatch(p.String(), -1) {
		names = append(names, strings.Join(match[1:], ""))
	}
	return names
}

// definitionsOf returns the lines of some files that set a variable.
func definitionsOf(name string, files []*file) (found []position) {
	for _, f := range files {
		if f.definitions == nil {
			f.definitions = map[string][]position{}
			for _, p := range f.places(func(p position) bool {
				return strings.ContainsAny(p.String(), "=(") || matches(`\b(?:for|set|define)`, p.String())
			}) {
				if name := p.defined(); name != "" {
					f.definitions[name] = append(f.definitions[name], p)
				}
			}
		}
		found = append(found, f.definitions[name]...)
	}
	return found
}

// reach returns some lines, and then those from which their variables have their
// values, nearest first. It also returns the variables' names.
func reach(lines []position, names []string, files []*file) ([]position, []string) {
	const most = 2000
	lines, names = slices.Clone(lines), slices.Clone(names)
	followed := map[string]bool{}
	for line, name := 0, 0; len(lines) < most; name++ {
		for ; name == len(names) && line < len(lines); line++ {
			names = append(names, lines[line].used()...)
		}
		if name == len(names) {
			break
		}
		if !followed[names[name]] {
			followed[names[name]] = true
			for _, definition := range definitionsOf(names[name], files) {
				lines = append(lines, definition.statement()...)
			}
		}
	}
	return unique(lines), unique(names)
}
