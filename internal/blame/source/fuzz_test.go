package source

import (
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

func TestCommentsAreBlankedAndStringsKept(t *testing.T) {
	for _, c := range []struct {
		language   clues.Language
		text, want string
	}{
		{clues.Shell, "a # b\ncat <<E\n# $USER\nE\necho '#' ${#x}", "a\ncat <<E\n# $USER\nE\necho '#' ${#x}"},
		{clues.Shell, "AC_X([a], (\ndnl `date`\nb # c", "AC_X([a], (\n\nb"},
		{clues.Make, "A = 1 # b\r\n\techo \"#define X\" # c", "A = 1\n\techo \"#define X\""},
		{clues.C, "a /* b\nc */ d // e\n\"//\" f", "a\n     d\n\"//\" f"},
		{clues.Go, "//go:generate date\n// date", "//go:generate date\n"},
		{clues.Python, "def f():\n  \"\"\"a\n  b\"\"\"\n  x = \"\"\"\n # {c}\"\"\" # d", "def f():\n\n\n  x = \"\"\"\n # {c}\"\"\""},
		{clues.Perl, "$#a; # b\n=pod\ntime\n=cut\nc\n__END__\nd", "$#a;\n\n\n\nc\n\n"},
		{clues.Ruby, ".TH #{Time.now} # a", ".TH #{Time.now}"},
	} {
		if got := strings.Join(newFile("", c.language, c.text).code(), "\n"); got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.language, c.text, got, c.want)
		}
	}
}

func TestAStatementHoldsAllOfAnAssignedValue(t *testing.T) {
	for _, c := range []struct {
		language clues.Language
		text     string
		want     int
	}{
		{clues.Go, "a := map[string]string{\n\"b\": c(),\n}\nd()", 3},
		{clues.Python, "a = [\n  b(),\n]\nc()", 3},
		{clues.Go, "if a == b {\nc()\n}", 1},
		{clues.Shell, "a=${b}\nc", 1},
	} {
		if got := len(position{newFile("", c.language, c.text), 1}.statement()); got != c.want {
			t.Errorf("%s %q: %d lines, want %d", c.language, c.text, got, c.want)
		}
	}
}

// FuzzFile holds that whatever is taken from a text names lines of that text.
func FuzzFile(f *testing.F) {
	f.Add("A := $(shell date \\\n +%s)\na: b ; c\n\t@$(A) $$x $\ndefine B\nx\nendef\nC != y")
	f.Add("f() { f; g | h; }\nfor x in `a`; do f <<E\n$(b)\nE\ndone > \"$o\" # c")
	f.Fuzz(func(t *testing.T, text string) {
		makefile, script := newFile("", clues.Make, text), newFile("", clues.Shell, text)
		var places []position
		for _, command := range makefile.makeCommands() {
			places = append(places, command.lines...)
		}
		for _, command := range unroll(script, nil).commands {
			places = append(places, command.through(command.last)...)
		}
		places, _ = reach(places, nil, []*file{makefile, script})
		for _, p := range places {
			if p.line < 1 || p.line > len(p.lines) || len(p.code()) != len(p.lines) || !slices.Contains(p.statement(), p) {
				t.Errorf("line %d of %d", p.line, len(p.lines))
			}
		}
	})
}
