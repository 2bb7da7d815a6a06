package report

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// Printable returns s as one line that a terminal, a page or an XML parser takes
// for mere text. Control characters, marks that reorder or hide text, and bytes
// that are not UTF-8 are spelled as in Go: \n, \x1b, \u202e.
func Printable(s string) string {
	// CI runners obey "##[command]" anywhere in a line of the log.
	return strings.ReplaceAll(spell(s, strconv.IsGraphic), "##[", `##\x5b`)
}

// PrintableLines is like [Printable], but keeps line feeds, and shows tabs as spaces.
func PrintableLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Printable(expandTabs(line))
	}
	return strings.Join(lines, "\n")
}

// colorEscape matches the escapes with which compilers colour their messages.
var colorEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[mK]") })

// LogLine is like [Printable] for a line of a build's output, which is easier to
// read with its colours and line end dropped and its tabs as spaces.
func LogLine(s string) string {
	s = colorEscape().ReplaceAllLiteralString(s, "")
	return Printable(expandTabs(strings.TrimRight(s, "\r\n")))
}

func expandTabs(s string) string { return strings.ReplaceAll(s, "\t", "    ") }

// spell escapes the bytes of s that are not UTF-8, and the runes that keep refuses.
func spell(s string, keep func(rune) bool) string {
	var out strings.Builder
	done := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == utf8.RuneError && size == 1 || !keep(r) {
			quoted := strconv.QuoteToASCII(s[i : i+size])
			out.WriteString(s[done:i])
			out.WriteString(quoted[1 : len(quoted)-1])
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return s
	}
	return out.String() + s[done:]
}
