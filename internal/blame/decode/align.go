package decode

import (
	"hash/maphash"

	"github.com/sandrepro/sandrepro/internal/align"
	"github.com/sandrepro/sandrepro/variations"
)

// token is a word, a canary's value or a single other byte.
type token struct {
	at span
	// key is equal for tokens that may stand in each other's place.
	key    string
	canary *variations.Canary
}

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

// correspond calls match for each two tokens that correspond, in order.
func correspond(tokens pair[[]token], match func(a, b token)) {
	var keys pair[[]uint64]
	seed := maphash.MakeSeed()
	for side := range tokens {
		for _, t := range tokens[side] {
			keys[side] = append(keys[side], maphash.String(seed, t.key))
		}
	}
	a, b := 0, 0
	for _, h := range append(align.Tokens(keys[0], keys[1]), align.Hunk{A0: len(keys[0])}) {
		for ; a < h.A0; a, b = a+1, b+1 {
			match(tokens[0][a], tokens[1][b])
		}
		a, b = h.A1, h.B1
	}
}
