package rules

import (
	"regexp"
	"slices"
	"testing"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/variations"
)

func TestEveryCauseHasASummaryAHintAndClues(t *testing.T) {
	for _, name := range append(variations.Names(), clues.Random, "a_new_one") {
		if advice := Explain(Leak{Cause: name}); advice.Summary == "" || advice.Hint == "" || advice.Rule != "" {
			t.Errorf("%s: %+v", name, advice)
		}
	}
	for _, r := range table() {
		for _, name := range r.causes {
			if len(Clues(name).Calls) == 0 {
				t.Errorf("no source text is known to read %s", name)
			}
		}
	}
}

func TestRulesAreWellFormed(t *testing.T) {
	var ids []string
	for _, r := range table() {
		if !matches(`^[a-z][a-z0-9]*(?:-[a-z0-9]+)*$`, r.id) || slices.Contains(ids, r.id) {
			t.Errorf("the id %q is malformed or taken", r.id)
		}
		ids = append(ids, r.id)
		for _, s := range r.signs {
			for _, pattern := range list(s.args, s.option, s.Unless, s.Shape, s.pattern, s.files) {
				if compiled, err := regexp.Compile(pattern); err != nil || pattern != "" && compiled.MatchString("nothing of note") {
					t.Errorf("%s: %s is malformed or matches anything: %v", r.id, pattern, err)
				}
			}
		}
	}
}

func TestCallsMatchReadersAndNotTheirLookAlikes(t *testing.T) {
	for _, c := range []struct {
		name     string
		language clues.Language
		reads    string
		harmless string
	}{
		{byTime, python, `time.strftime("%Y")`, `time.strftime("%Y", fixed)`},
		{byTime, perl, `my $now = localtime;`, `my $now = localtime($time);`},
		{byTime, js, `new Date()`, `new Date(epoch)`},
		{byOrder, python, `for n in os.listdir(d):`, `for n in sorted(os.listdir(d)):`},
		{byOrder, golang, `f.ReadDir(-1)`, `os.ReadDir(name)`},
		{byKernel, python, `os.uname().release`, `os.uname().machine`},
		{byEnvironment, python, `dict(os.environ)`, `os.environ["CC"]`},
		{byHome, perl, `print $ENV{HOME};`, `$ENV{HOME} = "/tmp";`},
		{byPath, mk, `DIR = $(CURDIR)`, `CFLAGS += -ffile-prefix-map=$(CURDIR)=.`},
		{byChance, perl, `for (keys %h) {`, `for (sort keys %h) {`},
		{byZone, python, `datetime.fromtimestamp(n)`, `datetime.fromtimestamp(n, timezone.utc)`},
	} {
		found := func(line string) bool {
			return slices.ContainsFunc(Clues(c.name).Calls, func(call clues.Call) bool {
				return (call.In == nil || slices.Contains(call.In, c.language)) && matches(call.Pattern, line) && !matches(call.Unless, line)
			})
		}
		if !found(c.reads) || found(c.harmless) {
			t.Errorf("%s: %s matches: %t, and %s: %t", c.name, c.reads, found(c.reads), c.harmless, found(c.harmless))
		}
	}
}
