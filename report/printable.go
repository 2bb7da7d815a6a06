package report

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/sandrepro/sandrepro/internal/spell"
)

// Printable returns s as one line that a terminal, a page or an XML parser takes
// for mere text. Control characters, marks that reorder or hide text, and bytes
// that are not UTF-8 are spelled as in Go: \n, \x1b, \u202e.
func Printable(s string) string {
	return spell.Commands(spell.Runes(s, strconv.IsGraphic))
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
	return Printable(expandTabs(strings.TrimRight(withoutColor(s), "\r\n")))
}

func withoutColor(s string) string { return colorEscape().ReplaceAllLiteralString(s, "") }

func expandTabs(s string) string { return strings.ReplaceAll(s, "\t", "    ") }
