package source

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

var compiled sync.Map

// pattern compiles a regular expression on first use, so that none adds to start-up.
func pattern(expression string) *regexp.Regexp {
	known, ok := compiled.Load(expression)
	if !ok {
		known, _ = compiled.LoadOrStore(expression, regexp.MustCompile(expression))
	}
	return known.(*regexp.Regexp)
}

// matches is false for an empty expression.
func matches(expression, text string) bool {
	return expression != "" && pattern(expression).MatchString(text)
}

// literal returns an expression for a name. One that is not UTF-8 would not compile,
// and regexp reads each such byte of a text as U+FFFD.
func literal(name string) string { return regexp.QuoteMeta(string([]rune(name))) }

func oneOf(word, list string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

// tokens returns the runs of letters and digits.
func tokens(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// squeezed leaves out what a shell may have taken away between a line and a command.
func squeezed(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`"'\`, r) {
			return -1
		}
		return r
	}, text)
}

// outline is a text of which only parts are known. Anything may stand between two parts.
type outline []string

// gap stands for an unknown part in the text of an outline. No argument can hold it.
const gap = "\x00"

func newOutline(text string) outline { return strings.Split(text, gap) }

func (o outline) fits(text string) bool {
	last := len(o) - 1
	text, ok := strings.CutPrefix(text, o[0])
	if last == 0 || !ok {
		return ok && text == ""
	}
	for _, part := range o[1:last] {
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, o[last])
}

// known counts the bytes that are known, less the spaces.
func (o outline) known() (n int) {
	for _, part := range o {
		n += len(part) - strings.Count(part, " ")
	}
	return n
}

// best returns the items with the highest score, in their order, and that score.
// An item whose score is negative is out.
func best[T any](items []T, score func(T) int) (found []T, top int) {
	for _, item := range items {
		switch own := score(item); {
		case own > top:
			found, top = []T{item}, own
		case own == top:
			found = append(found, item)
		}
	}
	return found, top
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// unique keeps the first of each item.
func unique[T comparable](items []T) []T {
	seen := map[T]bool{}
	return filter(items, func(item T) bool {
		first := !seen[item]
		seen[item] = true
		return first
	})
}
