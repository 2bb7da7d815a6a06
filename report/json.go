package report

import (
	"bytes"
	_ "embed" // for the schema
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sandrepro/sandrepro/internal/escape"
)

//go:embed schema.json
var schema string

// Schema returns the JSON Schema of what [JSON] writes.
func Schema() string { return schema }

// JSON writes the report in the form that [Read] reads. JSON cannot hold bytes
// that are not UTF-8, so those are spelled as \xff; so are the control and
// formatting characters that the encoder would let through to a terminal.
func JSON(w io.Writer, r *Report) error {
	r = rewrite(r, func(s string, _ textKind) string { return escape.Runes(s, escape.PassesJSON) })
	r.Schema = SchemaVersion
	return encodeJSON(w, r)
}

func encodeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(escape.JSON(w))
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// MaxSize is the size in bytes of the largest JSON report that [Read] accepts.
const MaxSize = 256 << 20

// Read reads a report that [JSON] wrote, in this release or an earlier one.
// Fields that a later release added under the same schema are passed over.
func Read(from io.Reader) (*Report, error) {
	data, err := io.ReadAll(io.LimitReader(from, MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxSize {
		return nil, fmt.Errorf("it is over the limit of %d MiB for a report: check fewer files with --artifact", MaxSize>>20)
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return nil, errors.New("it is in UTF-16: save it as UTF-8")
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))

	const next = `give a file that "sandrepro check --report FILE.json" wrote`
	var r Report
	// A field of another type does not stop the decoder, so Schema is known even then.
	err = json.Unmarshal(data, &r)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("it is not JSON, or is cut short (line %d: %w): %s", line, err, next)
	}
	switch {
	case r.Schema > SchemaVersion:
		return nil, fmt.Errorf("it has schema %d, and this sandrepro reads up to %d: upgrade sandrepro", r.Schema, SchemaVersion)
	case r.Schema < 1:
		return nil, errors.New(`it has no "schema" number, so it is not a report: ` + next)
	case err != nil:
		return nil, fmt.Errorf("it does not follow the schema (%w): %s", err, next)
	case !slices.Contains([]Verdict{Reproducible, Unreproducible, CouldNotTell}, r.Verdict):
		return nil, fmt.Errorf("its verdict %q is not reproducible, unreproducible or error: %s", r.Verdict, next)
	}
	return &r, nil
}
