// Package job examines one subject of a batch, in a process of its own and within limits.
// It knows nothing of the queue or the database, and that process is told nothing of them.
package job

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sandrepro/sandrepro/internal/config"
	"github.com/sandrepro/sandrepro/internal/debian"
	"github.com/sandrepro/sandrepro/internal/tree"
)

// Subject is a thing to examine: deb:NAME[=VERSION], a git URL[#REVISION], or the
// absolute path of a .dsc, a .buildinfo or a folder.
type Subject string

// maxSubject is well below what PostgreSQL takes as a key.
const maxSubject = 1000

// ParseSubject checks a subject as it was typed.
func ParseSubject(text string) (Subject, error) {
	if len(text) > maxSubject || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return "", fmt.Errorf("%.100q is not one line of UTF-8 text with up to %d bytes", text, maxSubject)
	}
	if debian.IsName(text) {
		return Subject(text), debian.CheckName(text)
	}
	if isGit(text) {
		if address, err := url.Parse(text); err == nil && address.User != nil && strings.HasPrefix(address.Scheme, "http") {
			return "", fmt.Errorf("the URL for %s holds a user or a token, which the site would show: give that to a credential helper of git's", address.Host)
		}
		return Subject(text), nil
	}
	path, err := filepath.Abs(text)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read %q (%w): correct the path, or write deb:NAME for a Debian source", text, errors.Unwrap(err))
	case info.IsDir() && !tree.Exists(filepath.Join(path, config.FileName)) && !debian.IsSource(path):
		return "", fmt.Errorf("%q has no %s to say how it is built: add one that sets command", text, config.FileName)
	case !info.IsDir() && !slices.Contains([]string{".dsc", ".buildinfo"}, filepath.Ext(path)):
		return "", fmt.Errorf("%q is neither a .dsc, a .buildinfo nor a folder: if it lists subjects, give it with --list", text)
	}
	return Subject(path), nil
}

func isGit(text string) bool {
	if scheme, _, ok := strings.Cut(text, "://"); ok {
		return slices.Contains([]string{"https", "http", "ssh", "git", "file"}, scheme)
	}
	// This is git's short form, USER@HOST:PATH.
	server, _, ok := strings.Cut(text, ":")
	return ok && strings.Index(server, "@") > 0 && !strings.Contains(server, "/") && text[0] != '-'
}

// IsLocal tells whether the subject is a path on the machine that added it.
func (s Subject) IsLocal() bool { return filepath.IsAbs(string(s)) }

// ReadList reads a subject from each line. A # that begins a line or follows a space starts a comment.
func ReadList(name string, from io.Reader) ([]Subject, error) {
	const maxSize, maxFaults = 64 << 20, 10
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(from, textunicode.BOMOverride(transform.Nop)), maxSize+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	} else if len(text) > maxSize {
		return nil, fmt.Errorf("%s is over the limit of %d MiB for a list: is it the right file?", name, maxSize>>20)
	}
	var subjects []Subject
	var faults []error
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(string(text)), "\n") {
		line, _, _ = strings.Cut(" "+strings.ReplaceAll(line, "\t#", " #"), " #")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		subject, err := ParseSubject(line)
		if subjects = append(subjects, subject); err != nil {
			if faults = append(faults, fmt.Errorf("%s:%d: %w", name, i+1, err)); len(faults) == maxFaults {
				break
			}
		}
	}
	return subjects, errors.Join(faults...)
}
