package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/sandrepro/sandrepro/report"
)

// Edits returns what turns Original into Text, by whole lines.
func (f *File) Edits() []report.Edit {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	before, after, lines := differ.DiffLinesToRunes(f.Original, f.Text)
	var edits []report.Edit
	line, open := 1, false
	for _, d := range differ.DiffCharsToLines(differ.DiffMainRunes(before, after, false), lines) {
		count := len(slices.Collect(strings.Lines(d.Text)))
		if d.Type == diffmatchpatch.DiffEqual {
			line, open = line+count, false
			continue
		}
		if !open {
			edits, open = append(edits, report.Edit{Path: f.Path, Line: line}), true
		}
		if last := &edits[len(edits)-1]; d.Type == diffmatchpatch.DiffDelete {
			last.Removed, line = last.Removed+count, line+count
		} else {
			last.Text += d.Text
		}
	}
	return edits
}

// Diff returns the file's part of a unified diff, for git apply and patch -p1. A file
// whose Original is empty and that has no Mode is new.
func (f *File) Diff() string {
	from := headerName("a/" + f.Path)
	if f.Original == "" && f.Mode == 0 {
		from = "/dev/null"
	}
	// The library's first line is a command, which would pass for a patch's description.
	_, patch, _ := strings.Cut(string(diff.Diff(from, []byte(f.Original), headerName("b/"+f.Path), []byte(f.Text))), "\n")
	return patch
}

// headerName spells a path so that neither a space nor a control character ends it.
func headerName(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return name + strings.Repeat("\t", min(strings.Count(name, " "), 1))
	}
	quoted := []byte{'"'}
	for _, b := range []byte(name) {
		if b < ' ' || b == '"' || b == '\\' {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + `"`
}
