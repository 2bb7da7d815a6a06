package blame

import (
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// script is a text file of the source, split up for searching. It is not parsed:
// what follows holds in all the languages that builds are written in.
type script struct {
	path     string
	language clues.Language
	size     int
	lines    []*line
	// byName lists the lines on which each identifier stands.
	byName map[string][]*line
}

// isShell tells whether it holds a shell's commands, as a makefile does too.
func (s *script) isShell() bool {
	return s.language == clues.Shell || s.language == clues.Make
}

// line is one line that is not blank.
type line struct {
	script *script
	number int
	// raw is the line as written, and text the same without a comment at its end.
	raw, text string
	comment   bool
	inHeredoc bool
	names     []string
	statement *statement
	// function is the name of the function that it is in.
	function string
	// guard is the line that it is indented under, such as an if or a for.
	guard *line
}

// statement is one or more lines that are joined by backslashes or open brackets.
type statement struct {
	lines []*line
	text  string
}

// identifiers returns the runs of letters, digits and underscores.
func identifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r < 0x80 && r != '_' && !isAlnum(byte(r)) })
}

func newScript(path string, language clues.Language, text string) *script {
	const longestStatement, longestLine = 12, 2000
	s := &script{path: path, language: language, size: len(text), byName: map[string][]*line{}}
	var (
		current           *statement
		depth             int
		heredoc, function string
	)
	for i, raw := range strings.Split(text, "\n") {
		raw = strings.TrimSuffix(raw[:min(len(raw), longestLine)], "\r")
		trimmed := strings.TrimSpace(raw)
		if trimmed == "" {
			current = nil
			continue
		}
		l := &line{script: s, number: i + 1, raw: raw, text: raw, inHeredoc: heredoc != ""}
		if heredoc == "" {
			l.text, l.comment = withoutComment(raw, language)
			heredoc = heredocEnd(l.text, language)
		} else if trimmed == heredoc {
			heredoc = ""
		}
		if name := functionName(l.text); name != "" || indent(raw) == 0 && !l.comment && heredoc == "" && trimmed != "{" {
			function = name
		}
		l.names, l.function = identifiers(l.text), function
		if current == nil {
			current, depth = &statement{}, 0
		}
		l.statement, current.lines = current, append(current.lines, l)
		current.text += strings.TrimSuffix(l.text, `\`)
		depth += strings.Count(l.text, "(") - strings.Count(l.text, ")")
		continued := depth > 0 || strings.HasSuffix(l.text, `\`) || strings.HasSuffix(l.text, "|")
		if !continued || l.comment || len(current.lines) == longestStatement {
			current = nil
		}
		s.add(l)
	}
	return s
}

func (s *script) add(l *line) {
	for _, name := range l.names {
		if others := s.byName[name]; len(others) == 0 || others[len(others)-1] != l {
			s.byName[name] = append(others, l)
		}
	}
	if n := len(s.lines); n > 0 {
		for l.guard = s.lines[n-1]; l.guard != nil && indent(l.guard.raw) >= indent(l.raw); {
			l.guard = l.guard.guard
		}
	}
	s.lines = append(s.lines, l)
}
