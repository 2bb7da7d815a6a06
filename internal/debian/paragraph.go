package debian

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"pault.ag/go/debian/control"
)

// These limits are well above any real .dsc, .changes or .buildinfo file. The
// parser's time grows with the square of a field's lines.
const (
	maxControlSize  = 2 << 20
	maxControlLines = 20000
)

const (
	signedHeader    = "-----BEGIN PGP SIGNED MESSAGE-----"
	signatureFooter = "-----END PGP SIGNATURE-----"
	byteOrderMark   = "\ufeff"
)

// paragraph is one stanza of a deb822(5) file. Its keys are in lower case,
// since field names are case-insensitive.
type paragraph map[string]string

func (p paragraph) get(field string) string {
	return strings.TrimSpace(p[strings.ToLower(field)])
}

// require names the first of the fields that is absent or empty.
func (p paragraph) require(fields ...string) error {
	for _, field := range fields {
		if p.get(field) == "" {
			return truncated("it has no %s field", field)
		}
	}
	return nil
}

func truncated(format string, args ...any) error {
	return fmt.Errorf("the file is truncated or damaged (%s): get a whole copy", fmt.Sprintf(format, args...))
}

func lowerKeys(parsed control.Paragraph) paragraph {
	p := make(paragraph, len(parsed.Values))
	for field, value := range parsed.Values {
		p[strings.ToLower(field)] = value
	}
	return p
}

// parseParagraphs reads a deb822 file, which may be clearsigned. It checks no signature.
func parseParagraphs(text []byte) ([]paragraph, error) {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte(byteOrderMark)))
	if bytes.HasPrefix(text, []byte(signedHeader)) && !bytes.Contains(text, []byte(signatureFooter)) {
		return nil, truncated("its signature has no end")
	}
	if bytes.ContainsRune(text, 0) {
		return nil, errors.New("the file is not UTF-8 text: give it as dpkg wrote it")
	}
	reader, err := control.NewParagraphReader(bytes.NewReader(text), nil)
	if err != nil {
		return nil, truncated("%.200v", err)
	}
	parsed, err := reader.All()
	if err != nil {
		return nil, truncated("%.200s", strings.ReplaceAll(err.Error(), "\n", ""))
	}
	if len(parsed) == 0 {
		return nil, truncated("it is empty")
	}
	paragraphs := make([]paragraph, len(parsed))
	for i, one := range parsed {
		if paragraphs[i] = lowerKeys(one); len(paragraphs[i]) != len(one.Order) {
			return nil, errors.New("a field is given twice: keep the one that dpkg wrote")
		}
	}
	return paragraphs, nil
}

// parseParagraph reads a file that holds a single stanza.
func parseParagraph(text []byte) (paragraph, error) {
	paragraphs, err := parseParagraphs(text)
	if err != nil {
		return nil, err
	}
	if len(paragraphs) > 1 {
		return nil, errors.New("an empty line splits the file's fields: remove it")
	}
	return paragraphs[0], nil
}

// load reads a control file with parse, and names the file in any error.
func load[T any](path string, parse func([]byte) (T, error)) (T, error) {
	var none T
	file, err := os.Open(path)
	if err != nil {
		return none, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxControlSize+1))
	if err != nil {
		return none, err
	}
	if len(text) > maxControlSize || bytes.Count(text, []byte("\n")) > maxControlLines {
		return none, fmt.Errorf("%s has more than %d MB or %d lines, so it is no Debian control file", path, maxControlSize>>20, maxControlLines)
	}
	value, err := parse(text)
	if err != nil {
		return none, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}
