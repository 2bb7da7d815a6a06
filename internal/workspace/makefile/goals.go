package makefile

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Considered returns a test of whether make may have looked at a target on the way to
// its goals. It errs towards yes: names are compared without their folders, which VPATH
// may supply, and a prerequisite that cannot be told stands for all.
func (m *Makefile) Considered() func(target string) bool {
	byTarget := m.rulesBy(path.Base)
	var patterns []string
	for _, target := range slices.Collect(maps.Keys(byTarget)) {
		// The suffix rule ".a.b" is the pattern rule "%.b: %.a".
		if suffixes := strings.Split(target, "."); len(suffixes) == 3 && suffixes[0] == "" {
			target = "%." + suffixes[2]
			byTarget[target] = append(byTarget[target], &rule{prerequisites: "%." + suffixes[1]})
		}
		if strings.Contains(target, "%") {
			patterns = append(patterns, target)
		}
	}
	reached, followed := map[string]bool{}, map[*rule]bool{}
	for pending := m.goals(); len(pending) > 0; pending = pending[1:] {
		name := path.Base(pending[0])
		if strings.ContainsAny(name, unknown+"*?[") {
			return func(string) bool { return true }
		}
		if reached[name] {
			continue
		}
		reached[name] = true
		for _, r := range byTarget[name] {
			if !followed[r] {
				pending, followed[r] = append(pending, m.paths(r.prerequisites)...), true
			}
		}
		others := patterns
		if strings.Contains(name, "%") {
			others = slices.Collect(maps.Keys(byTarget))
		}
		for _, other := range others {
			if fits(other, name) || fits(name, other) {
				pending = append(pending, other)
			}
		}
	}
	return func(target string) bool { return reached[path.Base(target)] }
}

func fits(pattern, word string) bool {
	_, ok := Stem(pattern, word)
	return ok
}

// goals lists the words of the command line and all that may be the default goal. Where
// a file is included is not known, so the first target of each file is among them.
func (m *Makefile) goals() []string {
	goals := slices.Concat(m.args, m.paths("all default $(.DEFAULT_GOAL)"))
	done := -1
	for _, r := range m.rules {
		// A variable for one target, as in "a: B = c", makes no rule.
		if r.file == done || strings.Contains(r.prerequisites, "=") {
			continue
		}
		for _, target := range m.paths(r.targets) {
			if !strings.Contains(target, "%") && (target[0] != '.' || strings.Contains(target, "/")) {
				goals, done = append(goals, target), r.file
			}
		}
	}
	return goals
}
