package source

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// withoutComments blanks comments and documentation. Strings stay, since that is
// where a command, a variable's name or /proc/version stands.
func (f *file) withoutComments() []string {
	code := slices.Clone(f.lines)
	if f.language == clues.Shell && f.syntax() != nil {
		cutShellComments(f.syntax(), code)
		return code
	}
	// Each pattern finds a string, which it keeps, or else a comment in its group.
	const quoted = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`
	const hash = `(?:^|[ \t])(#(?:[^{\n].*)?)$`
	var comments string
	switch f.language {
	case "", clues.Other:
		return code
	case clues.C, clues.Go, clues.Rust, clues.Java, clues.JavaScript, clues.PHP:
		comments = quoted + `^//go:generate.*|(//.*|/\*(?s:.*?)\*/)`
	case clues.Lua:
		comments = quoted + `(--.*)`
	case clues.Python:
		comments = `(?:\A|:\n)\s*("""(?s:.*?)""")|"""(?s:.*?)"""|` + quoted + hash
	case clues.Perl, clues.Ruby:
		comments = `(^=\w(?s:.*?)(?:^=(?:cut|end)\b|\z)|^__END__(?s:.*))|^#\s*define.*|` + quoted + hash
	case clues.Make:
		comments = quoted + hash
	default:
		comments = quoted + `(\bdnl\b.*)|^#\s*(?:cmake)?define.*|` + hash
	}
	text := []byte(f.text())
	for _, match := range pattern("(?m)"+comments).FindAllSubmatchIndex(text, -1) {
		for group := range slices.Chunk(match[2:], 2) {
			for i := group[0]; i < group[1]; i++ {
				if text[i] != '\n' {
					text[i] = ' '
				}
			}
		}
	}
	for i, line := range strings.Split(string(text), "\n") {
		code[i] = strings.TrimRight(line, " \t")
	}
	return code
}

// cutShellComments asks the parser, since a line of a here-document may start with # too.
func cutShellComments(script *syntax.File, lines []string) {
	syntax.Walk(script, func(node syntax.Node) bool {
		if comment, ok := node.(*syntax.Comment); ok && int(comment.Hash.Line()) <= len(lines) && comment.Hash.Line() > 0 {
			line := &lines[comment.Hash.Line()-1]
			*line = strings.TrimRight(strings.TrimSuffix(*line, "#"+comment.Text), " \t")
		}
		return true
	})
}
