package build

import (
	"io"
	"strings"
)

// forgiving drops the errors of a writer, so that a full disk is told as such and not as
// a build with a broken pipe.
type forgiving struct{ io.Writer }

func (f forgiving) Write(p []byte) (int, error) {
	if f.Writer != nil {
		_, _ = f.Writer.Write(p)
	}
	return len(p), nil
}

// tailSize is enough for the last lines of a log, however long they are.
const tailSize = 64 << 10

// tail keeps the end of what is written to it.
type tail struct {
	data []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	if len(t.data) > 2*tailSize {
		t.data, t.cut = append(t.data[:0], t.data[len(t.data)-tailSize:]...), true
	}
	return len(p), nil
}

// String leaves out a line whose start is lost, as it may be half a secret.
func (t *tail) String() string {
	text := string(t.data)
	if t.cut {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text
}

func lastLines(log string, count int) []string {
	if log = strings.TrimRight(log, "\n"); log == "" {
		return nil
	}
	lines := strings.Split(log, "\n")
	return lines[max(0, len(lines)-count):]
}
