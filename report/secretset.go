package report

import (
	"slices"
	"strings"
)

// pieceSize is the length from which any part of a secret is masked, wherever it
// stands: tools wrap, split and shorten what they print.
const pieceSize = 12

// A secretSet finds secrets in text, however they are spelled or cut. It looks
// text up in maps, since each of 10,000 artifacts may bring a secret of its own.
type secretSet struct {
	// pieces holds each spelling's parts of pieceSize, or all of a shorter one, and sizes their lengths.
	pieces map[string]bool
	sizes  []int
	// heads and tails hold the ends of spellings that are too short for a piece.
	heads, tails map[string]bool
	// sorted holds what follows each position of each spelling, up to pieceSize.
	sorted []string
}

// newSecretSet returns a set of each spelling of secrets, and of plain as they are.
func newSecretSet(secrets []string, plain ...string) secretSet {
	forms := plain
	for _, secret := range distinct(secrets) {
		forms = append(forms, spellings(secret)...)
	}
	if len(forms) == 0 {
		return secretSet{}
	}
	set := secretSet{pieces: map[string]bool{}, heads: map[string]bool{}, tails: map[string]bool{}}
	for _, form := range distinct(forms) {
		set.add(form)
	}
	slices.Sort(set.sorted)
	return set
}

func (set *secretSet) add(form string) {
	size := min(len(form), pieceSize)
	if !slices.Contains(set.sizes, size) {
		set.sizes = append(set.sizes, size)
	}
	for i := 0; i+minSecret <= len(form); i++ {
		part := form[i:min(len(form), i+size)]
		set.sorted = append(set.sorted, part)
		if len(part) == size {
			set.pieces[part] = true
		}
	}
	for n := minSecret; n < size; n++ {
		set.heads[form[:n]], set.tails[form[len(form)-n:]] = true, true
	}
}

// distinct returns the values that are long enough to be told from chance, once each.
func distinct(values []string) []string {
	slices.Sort(values)
	return slices.DeleteFunc(slices.Compact(values), func(value string) bool { return len(value) < minSecret })
}

// find returns the start and end of each short secret and each piece in s.
func (set *secretSet) find(s string, kind textKind) [][2]int {
	var spans [][2]int
	for _, size := range set.sizes {
		for i := 0; i+size <= len(s); i++ {
			if set.pieces[s[i:i+size]] {
				spans = append(spans, [2]int{i, i + size})
			}
		}
	}
	if kind == excerptText && len(set.pieces) > 0 {
		spans = append(spans, set.findCut(s)...)
	}
	return spans
}

// findCut finds what is left of a secret that an end of the excerpt s cuts through.
func (set *secretSet) findCut(s string) [][2]int {
	const ellipsis = ".… "
	start := len(s) - len(strings.TrimLeft(s, ellipsis))
	text := strings.TrimRight(s[start:], ellipsis)
	end := start + len(text)
	if i, _ := slices.BinarySearch(set.sorted, text); len(text) >= minSecret && i < len(set.sorted) && strings.HasPrefix(set.sorted[i], text) {
		return [][2]int{{start, end}}
	}
	var spans [][2]int
	for n := minSecret; n < pieceSize && n <= len(text); n++ {
		if set.tails[text[:n]] {
			spans = append(spans, [2]int{start, start + n})
		}
		if set.heads[text[len(text)-n:]] {
			spans = append(spans, [2]int{end - n, end})
		}
	}
	return spans
}
