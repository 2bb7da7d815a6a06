package redact

import (
	"bytes"
	"io"
)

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
	_, err := io.WriteString(w.to, w.masker.mask(string(w.line), cut || w.cut))
	w.line, w.cut = w.line[:0], cut
	return err
}
