package check

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/report"
)

// buildLog is a log on its way to a file, with its secrets masked. A write never
// fails, so that a full disk is told as such and not as a build with a broken pipe.
type buildLog struct {
	masked io.WriteCloser
	file   *os.File
	err    error
}

// openLog starts the whole log of a build that may be kept, and else discards it.
func (j *job) openLog(b *Build) (*buildLog, error) {
	if j.Keep == "" || b.record == 0 {
		return &buildLog{}, nil
	}
	file, err := os.CreateTemp(j.space.Dir(), "log")
	if err != nil {
		return nil, err
	}
	b.logFile = file.Name()
	return &buildLog{masked: report.NewMasker(slices.Concat(j.Env, j.Command, []string{j.Prepare})).Writer(file), file: file}, nil
}

func (l *buildLog) Write(p []byte) (int, error) {
	if l.file != nil && l.err == nil {
		_, l.err = l.masked.Write(p)
	}
	return len(p), nil
}

func (l *buildLog) Close() error {
	if l.file == nil {
		return nil
	}
	return errors.Join(l.err, l.masked.Close(), l.file.Close())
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
