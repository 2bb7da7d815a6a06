// Package edit changes the text of a project's files in memory. It finds statements,
// calls and shell commands in the languages of builds, and leaves all around them as it is.
package edit

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// largest is the size past which a file is data, and not something that anyone edits.
const largest = 8 << 20

// Tree is a source folder as it reads with some edits. The folder itself is never written.
type Tree struct {
	root  string
	files map[string]*File
}

// NewTree returns the folder with no edits. With an empty root it holds only what is added.
func NewTree(root string) *Tree { return &Tree{root: root, files: map[string]*File{}} }

// Open returns a file by its path below the root. It returns nil for all but
// a text file that is reached through no link.
func (t *Tree) Open(name string) *File {
	name = path.Clean(name)
	if f, ok := t.files[name]; ok || t.root == "" || !filepath.IsLocal(name) {
		return f
	}
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if info, err := os.Lstat(filepath.Join(t.root, folder)); err != nil || !info.IsDir() {
			return nil
		}
	}
	info, err := os.Lstat(filepath.Join(t.root, name))
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	text, err := os.ReadFile(filepath.Join(t.root, name))
	if err != nil || slices.Contains(text, 0) {
		return nil
	}
	f := t.Add(name, string(text))
	f.Mode = info.Mode()
	return f
}

// Add puts a file into the tree as if it had been read.
func (t *Tree) Add(name, text string) *File {
	f := &File{Path: name, Text: text, Original: text, Language: clues.LanguageOf(name, text), starts: []int{0}, scripts: map[string]*syntax.File{}}
	for line := range strings.Lines(text) {
		f.starts = append(f.starts, f.starts[len(f.starts)-1]+len(line))
	}
	t.files[name] = f
	return f
}

// Clone returns a tree with the same edits, which further ones do not share.
func (t *Tree) Clone() *Tree {
	clone := NewTree(t.root)
	for name, f := range t.files {
		copied := *f
		copied.pending = nil
		clone.files[name] = &copied
	}
	return clone
}

// Changed lists the files that differ from the folder's, by name.
func (t *Tree) Changed() []*File {
	var changed []*File
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		if f := t.files[name]; f.Text != f.Original {
			changed = append(changed, f)
		}
	}
	return changed
}

// Commit carries out the pending changes, and tells whether any text changed.
// One within text that another replaces is left out. If two overlap otherwise, none is made.
func (t *Tree) Commit() bool {
	defer t.Discard()
	for _, f := range t.files {
		all := slices.Clone(f.pending)
		f.pending = slices.DeleteFunc(f.pending, func(c change) bool {
			return slices.ContainsFunc(all, func(outer change) bool { return outer.Start < c.Start && c.End < outer.End })
		})
		slices.SortStableFunc(f.pending, func(a, b change) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
		for i := 1; i < len(f.pending); i++ {
			if f.pending[i].Start < f.pending[i-1].End {
				return false
			}
		}
	}
	changed := false
	for _, f := range t.files {
		before := f.Text
		for _, c := range slices.Backward(f.pending) {
			f.apply(c)
		}
		changed = changed || f.Text != before
	}
	return changed
}

// Discard forgets the pending changes.
func (t *Tree) Discard() {
	for _, f := range t.files {
		f.pending = nil
	}
}

// File is a file of a [Tree]. Offsets are into Text, and hold until [Tree.Commit].
type File struct {
	Path           string
	Text, Original string
	Mode           fs.FileMode
	Language       clues.Language
	// starts holds where each line of Original starts in Text, and then where the last one ends.
	starts  []int
	pending []change
	// scripts holds what has been parsed as shell, which a long script is too dear for twice.
	scripts map[string]*syntax.File
}

// Span is Text[Start:End].
type Span struct{ Start, End int }

func (s Span) overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

type change struct {
	Span
	text string
}

// In returns the text of a span.
func (f *File) In(s Span) string { return f.Text[s.Start:s.End] }

// Replace asks for a change. Line ends in text become the file's own.
func (f *File) Replace(s Span, text string) {
	if first, _, _ := strings.Cut(f.Text, "\n"); strings.HasSuffix(first, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	if c := (change{s, text}); !slices.Contains(f.pending, c) {
		f.pending = append(f.pending, c)
	}
}

// Insert asks for text to go in at an offset.
func (f *File) Insert(at int, text string) { f.Replace(Span{at, at}, text) }

// Wrap asks for text on both sides of a span.
func (f *File) Wrap(s Span, before, after string) {
	f.Insert(s.Start, before)
	f.Insert(s.End, after)
}

func (f *File) apply(c change) {
	f.Text = f.Text[:c.Start] + c.text + f.Text[c.End:]
	starts := slices.Clone(f.starts)
	for i, start := range starts {
		switch {
		case start == c.End && c.Start == c.End:
			starts[i] += strings.LastIndexByte(c.text, '\n') + 1
		case start >= c.End:
			starts[i] += len(c.text) - (c.End - c.Start)
		case start > c.Start:
			starts[i] = c.Start
		}
	}
	f.starts = starts
}

// LineNow returns the number that a line of Original has in Text.
func (f *File) LineNow(original int) int {
	return f.LineAt(f.starts[min(max(original, 1), len(f.starts))-1])
}

// LineWas returns the number in Original of a line of Text. For a line that was
// added, it is that of the line before.
func (f *File) LineWas(now int) int {
	after, _ := slices.BinarySearch(f.starts, f.Line(now).End+1)
	return max(min(after, len(f.starts)-1), 1)
}
