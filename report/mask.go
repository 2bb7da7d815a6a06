package report

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

// masked stands in the place of a secret.
const masked = "***"

// pieceSize is the length from which any part of a secret is masked, wherever it
// stands: tools wrap, split and shorten what they print.
const pieceSize = 12

// Mask returns a copy of r without the secrets of environ, which is in the form
// of [os.Environ], and without those set on the command lines in r itself.
func Mask(r *Report, environ []string) *Report {
	words := slices.Concat(environ, r.Command)
	for _, finding := range r.Findings {
		words = append(words, slices.Concat(finding.Ancestors...)...)
		words = append(words, finding.Process...)
		for _, step := range finding.Path {
			words = append(words, step.Process...)
		}
	}
	return rewrite(r, NewMasker(words).mask)
}

// Masker hides secrets in text: the values of variables that are named like
// secrets, plain or encoded, whole or in part, and the passwords in URLs.
type Masker struct {
	// forms holds each spelling of each secret, and pieces their parts of pieceSize.
	forms  []string
	pieces map[string]bool
}

// NewMasker returns a Masker for the secrets in words, which are an environment,
// a command line or both.
func NewMasker(words []string) *Masker {
	m := &Masker{pieces: map[string]bool{}}
	for _, secret := range secretsIn(words) {
		m.forms = append(m.forms, spellings(secret)...)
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
		if plain := withoutColor(s); len(m.find(plain))+len(urlSecrets(plain)) > 0 {
			s = plain
		}
	}
	spans := slices.Concat(m.find(s), urlSecrets(s))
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

// Writer returns a writer that masks a log on its way to w, which gets one line
// with each call. Close writes a last line that has no end, and leaves w open.
func (m *Masker) Writer(w io.Writer) io.WriteCloser { return &maskWriter{masker: m, to: w} }

// maxLine bounds the memory for a line. A longer one is passed on in parts.
const maxLine = 64 << 10

type maskWriter struct {
	masker *Masker
	to     io.Writer
	// line is held back, since the next write may bring the rest of a secret.
	line []byte
	// cut tells whether line is the rest of one that was too long.
	cut bool
}

func (w *maskWriter) Write(p []byte) (int, error) {
	for done := 0; done < len(p); {
		part := p[done:min(len(p), done+maxLine-len(w.line))]
		end := bytes.IndexByte(part, '\n')
		if end >= 0 {
			part = part[:end+1]
		}
		w.line = append(w.line, part...)
		done += len(part)
		if end >= 0 || len(w.line) == maxLine {
			if err := w.flush(end < 0); err != nil {
				return done, err
			}
		}
	}
	return len(p), nil
}

func (w *maskWriter) Close() error { return w.flush(true) }

func (w *maskWriter) flush(cut bool) error {
	if len(w.line) == 0 {
		return nil
	}
	kind := outsideText
	if cut || w.cut {
		kind = excerptText
	}
	_, err := io.WriteString(w.to, w.masker.mask(string(w.line), kind))
	w.line, w.cut = w.line[:0], cut
	return err
}
