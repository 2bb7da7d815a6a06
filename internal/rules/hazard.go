package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/rules/edit"
	"github.com/sandrepro/sandrepro/report"
)

// hazard says why a value must not be replaced by another, if it is more than a label.
// No check would show the harm: it comes on another machine, or when the product runs.
func (m *match) hazard() string {
	if !m.rule.standIn {
		return ""
	}
	if at, ok := m.decision(); ok {
		f := m.line.file
		return fmt.Sprintf("the value also decides the condition at %s:%d", f.Path, f.LineWas(f.LineAt(at.Start)))
	}
	for _, p := range m.Places {
		if why := m.working(p); why != "" {
			return why
		}
	}
	return ""
}

// decision finds a condition that would come out otherwise with a stand-in.
func (m *match) decision() (edit.Span, bool) {
	f := m.line.file
	if f == nil {
		return edit.Span{}, false
	}
	reads := func(at edit.Span) bool {
		commands := f.Commands(f.Statement(at.Start))
		return slices.ContainsFunc(m.rule.signs, func(s sign) bool {
			return (len(s.in) == 0 || slices.Contains(s.in, f.Language)) && matches(s.pattern, f.In(at)) ||
				slices.ContainsFunc(commands, func(c edit.Command) bool {
					return at.Start <= c.Start && c.Start < at.End && slices.Contains(s.programs, c.Program())
				})
		})
	}
	for _, at := range f.Conditions(m.line.at) {
		// A call that fills in a structure gives only its status.
		if reads(at) && !strings.Contains(f.In(at), "(&") {
			return at, true
		}
	}
	for _, d := range f.Decisions(m.line.at) {
		// A fixed time is as good as any other, until it is held against a clock that has to move.
		if m.Cause != byTime || d.Called || reads(d.Span) {
			return d.Span, true
		}
	}
	return edit.Span{}, false
}

// working says how the text around a leak shows that the product finds a file by it.
func (m *match) working(p report.Place) string {
	name := p.Artifact
	if len(p.Inside) > 0 {
		name = p.Inside[len(p.Inside)-1]
	}
	for _, side := range [][2]string{{p.First, p.FirstValue}, {p.Second, p.SecondValue}} {
		before, after, found := strings.Cut(side[0], side[1])
		if side[1] == "" {
			before, after = "", ""
		}
		if !found || p.Field != "" || Remark(before) {
			continue
		}
		lead := before[strings.LastIndexAny(before, " \t\x00\"'`=:,;(<>[")+1:]
		switch m.Cause {
		case byHome:
			// A program's settings may know ~. A language's own calls and quoted strings do not.
			if p.Offset != nil || clues.LanguageOf(name, "") != "" {
				return "the home folder is in the code of " + p.Artifact + ", where nothing would expand a ~"
			}
		case byPath:
			if strings.HasPrefix(after, "/") {
				return p.Artifact + " names a file by this path, and a relative one would hold in one folder only"
			}
		case byKernel, byHost, byUser, byVCS, byEnvironment:
			if strings.HasPrefix(lead, "/") {
				return "the value is part of a path in " + p.Artifact + ", which would then lead nowhere"
			}
		}
	}
	return ""
}

// Remark tells whether a line of an artifact starts as a comment does, in the usual languages.
func Remark(line string) bool {
	return matches(`^\s*(?:#+\s|//\s|/\*|\*\s|<!--|\.\\"|(?:;+|%+|--|dnl)\s)`, line)
}
