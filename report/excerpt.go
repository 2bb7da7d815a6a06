package report

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// An excerpt is one side of a place, printable, and split around what differs
// from the other side.
type excerpt struct{ Before, Leak, After string }

// The room, in characters, for the text on either side of a leak and for the leak.
const contextRoom, leakRoom = 40, 160

// excerpts returns the two sides of a place.
func excerpts(p Place) (first, second excerpt) {
	a, b := Printable(p.First), Printable(p.Second)
	first, inFirst := aroundValue(a, Printable(p.FirstValue))
	second, inSecond := aroundValue(b, Printable(p.SecondValue))
	if inFirst && inSecond {
		return first, second
	}
	return aroundDifference([]rune(a), []rune(b))
}

// aroundValue takes value for the leak, if there is no doubt where in text it stands.
func aroundValue(text, value string) (excerpt, bool) {
	if value == "" || strings.Count(text, value) != 1 {
		return excerpt{}, false
	}
	before, _, _ := strings.Cut(text, value)
	start := utf8.RuneCountInString(before)
	return cut([]rune(text), start, start+utf8.RuneCountInString(value)), true
}

// aroundDifference takes for the leak what lies between the common start and the
// common end of a and b, widened to whole words.
func aroundDifference(a, b []rune) (first, second excerpt) {
	shorter := min(len(a), len(b))
	start, end := 0, 0
	for start < shorter && a[start] == b[start] {
		start++
	}
	if start == len(a) && start == len(b) {
		same := excerpt{Before: clip(string(a), leakRoom)}
		return same, same
	}
	for end < shorter-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	const longestWord = 24
	for limit := max(0, start-longestWord); start > limit && inWord(a[start-1]) && !endsEscape(a[:start]); {
		start--
	}
	for limit := max(0, end-longestWord); end > limit && inWord(a[len(a)-end]) && a[len(a)-end] != '\\'; {
		end--
	}
	return cut(a, start, len(a)-end), cut(b, start, len(b)-end)
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '\\' }

// endsEscape tells whether text ends with a spelled byte such as \x00 or \n,
// which is no part of the word after it.
func endsEscape(text []rune) bool {
	n := len(text)
	return n >= 4 && string(text[n-4:n-2]) == `\x` || n >= 2 && text[n-2] == '\\' && text[n-1] != 'x'
}

// escapeStart returns where the spelled byte that holds text[i] starts, or else i.
func escapeStart(text []rune, i int) int {
	for back := 1; back < len(`\x00`) && back <= i; back++ {
		if text[i-back] == '\\' && (back == 1 || text[i-back+1] == 'x') {
			return i - back
		}
	}
	return i
}

func cut(text []rune, start, end int) excerpt {
	before := string(text[:start])
	if start > contextRoom {
		before = "..." + string(text[escapeStart(text, start-contextRoom):start])
	}
	return excerpt{before, clip(string(text[start:end]), leakRoom), clip(string(text[end:]), contextRoom)}
}
