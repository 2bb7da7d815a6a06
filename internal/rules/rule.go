// Package rules holds the known leaks. Each is written once, as a rule that says how the leak
// is recognised, what to tell the user, and how to edit the source. [Clues] gives the first
// to the search for a line, [Explain] the second to a finding, and [Project.Remedies] the third.
package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// rule is one known leak.
type rule struct {
	// id is in reports, and never changes.
	id     string
	causes []string
	// hint serves the signs that have none. See [match.expand] for what it may hold.
	hint string
	// born is set where a tool writes the value unasked, so that its makers could mend it for all.
	born bool
	// workaround is set where the edit makes up for a default that the tool should not have.
	workaround bool
	// neutral is set where the edits may stand in a program that users run too: a sorted
	// listing is as good there, and a fixed host name is not.
	neutral bool
	// standIn is set where the edits put another value in the place of the one that was read, for all its uses.
	standIn bool
	// caveat is what the reader of a patch has to judge, and obstacle why there is no edit.
	caveat, obstacle string
	signs            []sign
}

// sign is one way in which a leak shows: a program that runs, or text in a source.
type sign struct {
	clues.Reader
	programs     []string
	args, option string
	in           []clues.Language
	pattern      string
	compiled     bool
	// drives is set for a program that may leave the work to others below it.
	drives bool
	// files must match the name of the artifact or of a member.
	files string
	// when is a further condition.
	when   func(*match) bool
	hint   string
	advise func(*match) string
	// edits are in order of preference.
	edits []editor
}

// table is in order of precedence: a tool that drives others comes before them.
var table = sync.OnceValue(func() []rule {
	return slices.Concat(
		packagingRules(), javaRules(), documentRules(), compilerRules(), tarRules(), archiveRules(),
		clockRules(), zoneRules(), machineRules(), hardwareRules(), userRules(), pathRules(),
		orderRules(), localeRules(), environmentRules(), chanceRules(), raceRules(),
	)
})

// run is the sign of a program that runs. Names are as package toolchain gives them.
func run(programs ...string) sign { return sign{programs: programs} }

// text is the sign of a pattern in any of some languages, or with none, in all.
func text(pattern string, in ...clues.Language) sign { return sign{pattern: pattern, in: in} }

func (s sign) with(args string) sign            { s.args = args; return s }
func (s sign) setBy(option string) sign         { s.option = option; return s }
func (s sign) unless(pattern string) sign       { s.Unless = pattern; return s }
func (s sign) leaks(fields ...string) sign      { s.Fields = fields; return s }
func (s sign) shaped(pattern string) sign       { s.Shape = pattern; return s }
func (s sign) into(files string) sign           { s.files = files; return s }
func (s sign) only(when func(*match) bool) sign { s.when = when; return s }
func (s sign) say(hint string) sign             { s.hint = hint; return s }
func (s sign) tell(f func(*match) string) sign  { s.advise = f; return s }
func (s sign) fix(edits ...editor) sign         { s.edits = edits; return s }
func (s sign) weak() sign                       { s.Weak = true; return s }
func (s sign) driving() sign                    { s.drives = true; return s }
func (s sign) whenCompiled() sign               { s.compiled = true; return s }

// packs marks a sign that puts the value into the headers of some formats, and nowhere else.
func (s sign) packs(formats ...string) sign { s.Formats = formats; return s }

// variable is the sign of an environment variable that is read, in any language.
func variable(names string) sign {
	names = `(?:` + names + `)`
	return text(`\$[{(]?` + names + `\b|["'{]` + names + `["'}]|(?i:\benv)[.(]` + names + `\b`).
		unless(names + `["']?[\]}]\s*=[^=~]|(?i:setenv)\(["']` + names + `["']|^\s*(?:export\s+)?` + names + `\s*:?=`)
}

// list keeps the tables short.
func list[T any](items ...T) []T { return items }

// Short names for the tables.
const (
	awk    = clues.Awk
	c      = clues.C
	cmake  = clues.CMake
	golang = clues.Go
	java   = clues.Java
	js     = clues.JavaScript
	lua    = clues.Lua
	mk     = clues.Make
	meson  = clues.Meson
	other  = clues.Other
	perl   = clues.Perl
	php    = clues.PHP
	python = clues.Python
	ruby   = clues.Ruby
	rust   = clues.Rust
	sh     = clues.Shell
	tcl    = clues.Tcl
)

// Clues returns what the rules know of how a build reads a variation, or comes by chance.
func Clues(cause string) clues.Clues {
	var known clues.Clues
	for _, r := range table() {
		if !slices.Contains(r.causes, cause) {
			continue
		}
		for _, s := range r.signs {
			// A clue cannot say the further conditions, without which it holds less often.
			s.Weak = s.Weak || s.when != nil || s.files != ""
			if s.pattern != "" {
				known.Calls = append(known.Calls, clues.Call{In: s.in, Pattern: s.pattern, Compiled: s.compiled, Reader: s.Reader})
			} else if !s.drives || s.when == nil {
				known.Commands = append(known.Commands, clues.Command{Programs: s.programs, Args: s.args, Option: s.option, Reader: s.Reader})
			}
		}
	}
	return known
}

var compiledPatterns sync.Map

// matches tells whether a pattern of the tables matches. An empty one never does.
func matches(pattern, text string) bool {
	compiled, ok := compiledPatterns.Load(pattern)
	if !ok {
		compiled, _ = compiledPatterns.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return pattern != "" && compiled.(*regexp.Regexp).MatchString(text)
}

// spaced joins words with a space before each, as patterns for arguments expect them.
func spaced(words []string) string { return strings.Join(append([]string{""}, words...), " ") }
