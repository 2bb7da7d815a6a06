package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// Leak is what is known of a finding. Only Cause is needed.
type Leak struct {
	// Cause is a variation's name, or [clues.Random].
	Cause string
	// Rule is the id that [Explain] gave, for a caller that knows less of the leak now than then.
	Rule   string
	Fields []string
	// Format is that of the innermost container around the difference, by its name in package diffing.
	Format   string
	Artifact string
	// Inside names the members and sections that hold the difference, outermost first.
	Inside []string
	// Places show the text around the leak, where that is known.
	Places []report.Place
	// Process is where the difference was born. Ancestors starts with its parent.
	Process   Process
	Ancestors []Process
	// Source is the line that a maintainer edits, below the folder Tree. Generated is
	// the line that ran, where that was made from Source.
	Source, Generated *report.Source
	Tree              string
	// Root is the folder that the build saw as /, unless that was the host's.
	Root string
}

// Process is a program as it was started.
type Process struct {
	Program string
	Args    []string
	Env     variations.Env
	Dir     string
}

// Advice is what a finding says of a leak. For one that no rule knows, Rule is empty
// and the rest is general.
type Advice struct {
	Rule, Summary, Hint string
	// Tool is set if the leak is born in an installed program.
	Tool *report.Tool
	// Edits are the first remedy's. Nothing has tried them.
	Edits []report.Edit
}

// Explain recognises a leak.
func Explain(leak Leak) Advice {
	general := causeOf(leak.Cause)
	advice := Advice{Summary: general.summary}
	telling := slices.DeleteFunc(slices.Clone(leak.Fields), func(field string) bool {
		return slices.Contains(list(clues.FieldClock, clues.FieldOrder, "path", "HOME", "PATH"), field)
	})
	if len(telling) > 0 && advice.Summary != "" {
		advice.Summary += " (" + strings.Join(telling, ", ") + ")"
	}
	project := NewProject(leak.Tree)
	best := match{Leak: &leak, rule: &rule{}, sign: &sign{}, tool: leak.Process}
	if found := leak.recognise(project.statement(leak.Source)); len(found) > 0 {
		best = found[0]
	}
	best.project = project
	if advice.Rule = best.rule.id; best.sign.advise != nil {
		advice.Hint = best.sign.advise(&best)
	}
	advice.Hint = best.expand(cmp.Or(advice.Hint, best.sign.hint, best.rule.hint, general.hint))
	if best.rule.born || advice.Rule == "" && clues.InterpreterOf(leak.Process.name()) == "" {
		advice.Tool = best.installed()
	}
	if remedies := project.Remedies(leak); len(remedies) > 0 && remedies[0].Apply(project.Tree) {
		for _, f := range project.Tree.Changed() {
			advice.Edits = append(advice.Edits, f.Edits()...)
		}
	}
	return advice
}

// match is a sign that fits a leak.
type match struct {
	*Leak
	rule *rule
	sign *sign
	// tool is the process that the sign names, or else the one in which the leak was born.
	tool    Process
	line    statement
	rank    int
	project *Project
}

// The ranks of a match.
const (
	doubtful = iota
	onTheLine
	ran
	written
	certain
	known
)

// recognise returns the signs that fit, best first.
func (l *Leak) recognise(line statement) []match {
	var found []match
	for i := range table() {
		r := &table()[i]
		if !slices.Contains(r.causes, l.Cause) {
			continue
		}
		for j := range r.signs {
			m := match{Leak: l, rule: r, sign: &r.signs[j], tool: l.Process, line: line}
			if m.fits() {
				found = append(found, m)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b match) int { return b.rank - a.rank })
	return found
}

// fits also sets the rank and the tool.
func (m *match) fits() bool {
	s := m.sign
	if s.pattern != "" && !m.findText() || s.pattern == "" && !m.findProgram() {
		return false
	}
	named := func(name string) bool { return matches(s.files, name) }
	if s.files != "" && !named(m.Artifact) && !slices.ContainsFunc(m.Inside, named) || s.when != nil && !s.when(m) {
		return false
	}
	fields := m.Fields
	if m.inDebugInfo() {
		fields = list(clues.FieldDebugInfo)
	}
	switch {
	case len(s.Formats) > 0 && m.Format != "" && !slices.Contains(s.Formats, m.Format):
		return false
	case m.rule.id == m.Rule:
		m.rank += known
	case s.Weak, len(s.Fields) > 0 && len(fields) > 0 && !slices.ContainsFunc(fields, func(f string) bool { return slices.Contains(s.Fields, f) }):
		m.rank = doubtful
	case m.rank >= ran && (len(s.Formats) > 0 && m.Format != "" || s.files != "" || s.when != nil):
		m.rank = certain
	}
	return true
}

func (m *match) findText() bool {
	s, language := m.sign, cmp.Or(m.line.language, other)
	// A program's text may stand on the line that runs its interpreter.
	spoken := len(s.in) == 0 || slices.Contains(s.in, language) ||
		(language == sh || language == mk) && slices.Contains(s.in, clues.InterpreterOf(m.Process.name()))
	m.rank = written
	return spoken && matches(s.pattern, m.line.text) && !matches(s.Unless, m.line.text)
}

func (m *match) findProgram() bool {
	s := m.sign
	accepts := func(args string) bool { return s.args == "" || matches(s.args, args) }
	for _, p := range append(list(m.Process), m.Ancestors...) {
		if len(p.Args) > 0 && slices.ContainsFunc(p.names(), func(name string) bool { return slices.Contains(s.programs, name) }) {
			if accepts(spaced(p.Args[1:])) && !matches(s.Unless, strings.Join(p.Args, " ")) {
				m.tool, m.rank = p, ran
				return true
			}
		}
		if !s.drives && !toolchain.Is(p.name(), toolchain.Stage) {
			break
		}
	}
	for _, command := range m.line.commands {
		if slices.Contains(s.programs, command.Program()) && accepts(command.Args()) && !matches(s.Unless, m.line.file.In(command.Pipeline)) {
			m.tool, m.rank = Process{Args: append(list(command.Program()), strings.Fields(command.Args())...), Env: m.Process.Env}, onTheLine
			return true
		}
	}
	return false
}

func (l *Leak) inDebugInfo() bool {
	return slices.Contains(l.Fields, clues.FieldDebugInfo) || slices.ContainsFunc(l.Inside, func(name string) bool { return matches(`^\.z?debug_`, name) })
}

func (p Process) name() string {
	if p.Program == "" && len(p.Args) > 0 {
		return toolchain.Name(p.Args[0])
	}
	return toolchain.Name(p.Program)
}

// names returns what a process may be known by: its program, and the module or script that it interprets.
func (p Process) names() []string {
	names := list(p.name(), toolchain.Name(p.Args[0]))
	if clues.InterpreterOf(names[0]) != "" && clues.InterpreterOf(names[0]) != mk {
		if i := slices.IndexFunc(p.Args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }); i >= 0 {
			names = append(names, path.Base(p.Args[i+1]))
		}
	}
	return names
}
