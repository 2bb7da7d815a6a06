package workspace

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// LeftBehind lists the paths of the source, relative to it, that were not copied
// and that a failed build asked for, by its trace or by its log. --include brings them.
func (c *Copy) LeftBehind(trace *sandbox.Trace, log string) []string {
	left := map[string]bool{}
	for _, name := range c.source.left {
		left[name] = true
	}
	var asked []string
	// note finds what was left behind of a path that the build lacked.
	note := func(seen string) {
		name, inside := tree.Within(c.layout.Tree, seen)
		if !inside || !tree.Exists(filepath.Join(c.source.top, name)) || tree.Exists(c.RealPath(seen)) {
			return
		}
		var outermost string
		for ; name != "."; name = path.Dir(name) {
			if left[name] {
				outermost = name
			}
		}
		if outermost != "" {
			asked = append(asked, c.source.relative(outermost))
		}
	}
	// A path that was only tested for, as make does, is in no trace. The log names it.
	words := wordsOf(log)
	for word := range words {
		note(tree.From(c.Seen.Tree, word))
	}
	if trace != nil {
		for _, missing := range trace.Missing {
			note(missing)
		}
	}
	for _, name := range c.source.left {
		base := path.Base(name)
		// A package's programs and modules are looked for with stat, under names of their own.
		installed := base == "node_modules" && (strings.Contains(log, "not found") || strings.Contains(log, "Cannot find"))
		if installed || words[base] && strings.Contains(base, ".") {
			note(path.Join(c.layout.Tree, name))
		}
	}
	slices.Sort(asked)
	return slices.Compact(asked)
}

// wordsOf is the set of the words of a log, each cleaned as a path.
func wordsOf(log string) map[string]bool {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'\"`‘’“”:,;()<>[]", r) }
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(log, separates) {
		words[path.Clean(strings.TrimRight(word, "."))] = true
	}
	return words
}
