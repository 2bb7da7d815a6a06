package blame

import (
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// byInlineCode searches a program that has no file of its own, since it stands in
// the command that runs it or in a here-document after that.
func (s *search) byInlineCode(step *step, language clues.Language, known *clues.Clues) (found []candidate) {
	if n := &s.graph.nodes[step.process]; n.isBuildCommand() {
		// The build's own command stands in no file, so it has no line to name.
		found = s.byCalls(step, newScript("", language, strings.Join(n.Args, "\n")), language, true, known)
		for i := range found {
			found[i].line = nil
		}
	}
	for _, i := range s.invocations(step.process) {
		last := i.line.statement.lines[len(i.line.statement.lines)-1].number
		if end := heredocEnd(i.line.text, i.line.script.language); end != "" {
			if at := slices.IndexFunc(i.line.script.byName[end], func(l *line) bool { return l.number > i.line.number }); at >= 0 {
				last = i.line.script.byName[end][at].number
			}
		}
		found = append(found, slices.DeleteFunc(s.byCalls(step, i.line.script, language, true, known), func(c candidate) bool {
			return c.line.number < i.line.number || c.line.number > last
		})...)
	}
	return found
}

// byCalls returns the lines of a script that read a cause. Unless the script ran,
// only what a compiler expands counts.
func (s *search) byCalls(step *step, script *script, language clues.Language, ran bool, known *clues.Clues) (found []candidate) {
	n := &s.graph.nodes[step.process]
	for _, call := range known.Calls {
		if expanded := call.Compiled && isIn(n.name, "cc1 cc1plus clang clang++ cpp rustc"); !ran && !expanded {
			continue
		}
		score, ok := s.fit(&call.Reader, step)
		if !ok {
			continue
		}
		if language == clues.Other && len(call.In) == 0 {
			score += scoreWeak // The file may be prose that only speaks of the call.
		}
		if known.Facts != 0 && !call.Silent && n.observed&known.Facts == 0 {
			score += scoreUnseen
		}
		for _, l := range s.patterns.calls(script, language, &call) {
			own := score + scoreCall + s.fitScript(step, script) + s.tieOf(l) + s.fitFormat(l.statement.text)
			if s.isUndone(l, call.Unless) {
				own -= scoreShape
			}
			found = append(found, candidate{step, l, own, call.Pattern})
		}
	}
	return found
}

// wasHanded tells whether a file was named to, or redirected into, a tool that may take it as code.
func (s *search) wasHanded(n *node, script *script) bool {
	if n.isPassive() || interpreterOf(n.name) != "" {
		return false
	}
	isScript := func(name string) bool { return path.Base(name) == path.Base(script.path) }
	return slices.ContainsFunc(n.Args, isScript) || n.Stdin >= 0 && isScript(s.graph.files[n.Stdin])
}
