package report

import (
	"slices"
	"strings"
)

// masked stands in the place of a secret.
const masked = "***"

// Mask returns a copy of r without the secrets of environ, which is in the form
// of [os.Environ], and without those that r itself gives away: in a process's
// arguments, a line of source, a line of a log or the text around a difference.
func Mask(r *Report, environ []string) *Report {
	m := &Masker{given: newSecretSet(slices.Concat(secretsIn(environ), secretsIn(r.Command)))}
	var secrets, inArtifacts []string
	var places []Place
	if r.Error != nil {
		for _, line := range r.Error.Log {
			secrets = append(secrets, secretsInText(withoutColor(line))...)
		}
	}
	for _, finding := range r.Findings {
		secrets = append(secrets, finding.secrets()...)
		places = append(places, finding.Places...)
	}
	if r.Verification != nil {
		for _, difference := range r.Verification.Differences {
			places = append(places, difference.Place)
		}
	}
	for _, place := range places {
		inArtifacts = append(inArtifacts, place.Secrets...)
		if place.MadeUp {
			m.madeUp = append(m.madeUp, place.FirstValue, place.SecondValue)
		}
	}
	m.guessed, m.madeUp = newSecretSet(secrets, inArtifacts...), distinct(m.madeUp)
	return rewrite(r, m.mask)
}

func (f Finding) secrets() []string {
	secrets := secretsIn(f.Process)
	for _, ancestor := range f.Ancestors {
		secrets = append(secrets, secretsIn(ancestor)...)
	}
	for _, step := range f.Path {
		secrets = append(secrets, secretsIn(step.Process)...)
	}
	for _, source := range []*Source{f.Source, f.Generated} {
		if source != nil {
			secrets = append(secrets, secretsInText(source.Text)...)
		}
	}
	return secrets
}

// Masker hides secrets in text: the values of variables that are named like
// secrets, plain or encoded, whole or in part, and the passwords that URLs,
// headers, labels and command lines in the text itself give away.
type Masker struct {
	// given holds the caller's secrets, and guessed those that a build's text gave away.
	given, guessed secretSet
	// madeUp holds the evidence of leaks, which no guess may hide.
	madeUp []string
}

// NewMasker returns a Masker for the secrets in words, which are an environment,
// a command line or both.
func NewMasker(words []string) *Masker { return &Masker{given: newSecretSet(secretsIn(words))} }

// Text returns s with *** for each secret.
func (m *Masker) Text(s string) string { return m.mask(s, outsideText) }

func (m *Masker) mask(s string, kind textKind) string {
	if kind == ownText {
		return s
	}
	// Logs are shown without their colours, which would join a secret that one splits.
	if strings.Contains(s, "\x1b[") {
		if plain := withoutColor(s); len(m.findAll(plain, kind)) > 0 {
			s = plain
		}
	}
	spans := m.findAll(s, kind)
	if len(spans) == 0 {
		return s
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	var out strings.Builder
	done := 0
	for i, span := range spans {
		if i == 0 || span[0] > done {
			out.WriteString(s[done:span[0]] + masked)
		}
		done = max(done, span[1])
	}
	return out.String() + s[done:]
}

// findAll returns the start and end of the known secrets in s, and of those that
// s itself gives away.
func (m *Masker) findAll(s string, kind textKind) [][2]int {
	own := secretsInText(s)
	if kind != excerptText {
		own = append(own, passphrase(s)...)
	}
	ownSet := newSecretSet(own)
	guesses := slices.Concat(m.guessed.find(s, kind), ownSet.find(s, outsideText), urlSecrets(s))
	for i := 0; i < len(m.madeUp) && len(guesses) > 0; i++ {
		if at := strings.Index(s, m.madeUp[i]); at >= 0 {
			guesses = without(guesses, [2]int{at, at + len(m.madeUp[i])})
		}
	}
	return append(guesses, m.given.find(s, kind)...)
}

// without returns the parts of spans that lie outside hole.
func without(spans [][2]int, hole [2]int) [][2]int {
	var parts [][2]int
	for _, span := range spans {
		for _, part := range [][2]int{{span[0], min(span[1], hole[0])}, {max(span[0], hole[1]), span[1]}} {
			if part[0] < part[1] {
				parts = append(parts, part)
			}
		}
	}
	return parts
}
