package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// entry is one key of the file with its value, as it was typed. So an unquoted
// 6.10 stays 6.10.
type entry struct {
	line int
	// key has the names of the tables around it first.
	key   []string
	shape shape
	words []string
}

// shape is the form of an entry's value.
type shape int

const (
	oneWord  shape = iota // a string, number, boolean or date
	wordList              // an array of those
	header                // the start of a table, whose keys follow as entries
)

// lineError is a fault at one line of the file.
type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return fmt.Sprintf("%d: %v", e.line, e.err) }

// decode returns a file's text in UTF-8, with no byte order mark.
func decode(saved []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	return text, err
}

// parseEntries reads a TOML document.
func parseEntries(saved []byte) ([]entry, error) {
	text, err := decode(saved)
	if err != nil {
		return nil, &lineError{1, err}
	}
	// TOML would keep the carriage returns in a command of several lines.
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	var document map[string]any
	if err := toml.Unmarshal(text, &document); err != nil {
		return nil, syntaxError(text, err)
	}
	var reader entryReader
	reader.Reset(text)
	var table []string
	for reader.NextExpression() {
		node := reader.Expression()
		if node.Kind != unstable.KeyValue {
			line, key := reader.key(nil, node)
			reader.begin(line, key)
			table = key
		} else if err := reader.keyValue(table, node); err != nil {
			return nil, err
		}
	}
	return reader.entries, reader.Error()
}

type entryReader struct {
	unstable.Parser
	entries []entry
	// line is the number of line ends before offset.
	line, offset int
}

func (r *entryReader) key(table []string, node *unstable.Node) (line int, key []string) {
	key = slices.Clone(table)
	for parts := node.Key(); parts.Next(); {
		key = append(key, string(parts.Node().Data))
		at := max(r.offset, int(parts.Node().Raw.Offset))
		r.line, r.offset = r.line+bytes.Count(r.Data()[r.offset:at], []byte("\n")), at
	}
	return r.line + 1, key
}

func (r *entryReader) begin(line int, key []string) {
	r.entries = append(r.entries, entry{line: line, key: key, shape: header})
}

func (r *entryReader) keyValue(table []string, node *unstable.Node) error {
	var e entry
	e.line, e.key = r.key(table, node)
	items := []*unstable.Node{node.Value()}
	if node.Value().Kind == unstable.Array {
		e.shape, items = wordList, nil
		for children := node.Value().Children(); children.Next(); {
			items = append(items, children.Node())
		}
	}
	for _, item := range items {
		switch item.Kind {
		case unstable.Array:
			return &lineError{e.line, errors.New("a list cannot hold another list: remove the inner brackets")}
		case unstable.InlineTable:
			r.begin(e.line, e.key)
			for children := item.Children(); children.Next(); {
				if err := r.keyValue(e.key, children.Node()); err != nil {
					return err
				}
			}
		default:
			e.words = append(e.words, string(item.Data))
		}
	}
	if len(e.words) > 0 || len(items) == 0 {
		r.entries = append(r.entries, e)
	}
	return nil
}

// syntaxError says where the parser gave up and, in the usual cases, what to type instead.
func syntaxError(text []byte, err error) error {
	number := 1
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		number, _ = located.Position()
	}
	lines := strings.Split(string(text), "\n")
	number = min(max(number, 1), len(lines))
	line := lines[number-1]
	key, value, assigns := strings.Cut(line, "=")
	value, _, _ = strings.Cut(value, " #")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	switch {
	case !utf8.ValidString(line) || strings.ContainsRune(line, 0):
		cause = "the text is not UTF-8: save the file as UTF-8"
	case strings.Contains(line, "\r"):
		cause = "a line ends in a bare carriage return: save the file with LF or CRLF line ends"
	case strings.Contains(cause, "already"):
		cause += ": remove one of the two"
	case strings.ContainsAny(line, "“”‘’„"):
		cause = `curly quotes do not quote: use " or '`
	case strings.ContainsAny(line, "\u00a0\u200b\ufeff"):
		cause = "the line holds a no-break or invisible space: type it again"
	case !assigns && strings.Contains(line, ":"):
		cause = "write key = value, with no colon"
	case fold(value) == "true" || fold(value) == "false":
		cause += ": true and false are written in lower case, after a key with no spaces"
	case value != "" && !strings.ContainsAny(value, `"'[{`) && len(line) < 200:
		cause = fmt.Sprintf("%s needs quotes: write %s = %q", value, key, value)
	case strings.Contains(line, `\`):
		cause += ": put a value with backslashes in single quotes"
	}
	return &lineError{number, errors.New(cause)}
}
