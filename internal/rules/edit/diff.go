package edit

import (
	"fmt"
	"slices"
	"strings"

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
	const around = 3
	var out strings.Builder
	from := headerName("a/" + f.Path)
	if f.Original == "" && f.Mode == 0 {
		from = "/dev/null"
	}
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", from, headerName("b/"+f.Path))
	old, edits, grown := slices.Collect(strings.Lines(f.Original)), f.Edits(), 0
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].Line-(edits[n-1].Line+edits[n-1].Removed) <= 2*around {
			n++
		}
		var body strings.Builder
		start := max(edits[0].Line-1-around, 0)
		at, added := start, 0
		for _, e := range edits[:n] {
			fresh := slices.Collect(strings.Lines(e.Text))
			mark(&body, " ", old[at:e.Line-1])
			at = e.Line - 1 + e.Removed
			mark(&body, "-", old[e.Line-1:at])
			mark(&body, "+", fresh)
			added += len(fresh) - e.Removed
		}
		end := min(at+around, len(old))
		mark(&body, " ", old[at:end])
		fmt.Fprintf(&out, "@@ -%s +%s @@\n%s", hunkRange(start, end-start), hunkRange(start+grown, end-start+added), body.String())
		edits, grown = edits[n:], grown+added
	}
	return out.String()
}

func mark(out *strings.Builder, sign string, lines []string) {
	for _, line := range lines {
		if out.WriteString(sign + line); !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// hunkRange names an empty range by the line before it.
func hunkRange(start, count int) string { return fmt.Sprintf("%d,%d", start+min(count, 1), count) }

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
