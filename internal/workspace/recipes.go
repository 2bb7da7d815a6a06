package workspace

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// recipes lists the files of the tree that make or its like read.
func (b *Build) recipes() []string {
	read := map[string]bool{}
	for _, process := range b.trace.Processes {
		if !slices.Contains([]string{"make", "gmake", "bmake", "ninja", "samu", "scons"}, path.Base(process.Program)) {
			continue
		}
		for _, access := range process.Accesses {
			if name, ok := b.inTree(access.File); ok && access.Kind == sandbox.Read {
				read[name] = true
			}
		}
	}
	return slices.Collect(maps.Keys(read))
}

// buildable picks the files that the source has the means to make. An archive must
// be the target of a rule. For a compiled file it is enough to be named in a recipe
// or to have a source file of its name.
func (b *Build) buildable(names, recipes []string) []string {
	words, targets := b.wordsOf(recipes...)
	return slices.DeleteFunc(names, func(name string) bool {
		base := path.Base(name)
		if isArchiveName(name) {
			return !targets[base]
		}
		stem, _, _ := strings.Cut(base, ".")
		return !words[base] && !words[stem] && !slices.ContainsFunc(
			[]string{".c", ".cc", ".cpp", ".cxx", ".s", ".S", ".f", ".f90", ".rs", ".go", ".java"},
			func(extension string) bool { return b.source.names()[stem+extension] })
	})
}

// wordsOf returns the words of some recipes, and those that are the target of a rule.
func (b *Build) wordsOf(recipes ...string) (words, targets map[string]bool) {
	words, targets = map[string]bool{}, map[string]bool{}
	word := regexp.MustCompile(`([\w.+-]+)( *:)?`)
	for _, recipe := range recipes {
		for _, match := range word.FindAllStringSubmatch(tree.Head(b.RealPath(b.layout.Tree), recipe, maxScript), -1) {
			words[match[1]] = true
			targets[match[1]] = targets[match[1]] || match[2] != ""
		}
	}
	return words, targets
}

// keptGenerated lists the files of any kind that the build left alone, though a makefile
// has a rule for them and cleans them away. A rule alone says too little, since
// releases ship generated files.
func (b *Build) keptGenerated(uses []use) []string {
	cleanRule := regexp.MustCompile(`(?m)^clean *:(.*(?:\n\t.*)*)`)
	artifacts := b.workspace.artifacts
	var kept []string
	for _, recipe := range b.recipes() {
		rule := cleanRule.FindStringSubmatch(tree.Head(b.RealPath(b.layout.Tree), recipe, maxScript))
		if rule == nil {
			continue
		}
		_, targets := b.wordsOf(recipe)
		for _, name := range b.source.removedBy(rule[1], path.Dir(recipe)) {
			relative := b.source.relative(name)
			if !targets[path.Base(name)] || !b.source.mayBeLeftover(name) || b.Wrote(relative) || !exists(b.RealPath(path.Join(b.layout.Tree, name))) {
				continue
			}
			if artifacts == nil || artifacts.match(relative) || slices.ContainsFunc(uses, func(u use) bool { return u.name == name }) {
				kept = append(kept, name)
			}
		}
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

// removedBy lists the files of the source that a script's rm commands name, run in dir.
func (s *source) removedBy(script, dir string) []string {
	var removed globs
	for _, match := range regexp.MustCompile(`(?:\brm|\$\(RM\)) ((?:\\\n|[^;&|\n])*)`).FindAllStringSubmatch(script, -1) {
		for word := range strings.FieldsSeq(match[1]) {
			removed = append(removed, glob(path.Clean(word)))
		}
	}
	folder := s.root.Find(dir)
	if removed == nil || folder == nil {
		return nil
	}
	var names []string
	for name, node := range folder.All() {
		if node.IsFile() && removed.match(name) {
			names = append(names, path.Join(dir, name))
		}
	}
	return names
}
