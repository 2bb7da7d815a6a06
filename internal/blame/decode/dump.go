package decode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// isDump tells whether the leaks of a leaf show that it lists the environment.
func isDump(leaks []Leak) bool {
	return slices.ContainsFunc(leaks, func(l Leak) bool { return l.Cause == variations.Environment })
}

// dumpWords holds what formats put around a variable.
const dumpWords = "declare -x export var env name key value"

// variablesOf returns a text that holds all the words that a dump may have.
func variablesOf(env []string, canaries []*variations.Canary) string {
	text := slices.Concat(env, []string{dumpWords})
	for _, c := range canaries {
		text = append(text, c.Field, c.First, c.Second)
	}
	return strings.Join(text, "\n")
}

// splitInherited parts the changes of a dump that hold nothing but the caller's
// variables from the others. Those are alike in both builds, so they only moved.
func (s *scanner) splitInherited(changes []*change) (moved, others []*change) {
	inherited := map[string]bool{}
	isNew := func(word string) bool {
		if _, ok := inherited[word]; !ok {
			// An escape, as in \n, runs into the word after it.
			inherited[word] = strings.Contains(s.variables, word) || len(word) > 1 && strings.Contains(s.variables, word[1:])
		}
		return !inherited[word]
	}
	for _, c := range changes {
		if slices.ContainsFunc(slices.Concat(c.rest(0), c.rest(1)), isNew) {
			others = append(others, c)
		} else {
			moved = append(moved, c)
		}
	}
	return moved, others
}

// amidVariables tells whether the caller's own variables stand around a leak.
// Reports get uploaded, so they may not show those.
func (l *Leak) amidVariables() bool { return l.inDump || l.Cause == variations.Environment }

// discreetly describes such a leak by no more than the values and their name.
func (l *Leak) discreetly() (first, second string) {
	const reach = 64
	if l.Shape == Reordered {
		return "one order", "another order"
	}
	var names, values pair[string]
	for side := range values {
		data, at := sideOf(l.plain().Diff, side).Data, l.plain().at[side]
		word := stretchOf(data, at, func(b byte) bool { return b > ' ' && !strings.ContainsRune(`,;"'<>`, rune(b)) })
		names[side], values[side] = string(data[max(word.start, at.start-reach):at.start]), l.plain().Text(side)
		if l.Evidence != report.ByValue || strings.ContainsAny(values[side], "\n\x00") {
			return "one text", "another text"
		}
	}
	if names[0] != names[1] {
		names = pair[string]{}
	}
	return cmp.Or(names[0]+values[0], "not here"), cmp.Or(names[1]+values[1], "not here")
}
