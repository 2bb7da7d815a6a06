package blame

import (
	"regexp"
	"slices"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// patterns compiles the clues' patterns as they are needed, and remembers what
// they matched.
type patterns struct {
	compiled map[string]*regexp.Regexp
	matched  map[scriptAndPattern][]*line
}

type scriptAndPattern struct {
	script  *script
	pattern string
}

func newPatterns() *patterns {
	return &patterns{map[string]*regexp.Regexp{}, map[scriptAndPattern][]*line{}}
}

func (p *patterns) get(pattern string) *regexp.Regexp {
	if p.compiled[pattern] == nil {
		p.compiled[pattern] = regexp.MustCompile(pattern)
	}
	return p.compiled[pattern]
}

// literal returns a pattern for a name. One that is not UTF-8 would not compile,
// and regexp reads each such byte of a text as U+FFFD.
func literal(name string) string { return regexp.QuoteMeta(string([]rune(name))) }

// matches is false for an empty pattern.
func (p *patterns) matches(pattern, text string) bool {
	return pattern != "" && p.get(pattern).MatchString(text)
}

// lines returns the lines of code that match.
func (p *patterns) lines(s *script, pattern string) []*line {
	key := scriptAndPattern{s, pattern}
	found, ok := p.matched[key]
	if !ok {
		for _, l := range s.lines {
			if !l.comment && p.matches(pattern, l.text) {
				found = append(found, l)
			}
		}
		p.matched[key] = found
	}
	return found
}

// calls returns the lines on which a script makes a call, and does not undo it.
func (p *patterns) calls(s *script, language clues.Language, call *clues.Call) []*line {
	if len(call.In) > 0 && !slices.Contains(call.In, language) {
		return nil
	}
	const imports = `^\s*(?:import\s|from\s+\S+\s+import\b|#\s*include\b|use\s+[A-Z][\w:]*[\s;]|use\s+\w+::)`
	return slices.DeleteFunc(slices.Clone(p.lines(s, call.Pattern)), func(l *line) bool {
		return p.matches(call.Unless, l.statement.text) || p.matches(imports, l.text)
	})
}
