package report

import (
	"slices"
	"strings"
)

// masked stands in the place of a secret.
const masked = "***"

// pieceSize is the length from which any part of a secret is masked, wherever it
// stands: tools wrap, split and shorten what they print.
const pieceSize = 12

// Mask returns a copy of r without the secrets of environ, which is in the form
// of [os.Environ], and without those on the command lines in r itself, be they a
// process's, a line of source or a line of a log.
func Mask(r *Report, environ []string) *Report {
	secrets := slices.Concat(secretsIn(environ), secretsIn(r.Command))
	if r.Error != nil {
		for _, line := range r.Error.Log {
			secrets = append(secrets, secretsInText(withoutColor(line))...)
		}
	}
	for _, finding := range r.Findings {
		secrets = append(secrets, finding.secrets()...)
	}
	return rewrite(r, maskerOf(secrets).mask)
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
// headers and command lines in the text itself give away.
type Masker struct {
	// forms holds each spelling of each secret, and pieces their parts of pieceSize.
	forms  []string
	pieces map[string]bool
}

// NewMasker returns a Masker for the secrets in words, which are an environment,
// a command line or both.
func NewMasker(words []string) *Masker { return maskerOf(secretsIn(words)) }

func maskerOf(secrets []string) *Masker {
	m := &Masker{pieces: map[string]bool{}}
	slices.Sort(secrets)
	for _, secret := range slices.Compact(secrets) {
		if len(secret) >= minSecret {
			m.forms = append(m.forms, spellings(secret)...)
		}
	}
	slices.Sort(m.forms)
	m.forms = slices.Compact(m.forms)
	for _, form := range m.forms {
		for i := 0; i+pieceSize <= len(form); i++ {
			m.pieces[form[i:i+pieceSize]] = true
		}
	}
	return m
}

// Text returns s with *** for each secret.
func (m *Masker) Text(s string) string { return m.mask(s, outsideText) }

func (m *Masker) mask(s string, kind textKind) string {
	if kind == ownText {
		return s
	}
	// Logs are shown without their colours, which would join a secret that one splits.
	if strings.Contains(s, "\x1b[") {
		if plain := withoutColor(s); len(m.findAll(plain)) > 0 {
			s = plain
		}
	}
	spans := m.findAll(s)
	if kind == excerptText {
		spans = append(spans, m.findCut(s)...)
	}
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
func (m *Masker) findAll(s string) [][2]int {
	spans := slices.Concat(m.find(s), urlSecrets(s))
	if own := secretsInText(s); len(own) > 0 {
		spans = append(spans, maskerOf(own).find(s)...)
	}
	return spans
}

// find returns the start and end of each short secret and each piece in s.
func (m *Masker) find(s string) [][2]int {
	var spans [][2]int
	for _, form := range m.forms {
		for from := 0; len(form) < pieceSize; from++ {
			next := strings.Index(s[from:], form)
			if next < 0 {
				break
			}
			from += next
			spans = append(spans, [2]int{from, from + len(form)})
		}
	}
	for i := 0; len(m.pieces) > 0 && i+pieceSize <= len(s); i++ {
		if m.pieces[s[i:i+pieceSize]] {
			spans = append(spans, [2]int{i, i + pieceSize})
		}
	}
	return spans
}

// findCut finds what is left of a secret that an end of the excerpt s cuts through.
func (m *Masker) findCut(s string) [][2]int {
	const ellipsis = ".… "
	start := len(s) - len(strings.TrimLeft(s, ellipsis))
	text := strings.TrimRight(s[start:], ellipsis)
	end := start + len(text)
	var spans [][2]int
	for _, form := range m.forms {
		if len(text) >= minSecret && strings.Contains(form, text) {
			return [][2]int{{start, end}}
		}
		for n := minSecret; n < pieceSize && n <= len(form); n++ {
			if strings.HasPrefix(text, form[len(form)-n:]) {
				spans = append(spans, [2]int{start, start + n})
			}
			if strings.HasSuffix(text, form[:n]) {
				spans = append(spans, [2]int{end - n, end})
			}
		}
	}
	return spans
}
