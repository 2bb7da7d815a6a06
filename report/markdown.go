package report

import (
	"fmt"
	"io"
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
	for _, finding := range head(r.Findings, findingRoom) {
		m.finding(finding)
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

// list adds the items that have a text, which must be escaped already.
func (m *markdownWriter) list(items [][2]string) {
	var lines []string
	for _, item := range items {
		if item[1] != "" {
			lines = append(lines, "- **"+prose(item[0])+":** "+item[1])
		}
	}
	if len(lines) > 0 {
		m.block("%s", strings.Join(lines, "\n"))
	}
}

// fenced adds a block of printable lines, inside a fence that none of them closes.
func (m *markdownWriter) fenced(language string, lines ...string) {
	body := strings.Join(lines, "\n")
	fence := backticks(body, 3)
	m.block("%s%s\n%s\n%s", fence, language, body, fence)
}

func (m *markdownWriter) finding(f Finding) {
	m.block("### %s: %s", prose(causeWords(f)), prose(summary(f)))
	if s := f.Source; s != nil {
		m.block("%s", code(s.String()))
		if s.Text != "" {
			m.fenced("", Printable(sourceText(s)))
		}
	}
	through := ""
	if f.Generated != nil {
		through = f.Generated.String()
	}
	m.list([][2]string{
		{"added by", code(f.Patch)},
		{"through", code(through)},
		{"read by", code(lineage(f))},
		{"reaches", code(reach(f))},
		{"evidence", prose(evidenceWords(f.Evidence))},
		{"fix", prose(f.Hint)},
		{"accepted", prose(f.Reason)},
	})
	if len(f.Places) > 0 {
		m.sides(f.Places[0])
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
	m.list(mapped(all, func(r remark) [2]string { return [2]string{r.Label, prose(r.Text)} }))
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
