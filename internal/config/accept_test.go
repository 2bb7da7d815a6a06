package config

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/sandrepro/sandrepro/report"
)

func addTo(t *testing.T, saved string, entry report.Accept) ([]byte, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), FileName)
	if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	failure := AddAccepts(path, func([]report.Accept) []report.Accept { return []report.Accept{entry} })
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return got, failure
}

func TestAddingKeepsTheFileAsItWasSaved(t *testing.T) {
	entry := report.Accept{Variation: "umask", Source: "a b.sh", Member: `\[x`, Field: "mode", Reason: "it's \"é\"\n[[accept]]"}
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	want := cleanConfig()
	want.Accept = append(want.Accept, entry)
	for name, saved := range map[string]string{"plain": clean, "a last comment": clean + "# end", "CRLF": crlf, "a mark": "\ufeff" + clean, "UTF-16": wide} {
		text, err := addTo(t, saved, entry)
		if err != nil || !bytes.HasPrefix(text, []byte(saved)) {
			t.Fatalf("%s: %v\n%s", name, err, text)
		}
		if got, err := load(string(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v, %+v", name, err, got)
		}
		if name == "CRLF" && bytes.Count(text, []byte("\n")) != bytes.Count(text, []byte("\r\n")) {
			t.Errorf("the line ends are mixed: %q", text)
		}
	}
}

func TestAddingNeverSpoilsTheFile(t *testing.T) {
	for _, saved := range []string{"accept = []\n", "comand = 'make'\n"} {
		if text, err := addTo(t, saved, report.Accept{Variation: "time", Reason: "r"}); err == nil || string(text) != saved {
			t.Errorf("%q became %q: %v", saved, text, err)
		}
	}
}
