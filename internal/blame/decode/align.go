package decode

import (
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/sandrepro/sandrepro/variations"
)

// token is a word, a canary's value or a single other byte.
type token struct {
	at span
	// key is equal for tokens that may stand in each other's place.
	key    string
	canary *variations.Canary
}

// Aligning takes quadratic time. Longer stretches are matched line by line, or
// else taken as changed throughout, which costs precision and loses nothing.
const (
	maxTextTokens   = 2000
	maxBinaryTokens = 500
)

// tokenize splits data from start on, given the canaries' values there, in order.
func tokenize(data []byte, start int, values []token) []token {
	tokens := make([]token, 0, len(data)/3)
	text := string(data)
	for i := start; i < len(data); {
		limit := len(data)
		if len(values) > 0 {
			limit = values[0].at.start
		}
		if i == limit {
			tokens, i, values = append(tokens, values[0]), values[0].at.end, values[1:]
			continue
		}
		end := max(wordEnd(data[:limit], i), i+1)
		tokens, i = append(tokens, token{at: span{i, end}, key: text[i:end]}), end
	}
	return tokens
}

// align calls match for each two tokens that correspond, in order.
func align(first, second []token, limit int, match func(a, b token)) {
	for len(first) > 0 && len(second) > 0 && first[0].key == second[0].key {
		match(first[0], second[0])
		first, second = first[1:], second[1:]
	}
	tail := 0
	for tail < min(len(first), len(second)) && first[len(first)-1-tail].key == second[len(second)-1-tail].key {
		tail++
	}
	a, b := first[:len(first)-tail], second[:len(second)-tail]
	switch {
	case len(a) == 0 || len(b) == 0:
	case len(a)+len(b) <= limit:
		alignByEdits(a, b, match)
	default:
		if linesA, linesB := splitLines(a), splitLines(b); len(linesA) == len(linesB) && len(linesA) > 1 {
			for i := range linesA {
				align(linesA[i], linesB[i], limit, match)
			}
		}
	}
	for i := range tail {
		match(first[len(a)+i], second[len(b)+i])
	}
}

func splitLines(tokens []token) (lines [][]token) {
	start := 0
	for i, t := range tokens {
		if t.key == "\n" || i == len(tokens)-1 {
			lines, start = append(lines, tokens[start:i+1]), i+1
		}
	}
	return lines
}

func alignByEdits(first, second []token, match func(a, b token)) {
	codes := map[string]rune{}
	encode := func(tokens []token) []rune {
		runes := make([]rune, len(tokens))
		for i, t := range tokens {
			if _, ok := codes[t.key]; !ok {
				codes[t.key] = rune(len(codes) + 1)
			}
			runes[i] = codes[t.key]
		}
		return runes
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // A deadline would make the result depend on the machine's load.
	for _, edit := range differ.DiffMainRunes(encode(first), encode(second), false) {
		n := utf8.RuneCountInString(edit.Text)
		if edit.Type == diffmatchpatch.DiffEqual {
			for i := range n {
				match(first[i], second[i])
			}
		}
		if edit.Type != diffmatchpatch.DiffInsert {
			first = first[n:]
		}
		if edit.Type != diffmatchpatch.DiffDelete {
			second = second[n:]
		}
	}
}
