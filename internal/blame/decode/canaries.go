package decode

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/sandrepro/sandrepro/variations"
)

const (
	// distinctLength is the length from which a value is not met by chance.
	distinctLength = 8
	// rarePart is the same for the start of one of its words, where the other side
	// bears it out.
	rarePart = 6
)

// canaries holds the values in which two builds differ, ready for searching.
type canaries struct {
	// texts has the longest values first, so that a path wins over its parent.
	texts   []*variations.Canary
	numbers []*variations.Canary
	// parts maps the start of each word that only one variation's second side has to its canary.
	parts map[string]*variations.Canary
	// vocabulary holds, by variation, all the words of each side's values.
	vocabulary map[string]pair[[]string]
}

func newCanaries(all []variations.Canary) *canaries {
	c := &canaries{parts: map[string]*variations.Canary{}, vocabulary: map[string]pair[[]string]{}}
	for _, canary := range all {
		switch {
		case strings.ContainsFunc(canary.Second, unicode.IsLetter):
			c.texts = append(c.texts, &canary)
			if canary.Variation == variations.Environment && canary.First == "" {
				c.texts = append(c.texts, &variations.Canary{Variation: canary.Variation, Field: canary.Field, Second: canary.Field})
			}
		default:
			c.numbers = append(c.numbers, &canary)
		}
	}
	slices.SortStableFunc(c.texts, func(a, b *variations.Canary) int { return cmp.Compare(len(b.Second), len(a.Second)) })
	var common []string
	for _, canary := range c.texts {
		first, second := wordList(strings.ToLower(canary.First)), wordList(strings.ToLower(canary.Second))
		known := c.vocabulary[canary.Variation]
		c.vocabulary[canary.Variation] = pair[[]string]{append(known[0], first...), append(known[1], second...)}
		common = append(common, first...)
		for _, word := range second {
			if other := c.parts[word]; other != nil && other.Variation != canary.Variation {
				common = append(common, word)
			} else if other == nil {
				c.parts[word] = canary
			}
		}
	}
	for _, word := range common {
		delete(c.parts, word)
	}
	for word, canary := range maps.Clone(c.parts) {
		delete(c.parts, word)
		if len(word) >= rarePart {
			c.parts[word[:rarePart]] = canary
		}
	}
	return c
}

// find returns the values of both sides in data, in order. Looking for both on
// both sides makes text that was in the source all along align with itself.
func (c *canaries) find(data []byte, within span) []token {
	var found []token
	for _, canary := range c.texts {
		for _, value := range [...]string{canary.Second, canary.First} {
			for at := range occurrences(data, within, value) {
				found = append(found, token{at, "\x00" + canary.Variation, canary})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b token) int {
		return cmp.Or(cmp.Compare(a.at.start, b.at.start), cmp.Compare(b.at.end, a.at.end))
	})
	end := 0
	return slices.DeleteFunc(found, func(t token) bool {
		inside := t.at.start < end
		if !inside {
			end = t.at.end
		}
		return inside
	})
}

// wordsOf returns the words of both sides' values of the variations that leaked.
func (c *canaries) wordsOf(leaks []Leak) map[string]bool {
	words := map[string]bool{}
	for variation, known := range c.vocabulary {
		if slices.ContainsFunc(leaks, func(l Leak) bool { return l.Cause == variation }) {
			for _, word := range slices.Concat(known[0], known[1]) {
				words[word] = !isDigit(word[0])
			}
		}
	}
	return words
}

// explainStrays finds the values that do not stand opposite their other value:
// those that one side alone has, or that moved.
func (c *canaries) explainStrays(changes []*change) {
	for _, canary := range c.texts {
		surplus := 0
		for _, ch := range changes {
			surplus += len(ch.openOccurrences(1, canary.Second)) - len(ch.openOccurrences(0, canary.Second))
		}
		if surplus <= 0 || len(canary.Second) < distinctLength {
			continue
		}
		for _, ch := range changes {
			found := pair[[]span]{ch.openOccurrences(0, canary.First), ch.openOccurrences(1, canary.Second)}
			if at := strings.Index(ch.text(0, ch.at[0]), canary.First); len(found[0]) == 0 && len(found[1]) > 0 && at >= 0 && canary.First != "" {
				found[0] = []span{{ch.at[0].start + at, ch.at[0].start + at + len(canary.First)}} // It is part of a longer word.
			}
			ch.cover(0, found[0]...)
			ch.cover(1, found[1]...)
			if len(found[1]) == 0 {
				continue
			}
			first := append(found[0], span{ch.at[0].start, ch.at[0].start})[0]
			if ch.claim(canary.Variation, canary.Field, pair[span]{first, found[1][0]}); len(found[0]) == 0 && canary.First != "" {
				ch.doubt()
			}
		}
	}
}

// explainParts finds values that were cut, recased or had their punctuation replaced.
func (c *canaries) explainParts(ch *change) {
	for _, piece := range ch.pieces(1) {
		start := strings.ToLower(ch.text(1, span{piece.start, min(piece.end, piece.start+rarePart)}))
		if canary := c.parts[start]; canary != nil && ch.isOpen(1, piece) {
			known := c.vocabulary[canary.Variation]
			if ch.settle(canary.Variation, canary.Field, pair[[]span]{ch.madeOf(0, known[0]), ch.madeOf(1, known[1])}) {
				ch.doubt()
			}
		}
	}
	// A version cut down to its numbers has no word that is rare by itself.
	first, second := ch.text(0, ch.at[0]), ch.text(1, ch.at[1])
	for _, canary := range c.texts {
		if len(ch.pieces(1)) > 1 && first != "" && strings.HasPrefix(canary.First, first) && strings.HasPrefix(canary.Second, second) {
			ch.settle(canary.Variation, canary.Field, pair[[]span]{{ch.at[0]}, {ch.at[1]}})
		}
	}
}

// madeOf returns the pieces that are words of a vocabulary, run together or cut short.
func (c *change) madeOf(side int, vocabulary []string) []span {
	joined := strings.Join(vocabulary, "")
	return slices.DeleteFunc(c.pieces(side), func(piece span) bool {
		word := strings.ToLower(c.text(side, piece))
		return !slices.Contains(vocabulary, word) && (len(word) < 4 || !strings.Contains(joined, word))
	})
}
