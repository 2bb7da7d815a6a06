package blame

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// anchor is the constant text on either side of a leaked value.
type anchor struct{ before, after string }

func (w *walk) wantsAnchors() bool { return len(w.anchors) < 8 }

// addAnchor notes the text around the value where it lies in data. If it lies
// there often, the place that reads like the artifact is the one.
func (w *walk) addAnchor(data []byte, at int) {
	const reach, tail = 80, 6
	own := w.anchors[0]
	if whole := own.before[max(len(own.before)-tail, 0):] + w.value + own.after[:min(len(own.after), tail)]; bytes.Contains(data, []byte(whole)) {
		at = bytes.Index(data, []byte(whole)) + min(len(own.before), tail)
	} else if len(w.value) < distinctLength && own != (anchor{}) || bytes.Count(data, []byte(w.value)) > 3 {
		return
	}
	line := lineAround(data, span{at, at + len(w.value)}, 8*reach)
	found := anchor{string(data[line.start:at]), string(data[at+len(w.value) : line.end])}
	if !slices.Contains(w.anchors, found) {
		w.anchors = append(w.anchors, found)
	}
}

// sinks returns the lines that hold most of the anchor's text next to the value,
// and how many letters of it they hold.
func (a anchor) sinks(scripts []*script) (best []*line, weight int) {
	const most, reach = 6, 8
	before, after := identifiers(a.before), identifiers(a.after)
	// Far from the value, the start of the line still says what it is called.
	head := slices.DeleteFunc(slices.Clone(before[:min(len(before), 2)]), func(name string) bool {
		return len(before) <= reach || len(name) < distinctLength || name != strings.ToUpper(name)
	})
	slices.Reverse(before)
	sides := [...][]string{before[:min(len(before), reach)], after[:min(len(after), reach)]}
	weights := map[*line]int{}
	var order []*line
	for _, s := range scripts {
		for _, name := range slices.Concat(sides[0], sides[1], head) {
			for _, l := range s.byName[name] {
				if _, ok := weights[l]; ok || l.comment && s.language != clues.Python {
					continue
				}
				weights[l], order = l.weigh(sides[0])+l.weigh(sides[1])+2*l.weigh(head), append(order, l)
				weight = max(weight, weights[l])
			}
		}
	}
	best = slices.DeleteFunc(order, func(l *line) bool { return weights[l] < weight })
	if weight < 3 || len(best) > most {
		return nil, 0
	}
	return best, weight
}

// weigh counts the letters of the words that a line holds. A word counts for less
// with each one nearer to the value that the line lacks.
func (l *line) weigh(words []string) (weight int) {
	misses := 0
	for _, word := range words {
		held := slices.ContainsFunc(l.names, func(name string) bool {
			// An escape, as in \n, and an option, as in -D, run into the word after them.
			return name == word || len(word) > 3 && (name[1:] == word || name == word[1:])
		})
		switch {
		case held:
			weight += len(word) / (1 + misses)
		case !isDigit(word[0]):
			misses++
		}
	}
	return weight
}
