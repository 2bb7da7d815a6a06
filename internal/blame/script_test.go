package blame

import (
	"regexp"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

func FuzzAnyTextIsAScript(f *testing.F) {
	f.Add("Parts are by others\n(public domain, see their files)\n")
	f.Add("f() {\n  cat <<-'END' # why\n  a \\\n  END\n}\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		raw := strings.Split(text, "\n")
		for _, language := range []clues.Language{"", clues.Shell, clues.C} {
			for _, l := range newScript("file", language, text).lines {
				if !strings.HasPrefix(raw[l.number-1], l.raw) || !strings.HasPrefix(l.raw, l.text) {
					t.Errorf("line %d is read as %q", l.number, l.text)
				}
			}
		}
	})
}

func TestAnyProgramNameIsFoundInItsLine(t *testing.T) {
	for _, name := range []string{"g++", "a[", "g\xe9n\xe9rer", "générer"} {
		if !regexp.MustCompile(literal(name)).MatchString("./" + name + " > out") {
			t.Errorf("%q is not found", name)
		}
	}
}
