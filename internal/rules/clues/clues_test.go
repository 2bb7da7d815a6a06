package clues

import (
	"regexp"
	"slices"
	"testing"

	"github.com/sandrepro/sandrepro/variations"
)

func TestEveryCauseHasCluesWhosePatternsCompile(t *testing.T) {
	for _, name := range append(variations.Names(), Random) {
		clues := For(name)
		if clues.Summary == "" || clues.Hint == "" || len(clues.Calls) == 0 {
			t.Errorf("%s lacks a summary, a hint or calls", name)
		}
		var patterns []string
		for _, c := range clues.Commands {
			patterns = append(patterns, c.Args, c.Option, c.Unless, c.Shape)
		}
		for _, c := range clues.Calls {
			patterns = append(patterns, c.Pattern, c.Unless, c.Shape)
		}
		for _, pattern := range patterns {
			if compiled, err := regexp.Compile(pattern); err != nil || pattern != "" && compiled.MatchString("nothing of note") {
				t.Errorf("%s: %s is malformed or matches anything: %v", name, pattern, err)
			}
		}
	}
}

func TestCallsMatchReadersAndNotTheirLookAlikes(t *testing.T) {
	for _, c := range []struct {
		name     string
		language Language
		reads    string
		harmless string
	}{
		{variations.Time, Python, `time.strftime("%Y")`, `time.strftime("%Y", fixed)`},
		{variations.Time, Perl, `my $now = localtime;`, `my $now = localtime($time);`},
		{variations.Time, JavaScript, `new Date()`, `new Date(epoch)`},
		{variations.FileOrdering, Python, `for n in os.listdir(d):`, `for n in sorted(os.listdir(d)):`},
		{variations.FileOrdering, Go, `f.ReadDir(-1)`, `os.ReadDir(name)`},
		{variations.Kernel, Python, `os.uname().release`, `os.uname().machine`},
		{variations.Environment, Python, `dict(os.environ)`, `os.environ["CC"]`},
		{variations.Home, Perl, `print $ENV{HOME};`, `$ENV{HOME} = "/tmp";`},
		{variations.BuildPath, Make, `DIR = $(CURDIR)`, `CFLAGS += -ffile-prefix-map=$(CURDIR)=.`},
		{Random, Perl, `for (keys %h) {`, `for (sort keys %h) {`},
		{variations.Timezone, Python, `datetime.fromtimestamp(n)`, `datetime.fromtimestamp(n, timezone.utc)`},
	} {
		matches := func(line string) bool {
			return slices.ContainsFunc(For(c.name).Calls, func(call Call) bool {
				return (call.In == nil || slices.Contains(call.In, c.language)) && regexp.MustCompile(call.Pattern).MatchString(line) &&
					(call.Unless == "" || !regexp.MustCompile(call.Unless).MatchString(line))
			})
		}
		if !matches(c.reads) || matches(c.harmless) {
			t.Errorf("%s: %s matches: %t, and %s: %t", c.name, c.reads, matches(c.reads), c.harmless, matches(c.harmless))
		}
	}
}
