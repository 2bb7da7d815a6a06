// Package redact hides secrets in text. It knows one by the name that it has in
// an environment or a command line, by what stands before it, or by its own prefix.
package redact

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/escape"
)

// Mark stands in the place of a secret.
const Mark = "***"

// Masker hides the secrets that it was told of, plain or encoded, whole or in
// part, and those that a text itself gives away.
type Masker struct {
	// given holds the caller's secrets, and guessed those that a build's text gave away.
	given, guessed set
	evidence       []string
}

// New returns a Masker for the secrets in command lines or environments.
func New(lists ...[]string) *Masker {
	var secrets []string
	for _, words := range lists {
		secrets = append(secrets, InWords(words)...)
	}
	return &Masker{given: newSet(secrets)}
}

// Guess adds what a build gave away: secrets in any spelling, and plain ones only
// as they are. No guess hides evidence, which is the values that the sandbox made up.
func (m *Masker) Guess(secrets, plain, evidence []string) {
	m.guessed, m.evidence = newSet(secrets, plain...), distinct(evidence)
}

// Text returns s with *** for each secret.
func (m *Masker) Text(s string) string { return m.mask(s, false) }

// Excerpt is like Text for a string that may have been cut at either end.
func (m *Masker) Excerpt(s string) string { return m.mask(s, true) }

// span is the start and the end of a secret.
type span [2]int

func (m *Masker) mask(s string, cut bool) string {
	// Logs are shown without their colours, which would join a secret that one splits.
	if plain := escape.WithoutColor(s); len(plain) < len(s) && len(m.find(plain, cut)) > 0 {
		s = plain
	}
	spans := m.find(s, cut)
	if len(spans) == 0 {
		return s
	}
	slices.SortFunc(spans, func(a, b span) int { return a[0] - b[0] })
	var out strings.Builder
	done := 0
	for i, at := range spans {
		if i == 0 || at[0] > done {
			out.WriteString(s[done:at[0]] + Mark)
		}
		done = max(done, at[1])
	}
	return out.String() + s[done:]
}

func (m *Masker) find(s string, cut bool) []span {
	own := InText(s)
	if !cut {
		own = append(own, passphrase(s)...)
	}
	ownSet := newSet(own)
	guesses := slices.Concat(m.guessed.find(s, cut), ownSet.find(s, false), inURLs(s))
	for i := 0; i < len(m.evidence) && len(guesses) > 0; i++ {
		if at := strings.Index(s, m.evidence[i]); at >= 0 {
			guesses = without(guesses, span{at, at + len(m.evidence[i])})
		}
	}
	return append(guesses, m.given.find(s, cut)...)
}

// without returns the parts of spans that lie outside hole.
func without(spans []span, hole span) (parts []span) {
	for _, at := range spans {
		parts = append(parts, span{at[0], min(at[1], hole[0])}, span{max(at[0], hole[1]), at[1]})
	}
	return slices.DeleteFunc(parts, func(part span) bool { return part[0] >= part[1] })
}
