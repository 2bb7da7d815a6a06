package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
)

// Text writes the report for a terminal or a log, in the manner of a compiler's
// errors. With color, it uses ANSI escapes of its own; a build's never get through.
func Text(w io.Writer, r *Report, color bool) error {
	return writeText(w, color, func(t *textWriter) { t.report(r) })
}

// Headline writes the start of [Text]: the verdict, and the error if there is one.
// With [Findings] and [Closing], a report can be shown while it is being made.
func Headline(w io.Writer, r *Report, color bool) error {
	return writeText(w, color, func(t *textWriter) { t.headline(r) })
}

// Findings writes the middle of [Text]. It may be called for a few findings at a
// time. Those of one line of source read as one block if they come together.
func Findings(w io.Writer, findings []Finding, color bool) error {
	return writeText(w, color, func(t *textWriter) { t.findings(findings) })
}

// Closing writes the end of [Text]: all that follows the findings.
func Closing(w io.Writer, r *Report, color bool) error {
	return writeText(w, color, func(t *textWriter) { t.closing(r) })
}

func writeText(w io.Writer, color bool, write func(*textWriter)) error {
	t := textWriter{color: color}
	write(&t)
	_, err := io.WriteString(w, t.out.String())
	return err
}

func (t *textWriter) report(r *Report) {
	t.headline(r)
	t.findings(r.Findings)
	t.closing(r)
}

// isSearched tells the report of a failed check, whose headline is shown before its causes are known.
func isSearched(r *Report) bool {
	return r.ExitStatus() == ExitFail && r.Verification == nil && len(r.Builds) > 0
}

func (t *textWriter) headline(r *Report) {
	grounds, took := verdictGrounds(r), aside(effort(r))
	if isSearched(r) {
		grounds, took = artifactGrounds(r), ""
	}
	t.line(t.paint(verdictStyle(r), verdictWords(r)), t.paint(bold, ": "+grounds), took)
	if r.Error != nil {
		t.failure(r.Error)
	}
}

func (t *textWriter) findings(findings []Finding) {
	for _, b := range blocks(findings) {
		t.line()
		t.block(b)
	}
}

func (t *textWriter) closing(r *Report) {
	if r.Verification != nil {
		t.differences(r.Verification)
	}
	all := remarks(r)
	if isSearched(r) && len(r.Findings) > 0 {
		all = append(all, remark{Label: "found", Text: causeGrounds(r) + aside(effort(r))})
	}
	t.remarks(append(all, fixRemark(r)...))
}

// A style is the parameters of an ANSI "select graphic rendition".
type style string

const (
	plain  style = ""
	bold   style = "1"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	blue   style = "1;34"
)

func verdictStyle(r *Report) style {
	switch {
	case r.Verdict == Reproducible:
		return green
	case r.ExitStatus() == ExitFail:
		return red
	default:
		return yellow
	}
}

type textWriter struct {
	out   strings.Builder
	color bool
}

// paint makes raw text printable, in a style. All text of a report passes here.
func (t *textWriter) paint(s style, text string) string {
	text = Printable(text)
	if !t.color || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// line writes parts that are already printable.
func (t *textWriter) line(parts ...string) {
	t.out.WriteString(strings.TrimRight(strings.Join(parts, ""), " ") + "\n")
}

func (t *textWriter) block(b block) {
	nameStyle, indent := red, "  "
	if b.Causes[0].Accepted {
		nameStyle = yellow
	}
	for _, c := range b.Causes {
		t.line(t.paint(nameStyle, causeWords(c.Finding)), t.paint(bold, ": "+summary(c.Finding)))
	}
	if s := b.Source; s != nil {
		t.line(indent, t.paint(blue, "-->"), " ", t.paint(plain, s.String()), t.paint(yellow, doubt(s)))
		if s.Text != "" {
			t.line(t.paint(blue, fmt.Sprintf("%5d |", s.Line)), " ", t.paint(plain, sourceText(s)))
		}
	}
	t.rows(indent, b.Before, nil)
	for _, c := range b.Causes {
		if len(b.Causes) == 1 {
			t.rows(indent, c.Rows, c.Places)
		} else {
			t.line(indent, t.paint(nameStyle, "for "+c.Variation))
			t.rows(indent+indent, c.Rows, c.Places)
		}
	}
	t.rows(indent, b.After, nil)
}

func (t *textWriter) rows(indent string, rows []row, places []Place) {
	for _, r := range rows {
		t.line(indent, t.paint(blue, fmt.Sprintf("%-8s", r.Label)), " ", t.paint(plain, r.Text))
		if r.Label == reachLabel {
			t.sides(indent, places[0], "first", "second")
		}
	}
}

func (t *textWriter) sides(indent string, p Place, firstLabel, secondLabel string) {
	if p.First == "" && p.Second == "" {
		return
	}
	side := func(label string, s style, e excerpt) {
		text := t.paint(plain, e.Before) + t.paint(s, e.Leak) + t.paint(plain, e.After)
		t.line(indent, t.paint(blue, fmt.Sprintf("%-*s", max(8, len(firstLabel)), label)), " ", cmp.Or(text, "(nothing)"))
	}
	first, second := excerpts(p)
	side(firstLabel, red, first)
	side(secondLabel, green, second)
}

func (t *textWriter) differences(v *Verification) {
	for _, member := range head(v.Added(), listRoom) {
		t.line(t.paint(red, "only in the published file"), t.paint(bold, ": "+member.File+" > "+member.Path))
	}
	if len(v.Members) > 0 {
		t.line()
		t.line(t.paint(bold, "files that differ:"))
	}
	for _, member := range v.Members {
		t.line("  ", t.paint(plain, member.String()))
	}
	shown, rest := shownDifferences(v)
	for _, d := range shown {
		t.line()
		t.line(t.paint(red, "differs"), t.paint(bold, ": "+d.String()), t.paint(plain, aside(d.Summary)))
		t.sides("  ", d.Place, "published", "rebuilt")
	}
	if rest > 0 {
		t.line()
		t.line("and ", count(rest, "more difference"))
	}
}

func (t *textWriter) failure(e *Error) {
	for _, detail := range e.Details {
		t.line("  - ", t.paint(plain, detail))
	}
	if len(e.Log) > 0 {
		t.line()
		t.line(t.paint(bold, logTitle(e)+":"))
	}
	for _, line := range e.Log {
		t.line("  ", t.paint(blue, "|"), " ", logExcerpt(line))
	}
	t.remarks(errorRemarks(e))
}

func (t *textWriter) remarks(all []remark) {
	if len(all) > 0 {
		t.line()
	}
	for _, r := range all {
		labelStyle := bold
		if r.Warning {
			labelStyle = yellow
		}
		t.line(t.paint(labelStyle, r.Label+":"), " ", t.paint(plain, r.Text))
	}
}
