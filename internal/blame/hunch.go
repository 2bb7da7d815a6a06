package blame

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/variations"
)

// hunch returns the variation that an unexplained text looks like, and whether it
// looks so much like it that a line that reads that variation settles the matter.
func (s *scanner) hunch(l *leak) (cause string, strong bool) {
	if l.shape != words {
		return "", false
	}
	first, second := l.text(0), l.text(1)
	a, b := wordList(first), wordList(second)
	numbers := func(words []string) []string {
		return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return number(word) < 0 })
	}
	isName := func(word string) bool { return len(word) >= 3 && number(word) < 0 && !isForeignToDates(word) }
	switch {
	case s.canaries.scalesWithCPUs(first, second):
		return variations.NumCPUs, true
	case slices.ContainsFunc(a, isName) && slices.ContainsFunc(b, isForeignToDates):
		return variations.Locales, slices.Equal(numbers(a), numbers(b))
	case first == "." && second == ",", strings.ContainsFunc(first+second, func(r rune) bool { return r > '~' }):
		return variations.Locales, false
	}
	return "", false
}
