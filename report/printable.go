package report

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sandrepro/sandrepro/internal/escape"
)

// Printable returns s as one line that a terminal, a page or an XML parser takes
// for mere text. Control characters, marks that reorder or hide text, and bytes
// that are not UTF-8 are spelled as in Go: \n, \x1b, \u202e.
func Printable(s string) string { return escape.Printable(s) }

// PrintableLines is like [Printable], but keeps line feeds, and shows tabs as spaces.
func PrintableLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Printable(expandTabs(line))
	}
	return strings.Join(lines, "\n")
}

// LogLine is like [Printable] for a line of a build's output, which is easier to
// read with its colours and line end dropped and its tabs as spaces.
func LogLine(s string) string {
	return Printable(expandTabs(strings.TrimRight(escape.WithoutColor(s), "\r\n")))
}

func expandTabs(s string) string { return strings.ReplaceAll(s, "\t", "    ") }

// ShellWords joins args into a line that a shell splits into the same words.
func ShellWords(args []string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@%+=:,./_-", r)
	}
	words := slices.Clone(args)
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, special) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
