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
	t := textWriter{color: color}
	t.report(r)
	_, err := io.WriteString(w, t.out.String())
	return err
}

func (t *textWriter) report(r *Report) {
	t.line(t.paint(verdictStyle(r), verdictWords(r)), t.paint(bold, ": "+verdictGrounds(r)), aside(effort(r)))
	if r.Error != nil {
		t.failure(r.Error)
	}
	for _, finding := range r.Findings {
		t.line()
		t.finding(finding)
	}
	if r.Verification != nil {
		t.differences(r.Verification)
	}
	t.remarks(remarks(r))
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

// row writes a labelled line of a finding, unless it has no text.
func (t *textWriter) row(label, text string) {
	if text != "" {
		t.line("  ", t.paint(blue, fmt.Sprintf("%-8s", label)), " ", t.paint(plain, text))
	}
}

func (t *textWriter) finding(f Finding) {
	nameStyle := red
	if f.Accepted {
		nameStyle = yellow
	}
	t.line(t.paint(nameStyle, causeWords(f)), t.paint(bold, ": "+summary(f)))
	if s := f.Source; s != nil {
		t.line("  ", t.paint(blue, "-->"), " ", t.paint(plain, s.String()))
		if s.Text != "" {
			t.line(t.paint(blue, fmt.Sprintf("%5d |", s.Line)), " ", t.paint(plain, sourceText(s)))
		}
	}
	t.row("added by", f.Patch)
	if f.Generated != nil {
		t.row("through", f.Generated.String())
	}
	t.row("read by", lineage(f))
	t.row("reaches", reach(f))
	if len(f.Places) > 0 {
		t.sides(f.Places[0], "first", "second")
	}
	t.row("evidence", evidenceWords(f.Evidence))
	t.row("fix", f.Hint)
	t.row("accepted", f.Reason)
}

func (t *textWriter) sides(p Place, firstLabel, secondLabel string) {
	if p.First == "" && p.Second == "" {
		return
	}
	side := func(label string, s style, e excerpt) {
		text := t.paint(plain, e.Before) + t.paint(s, e.Leak) + t.paint(plain, e.After)
		t.line("  ", t.paint(blue, fmt.Sprintf("%-*s", max(8, len(firstLabel)), label)), " ", cmp.Or(text, "(nothing)"))
	}
	first, second := excerpts(p)
	side(firstLabel, red, first)
	side(secondLabel, green, second)
}

func (t *textWriter) differences(v *Verification) {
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
		t.sides(d.Place, "published", "rebuilt")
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
