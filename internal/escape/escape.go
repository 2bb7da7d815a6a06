// Package escape keeps a build's text from acting on the terminal or the CI log
// that shows it.
package escape

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Runes spells as in Go, such as \n or \u202e, the runes of s that keep refuses
// and the bytes that are not UTF-8.
func Runes(s string, keep func(rune) bool) string {
	return replace(s, keep, func(character string) string {
		quoted := strconv.QuoteToASCII(character)
		return quoted[1 : len(quoted)-1]
	})
}

func replace(s string, keep func(rune) bool, spelled func(character string) string) string {
	var out strings.Builder
	done := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == utf8.RuneError && size == 1 || !keep(r) {
			out.WriteString(s[done:i])
			out.WriteString(spelled(s[i : i+size]))
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return s
	}
	return out.String() + s[done:]
}

// Printable returns s as one line of mere text, in which the bracket of each
// command that a CI runner obeys anywhere in a line is spelled too.
func Printable(s string) string { return commands(Runes(s, strconv.IsGraphic), `\x5b`) }

// color matches the escapes with which compilers colour their messages.
var color = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[mK]") })

// WithoutColor drops the colours of a log.
func WithoutColor(s string) string {
	if !strings.Contains(s, "\x1b[") {
		return s
	}
	return color().ReplaceAllLiteralString(s, "")
}

func commands(s, bracket string) string {
	for _, prefix := range []string{"##", "##vso", "##teamcity"} { // GitHub, Azure, TeamCity
		s = strings.ReplaceAll(s, prefix+"[", prefix+bracket)
	}
	return s
}

// Line spells the commands of CI runners in a whole line, which GitHub also obeys
// if it starts with two colons after any blanks.
func Line(s string) string {
	if strings.HasPrefix(strings.TrimSpace(s), "::") {
		s = strings.Replace(s, ":", `\x3a`, 1)
	}
	return commands(s, `\x5b`)
}

// PassesJSON tells whether r is harmless once a JSON encoder has written it.
func PassesJSON(r rune) bool { return r < ' ' || !unicode.In(r, unicode.Cc, unicode.Bidi_Control) }

// JSON wraps w for a JSON encoder, which writes a whole value at a time. What
// a terminal or a runner would obey is escaped, and decodes to the same text.
func JSON(w io.Writer) io.Writer { return jsonWriter{w} }

type jsonWriter struct{ to io.Writer }

func (w jsonWriter) Write(p []byte) (int, error) {
	text := replace(string(p), PassesJSON, func(character string) string { return fmt.Sprintf(`\u%04x`, []rune(character)[0]) })
	if _, err := io.WriteString(w.to, commands(text, `\u005b`)); err != nil {
		return 0, err
	}
	return len(p), nil
}
