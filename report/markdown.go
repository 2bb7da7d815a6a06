package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Markdown writes the report in GitHub's Markdown, for a job summary or a comment.
func Markdown(w io.Writer, r *Report) error {
	// A job summary may hold 1 MiB, and is dropped whole past that.
	const findingRoom = 50
	var m markdownWriter
	mark := map[style]string{green: "✅", red: "❌", yellow: "⚠️"}[verdictStyle(r)]
	m.block("## %s %s", mark, prose(verdictTitle(r)))
	m.block("%s", prose(verdictGrounds(r)+aside(effort(r))))
	if e := r.Error; e != nil {
		m.failure(e)
	}
	for _, b := range blocks(head(r.Findings, findingRoom)) {
		m.causes(b)
	}
	if rest := len(r.Findings) - findingRoom; rest > 0 {
		m.block("The JSON and HTML reports hold %s.", count(rest, "more cause"))
	}
	if v := r.Verification; v != nil {
		const memberRoom = 100 // a comment on a pull request has a limit
		if len(v.Members) > 0 {
			m.block("%s:", count(len(v.Members), "differing file"))
			m.block("%s", strings.Join(mapped(head(v.Members, memberRoom), func(m Member) string { return "- " + code(m.String()) }), "\n"))
		}
		shown, rest := shownDifferences(v)
		for _, d := range shown {
			m.block("%s%s", code(d.String()), aside(prose(d.Summary)))
			m.sides(d.Place)
		}
		if rest > 0 {
			m.block("And %s.", count(rest, "more difference"))
		}
	}
	if all := remarks(r); len(all) > 0 {
		m.block("---")
		m.remarks(all)
	}
	_, err := io.WriteString(w, strings.Join(m.blocks, "\n\n")+"\n")
	return err
}

type markdownWriter struct{ blocks []string }

// block adds a paragraph or the like. Its arguments must be escaped already.
func (m *markdownWriter) block(format string, args ...any) {
	m.blocks = append(m.blocks, fmt.Sprintf(format, args...))
}

// list adds rows, if there are any.
func (m *markdownWriter) list(rows ...row) {
	item := func(r row) string {
		if r.Code {
			return "- **" + prose(r.Label) + ":** " + code(r.Text)
		}
		return "- **" + prose(r.Label) + ":** " + prose(r.Text)
	}
	if len(rows) > 0 {
		m.block("%s", strings.Join(mapped(rows, item), "\n"))
	}
}

// fenced adds a block of printable lines, inside a fence that none of them closes.
func (m *markdownWriter) fenced(language string, lines ...string) {
	body := strings.Join(lines, "\n")
	fence := backticks(body, 3)
	m.block("%s%s\n%s\n%s", fence, language, body, fence)
}

func (m *markdownWriter) causes(b block) {
	m.block("### %s", strings.Join(mapped(b.Causes, func(c cause) string { return prose(causeWords(c.Finding)) + ": " + prose(summary(c.Finding)) }), "; "))
	if s := b.Source; s != nil {
		m.block("%s%s", code(s.String()), doubt(s))
		if s.Text != "" {
			m.fenced("", Printable(sourceText(s)))
		}
	}
	if len(b.Causes) == 1 {
		b.Causes[0].Rows = slices.Concat(b.Before, b.Causes[0].Rows, b.After)
	} else {
		m.list(slices.Concat(b.Before, b.After)...)
	}
	for _, c := range b.Causes {
		if len(b.Causes) > 1 {
			m.block("For %s:", prose(c.Variation))
		}
		if m.list(c.Rows...); len(c.Places) > 0 {
			m.sides(c.Places[0])
		}
	}
}

func (m *markdownWriter) sides(p Place) {
	if p.First != "" || p.Second != "" {
		first, second := excerpts(p)
		m.fenced("diff", "- "+first.Before+first.Leak+first.After, "+ "+second.Before+second.Leak+second.After)
	}
}

func (m *markdownWriter) failure(e *Error) {
	if len(e.Details) > 0 {
		m.fenced("", mapped(e.Details, Printable)...)
	}
	if len(e.Log) > 0 {
		m.block("%s:", prose(logTitle(e)))
		m.fenced("", mapped(e.Log, logExcerpt)...)
	}
	m.remarks(errorRemarks(e))
}

func (m *markdownWriter) remarks(all []remark) {
	m.list(mapped(all, func(r remark) row { return row{Label: r.Label, Text: r.Text} })...)
}

// prose escapes raw text so that it makes no markup, link, mention or new block.
func prose(s string) string {
	s = strings.TrimSpace(Printable(s))
	var out strings.Builder
	for i, r := range s {
		opensBlock := i == 0 && strings.ContainsRune("-+=", r) ||
			strings.ContainsRune(".)", r) && i < 10 && strings.Trim(s[:i], "0123456789") == ""
		links := r == ':' && strings.HasPrefix(s[i:], "://") || r == '.' && strings.EqualFold(s[max(0, i-3):i], "www")
		if opensBlock || links || strings.ContainsRune("\\`*_[]<>&|~#$", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		// Mentions and mail links are found after escapes are gone. A word joiner parts
		// them, but would spoil a hint's --mtime=@0 for copying.
		if r == '@' && !strings.HasSuffix(s[:i], "=") && !strings.HasPrefix(s[i:], "@$") {
			out.WriteString("&#8288;")
		}
	}
	return out.String()
}

// code puts raw text in a code span. With no text, there is no span.
func code(s string) string {
	if s = Printable(s); s == "" {
		return ""
	}
	ticks := backticks(s, 1)
	if len(ticks) > 1 {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// backticks returns at least n backticks, and more than any run of them in s.
func backticks(s string, n int) string {
	run := 0
	for _, r := range s {
		if run++; r != '`' {
			run = 0
		}
		n = max(n, run+1)
	}
	return strings.Repeat("`", n)
}
