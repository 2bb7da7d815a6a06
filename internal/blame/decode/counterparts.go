package decode

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sandrepro/sandrepro/diffing"
)

func unmatched(lines []*textLine) []*textLine {
	return slices.DeleteFunc(slices.Clone(lines), func(l *textLine) bool { return l.partner != nil })
}

func link(a, b *textLine, key string) { a.partner, b.partner, a.key, b.key = b, a, key, key }

func matchEqual(lines pair[[]*textLine]) {
	waiting := map[string][]*textLine{}
	for _, l := range lines[1] {
		waiting[item(l.text)] = append(waiting[item(l.text)], l)
	}
	for _, l := range lines[0] {
		if key := item(l.text); len(waiting[key]) > 0 {
			link(l, waiting[key][0], key)
			waiting[key] = waiting[key][1:]
		}
	}
}

// matchByKey pairs the lines that alone have some name in some column, such as
// that of a variable at the start or of a file at the end.
func matchByKey(lines pair[[]*textLine]) {
	holders := map[column]pair[[]*textLine]{}
	for side := range lines {
		for _, l := range unmatched(lines[side]) {
			for _, c := range columnsOf(l.text) {
				both := holders[c]
				both[side] = append(both[side], l)
				holders[c] = both
			}
		}
	}
	for _, l := range unmatched(lines[0]) {
		for _, c := range columnsOf(l.text) {
			if both := holders[c]; len(both[0]) == 1 && len(both[1]) == 1 && both[1][0].partner == nil {
				link(l, both[1][0], c.name)
				break
			}
		}
	}
}

// column is a name in a line, with its index there, or -1 as the last.
type column struct {
	name  string
	index int
}

func columnsOf(text string) (columns []column) {
	fields := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n=:;,\"'<>(){}[]|", r) })
	for i, name := range fields {
		if !strings.ContainsFunc(name, unicode.IsLetter) {
			continue // Numbers meet by chance.
		}
		if columns = append(columns, column{name, i}); i == len(fields)-1 {
			columns = append(columns, column{name, -1})
		}
	}
	return columns
}

// crosses tells whether the first side's lines have their partners in another order.
// Blank lines and brackets are too common to tell.
func crosses(first []*textLine) bool {
	var partners []*textLine
	for _, l := range first {
		if len(wordList(l.key)) > 0 {
			partners = append(partners, l.partner)
		}
	}
	return !slices.IsSortedFunc(partners, byNumber)
}

// matchRest pairs the lines that share nothing: in order if both sides have as
// many, and otherwise as far as they stood opposite each other.
func matchRest(lines pair[[]*textLine]) {
	first, second := unmatched(lines[0]), unmatched(lines[1])
	opposite := map[*diffing.Difference][]*textLine{}
	for _, l := range second {
		opposite[l.from] = append(opposite[l.from], l)
	}
	for i, l := range first {
		if len(first) == len(second) {
			link(l, second[i], "")
		} else if others := opposite[l.from]; len(others) > 0 {
			link(l, others[0], "")
			opposite[l.from] = others[1:]
		}
	}
}
