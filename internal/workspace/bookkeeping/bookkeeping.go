// Package bookkeeping knows the files that build systems keep for themselves.
//
// A name is never enough: a record is known by the files around it or by how it
// begins, so that a shipped file of the same name still counts.
package bookkeeping

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// rule describes some of one system's records.
type rule struct {
	system string
	// signs are the paths by which a folder is known as the system's: it has all of
	// them. With none, the rule holds for any file's own folder.
	signs []string
	// files matches the records, relative to that folder.
	files string
	// confirm, if set, must accept the file as well.
	confirm func(f file) bool
}

// file is a path that a rule has matched.
type file struct {
	*Tree
	// dir is the system's folder, and name is relative to it.
	dir, name string
}

func (f file) path() string { return tree.Join(f.dir, f.name) }

// head returns the start of the file.
func (f file) head() string { return tree.Head(f.dirPath, f.path(), 4096) }

// Tree is a built tree. It is not safe for concurrent use.
type Tree struct {
	// MerelyRan tells whether Python compiled a module only in order to run it.
	MerelyRan func(module string) bool
	// Served tells whether the build went on to make something else after it filled a folder.
	Served func(dir string) bool

	dirPath string
	root    *tree.Node
	rules   []rule
	// signed and texts remember, by folder, the rules whose signs it has, and by file, its text.
	signed map[string][]rule
	texts  map[string]string
}

// In returns the tree that was scanned at dir.
func In(dir string, root *tree.Node) *Tree {
	return &Tree{dirPath: dir, root: root, rules: rules(), signed: map[string][]rule{}, texts: map[string]string{}}
}

// System names the build system whose record the file at a path is, or returns "".
func (t *Tree) System(name string) string {
	own := path.Dir(name)
	for dir := own; ; dir = path.Dir(dir) {
		rest, _ := tree.Within(dir, name)
		for _, r := range t.rulesOf(dir) {
			if (r.signs != nil || dir == own) && doublestar.MatchUnvalidated(r.files, rest) &&
				(r.confirm == nil || r.confirm(file{t, dir, rest})) {
				return r.system
			}
		}
		if dir == "." {
			return ""
		}
	}
}

func (t *Tree) rulesOf(dir string) []rule {
	signed, known := t.signed[dir]
	if !known {
		node := t.root.Find(dir)
		for _, r := range t.rules {
			if node.Has(r.signs...) {
				signed = append(signed, r)
			}
		}
		t.signed[dir] = signed
	}
	return signed
}

// text returns a file that describes other files, and so is asked for again and again.
func (t *Tree) text(name string) string {
	const limit = 4 << 20
	if _, known := t.texts[name]; !known {
		t.texts[name] = tree.Head(t.dirPath, name, limit)
	}
	return t.texts[name]
}

// says confirms a file whose start holds one of the phrases.
func says(phrases ...string) func(file) bool {
	return func(f file) bool {
		head := f.head()
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(head, phrase) })
	}
}
