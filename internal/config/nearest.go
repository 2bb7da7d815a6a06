package config

import (
	"strings"
	"unicode"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// fold gives one spelling to the ways in which people type a name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// nearest returns the choice most like word, and whether word may be a slip for it.
func nearest(word string, choices []string) (choice string, slip bool) {
	const longest = 64
	word = word[:min(len(word), longest)]
	differ := diffmatchpatch.New()
	best := 0.0
	for _, candidate := range choices {
		shared := 0
		for _, part := range differ.DiffMain(word, fold(candidate), false) {
			if part.Type == diffmatchpatch.DiffEqual {
				shared += len(part.Text)
			}
		}
		if likeness := 2 * float64(shared) / float64(len(word)+len(fold(candidate))); choice == "" || likeness > best {
			choice, best = candidate, likeness
		}
	}
	return choice, best >= 0.6
}
