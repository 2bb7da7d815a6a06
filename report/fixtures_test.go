package report

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the expected renderings")

// storedNames lists the reports in testdata/schema1. Every release has to read
// them whole, so they are never edited; a new field gets a new file. The first
// release wrote "released" itself.
func storedNames() []string {
	return []string{"clean", "leaky", "failed", "mismatch", "released", "proven"}
}

func storedBytes(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "schema1", name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func stored(t testing.TB, name string) *Report {
	t.Helper()
	r, err := Read(bytes.NewReader(storedBytes(t, name)))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// filled returns a stored report with text in every field that is a plain string.
func filled(t testing.TB, name, text string) *Report {
	t.Helper()
	original := stored(t, name)
	r := rewrite(original, func(s string, kind textKind) string {
		if kind == ownText {
			return s
		}
		return text
	})
	for i := range r.Findings {
		// A stored report can come from anywhere, so these need escaping too.
		r.Findings[i].Variation, r.Findings[i].Fields = text, []string{text}
		r.Findings[i].Places[0].Second = "other " + text
	}
	for i := range r.Variations {
		r.Variations[i].Name = text
	}
	r.Version = text
	return r
}

func render(t testing.TB, formatName string, r *Report) string {
	t.Helper()
	format, err := FormatNamed(formatName)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := format.Write(&out, r); err != nil {
		t.Fatalf("%s: %v", formatName, err)
	}
	return out.String()
}

func wantAll(t testing.TB, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}
