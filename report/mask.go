package report

import (
	"slices"

	"github.com/sandrepro/sandrepro/internal/escape"
	"github.com/sandrepro/sandrepro/internal/redact"
)

// Masker hides secrets. Its Text method masks a string, and its Writer method a log.
type Masker = redact.Masker

// NewMasker returns a Masker for the secrets in words, which are an environment,
// a command line or both, and for those that a text itself gives away.
func NewMasker(words []string) *Masker { return redact.New(words) }

// SecretsAround returns the secrets that reach into an excerpt of data, by what
// stands before them there. The difference that it shows is at data[start].
func SecretsAround(data []byte, start int, excerpt string) []string {
	return redact.Around(data, start, excerpt)
}

// Mask returns a copy of r without the secrets of environ, which is in the form
// of [os.Environ], and without those that r itself gives away: in a process's
// arguments, a line of source, a line of a log or the text around a difference.
func Mask(r *Report, environ []string) *Report {
	var secrets, inArtifacts, madeUp []string
	place := func(p Place) {
		if inArtifacts = append(inArtifacts, p.Secrets...); p.MadeUp {
			madeUp = append(madeUp, p.FirstValue, p.SecondValue)
		}
	}
	if r.Error != nil {
		for _, line := range r.Error.Log {
			secrets = append(secrets, redact.InText(escape.WithoutColor(line))...)
		}
	}
	for _, finding := range r.Findings {
		secrets = append(secrets, finding.secrets()...)
		for _, p := range finding.Places {
			place(p)
		}
	}
	if r.Verification != nil {
		for _, difference := range r.Verification.Differences {
			place(difference.Place)
		}
	}
	m := redact.New(environ, r.Command)
	m.Guess(secrets, inArtifacts, madeUp)
	out := rewrite(r, func(s string, kind textKind) string {
		switch kind {
		case ownText:
			return s
		case excerptText:
			return m.Excerpt(s)
		default:
			return m.Text(s)
		}
	})
	for i, finding := range r.Findings {
		// An edit that was masked, or that JSON cannot hold, would spoil the file.
		if !slices.Equal(out.Findings[i].Edits, finding.Edits) || slices.ContainsFunc(finding.Edits, Edit.needsSpelling) {
			out.Findings[i].Edits = nil
		}
	}
	return out
}

func (e Edit) needsSpelling() bool { return escape.Runes(e.Text, escape.PassesJSON) != e.Text }

func (f Finding) secrets() []string {
	secrets := redact.InWords(f.Process)
	for _, ancestor := range f.Ancestors {
		secrets = append(secrets, redact.InWords(ancestor)...)
	}
	for _, step := range f.Path {
		secrets = append(secrets, redact.InWords(step.Process)...)
	}
	for _, source := range []*Source{f.Source, f.Generated} {
		if source != nil {
			secrets = append(secrets, redact.InText(source.Text)...)
		}
	}
	return secrets
}
