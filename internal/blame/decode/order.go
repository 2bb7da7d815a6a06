package decode

import (
	"maps"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
)

// balanceOf returns, for each unexplained word, how many more of it the first side
// has. The words of values that leaked are left out, as some of them are explained
// on one side only.
func balanceOf(changes []*change, leaked map[string]bool) map[string]int {
	balance := map[string]int{}
	for _, c := range changes {
		for _, word := range c.rest(0) {
			balance[word]++
		}
		for _, word := range c.rest(1) {
			balance[word]--
		}
	}
	if len(leaked) > 0 {
		maps.DeleteFunc(balance, func(word string, _ int) bool { return leaked[strings.ToLower(word)] })
	}
	return balance
}

// hideMovedWords keeps the words that both sides have from being read as values,
// in a text that is mostly a shuffle: among many numbers some look like a date.
func hideMovedWords(changes []*change) (restore func()) {
	const fewest = 16
	type word struct {
		open, covered []bool
	}
	changes = slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return c.diff.Kind != diffing.Text })
	balance, total := balanceOf(changes, nil), 0
	var hidden []word
	for _, c := range changes {
		for side := range c.data {
			for _, at := range c.pieces(side) {
				if total++; balance[c.text(side, at)] == 0 {
					hidden = append(hidden, word{c.open[side][at.start:at.end], c.covered[side][at.start:at.end]})
				}
			}
		}
	}
	if len(hidden) < max(fewest, total/2) {
		hidden = nil
	}
	for _, w := range hidden {
		clear(w.open)
	}
	return func() {
		for _, w := range hidden {
			for i, covered := range w.covered {
				w.open[i] = !covered
			}
		}
	}
}

// splitMoved parts the changes that only move words within a leaf from the others.
func splitMoved(changes []*change, leaked map[string]bool) (moved, others []*change) {
	balance := balanceOf(changes, leaked)
	count := 0
	for _, c := range changes {
		first, second := c.rest(0), c.rest(1)
		if slices.ContainsFunc(first, func(word string) bool { return balance[word] > 0 }) ||
			slices.ContainsFunc(second, func(word string) bool { return balance[word] < 0 }) {
			others = append(others, c)
		} else {
			moved, count = append(moved, c), count+len(first)+len(second)
		}
	}
	if count == 0 {
		return nil, changes
	}
	return moved, others
}
