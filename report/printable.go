package report

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Printable returns s as one line that a terminal, a page or an XML parser takes
// for mere text. Control characters, marks that reorder or hide text, and bytes
// that are not UTF-8 are spelled as in Go: \n, \x1b, \u202e.
func Printable(s string) string {
	return spell(s, strconv.IsGraphic)
}

// PrintableLines is like [Printable], but keeps line feeds and tabs.
func PrintableLines(s string) string {
	return spell(s, func(r rune) bool { return r == '\n' || r == '\t' || strconv.IsGraphic(r) })
}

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
