package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/rules/edit"
	"github.com/sandrepro/sandrepro/report"
)

// Project is a source that is to be edited.
type Project struct {
	// Tree is the source as it was built, which the lines of a leak refer to.
	Tree *edit.Tree
	// Epoch is the time that an edit falls back on, outside git and without SOURCE_DATE_EPOCH.
	Epoch int64
	// HasEpoch tells that the build runs with SOURCE_DATE_EPOCH set.
	HasEpoch bool
}

// NewProject returns a source folder with no edits yet.
func NewProject(folder string) *Project {
	return &Project{Tree: edit.NewTree(folder), Epoch: plainEpoch}
}

// Remedy is one way to edit a leak out.
type Remedy struct {
	Rule string
	// Caveat is what the reader of the patch has to judge, if anything.
	Caveat string
	// Neutral tells that the edit may stand in a program that is installed, and not only run by the build.
	Neutral bool
	// StandIn tells that the edit puts another value in the place of the one that leaked.
	StandIn bool
	// Workaround tells that the fault is a tool's, whose makers should hear of it.
	Workaround bool
	// Diff is what the remedy does to the project's tree.
	Diff string

	site   site
	editor editor
	// path and line are in the unedited source, so that a remedy finds its place among other edits.
	path string
	line int
}

// editor asks a site's files for changes, or for none where it has no safe one.
type editor func(*site)

// site is the place at which an editor works.
type site struct {
	match
	tree *edit.Tree
	// file and at are the blamed statement. The file is empty if there is none.
	file *edit.File
	at   edit.Span
	// lenient makes a time fall back on the clock, as it must in a program that users run.
	lenient, timed bool
	// later are the steps that need the changes before them to have been made.
	later []func()
}

// statement is a piece of source that a leak is blamed on.
type statement struct {
	file     *edit.File
	at       edit.Span
	language clues.Language
	text     string
	commands []edit.Command
}

func statementAt(f *edit.File, at edit.Span) statement {
	return statement{f, at, f.Language, f.In(at), f.Commands(at)}
}

// statement falls back on the text of the line where its file cannot be read.
func (p *Project) statement(source *report.Source) statement {
	if source == nil || source.Line == 0 {
		return statement{}
	}
	f, line := p.Tree.Open(source.Path), source.Line
	if f == nil {
		f, line = edit.NewTree("").Add(source.Path, source.Text), 1
	}
	return statementAt(f, f.Statement(f.Line(line).Start))
}

// places returns the blamed statement, and then the others that may have given it the value.
func (p *Project) places(leak Leak) []statement {
	blamed := p.statement(leak.Source)
	places := list(blamed)
	if blamed.file != nil {
		for _, at := range blamed.file.Definitions(blamed.at) {
			places = append(places, statementAt(blamed.file, at))
		}
	}
	if leak.Generated != nil {
		places = append(places, p.statement(leak.Generated))
	}
	return places
}

// Remedies returns the ways to edit a leak out, best first. None has been tried.
func (p *Project) Remedies(leak Leak) []Remedy {
	var remedies []Remedy
	places := p.places(leak)
	for _, place := range places {
		remedies = p.offerAll(remedies, slices.DeleteFunc(leak.recognise(place), func(m match) bool { return m.hazard() != "" }))
	}
	if pin := causeOf(leak.Cause).pin; pin != nil && leak.obstacle(places[0]) == "" {
		remedies = p.offer(remedies, match{Leak: &leak, rule: &rule{}, sign: &sign{}, line: places[0]}, pin)
	}
	return remedies
}

// Obstacle says why a leak has no safe edit, where that is known.
func (p *Project) Obstacle(leak Leak) string {
	for _, place := range p.places(leak) {
		if why := leak.obstacle(place); why != "" {
			return why
		}
	}
	return ""
}

func (l *Leak) obstacle(place statement) string {
	if found := l.recognise(place); len(found) > 0 {
		return cmp.Or(found[0].rule.obstacle, found[0].hazard())
	}
	return ""
}

// offerAll adds the edits of some matches. Like signs of one rule in one statement are edited together.
func (p *Project) offerAll(remedies []Remedy, found []match) []Remedy {
	for _, m := range found {
		remedies = p.offer(remedies, m, func(s *site) {
			for _, sibling := range found {
				alike := sibling.rule == m.rule && sibling.sign.Weak == m.sign.Weak && (sibling.sign.pattern == "") == (m.sign.pattern == "")
				if s.sign, s.rank = sibling.sign, sibling.rank; alike && len(s.sign.edits) > 0 {
					s.sign.edits[0](s)
				}
			}
		})
		for _, e := range m.sign.edits {
			remedies = p.offer(remedies, m, e)
		}
	}
	return remedies
}

// offer adds what an editor makes of a match, if that is anything new.
func (p *Project) offer(remedies []Remedy, m match, e editor) []Remedy {
	m.project = &Project{Epoch: p.Epoch, HasEpoch: p.HasEpoch}
	r := Remedy{
		Rule: m.rule.id, Caveat: m.rule.caveat, Neutral: m.rule.neutral, StandIn: m.rule.standIn, Workaround: m.rule.workaround,
		site: site{match: m}, editor: e,
	}
	if f := m.line.file; f != nil {
		r.path, r.line = f.Path, f.LineWas(f.LineAt(m.line.at.Start))
	}
	for {
		tree := p.Tree.Clone()
		done, ok := r.apply(tree)
		if r.Diff = Diff(tree); !ok || slices.ContainsFunc(remedies, func(known Remedy) bool { return known.Diff == r.Diff }) {
			return remedies
		}
		if remedies = append(remedies, r); !done.timed || !p.HasEpoch || r.site.lenient {
			return remedies
		}
		r.site.lenient, r.Neutral = true, true
	}
}

// Apply edits a tree, which may hold other edits than the project's did. It tells whether anything changed.
func (r Remedy) Apply(tree *edit.Tree) bool {
	_, ok := r.apply(tree)
	return ok
}

func (r Remedy) apply(tree *edit.Tree) (*site, bool) {
	s := r.site
	if s.tree, s.file = tree, tree.Open(r.path); s.file == nil {
		s.file = edit.NewTree("").Add("", "")
	}
	s.at = s.file.Statement(s.file.Line(s.file.LineNow(r.line)).Start)
	r.editor(&s)
	if !tree.Commit() {
		return &s, false
	}
	for len(s.later) > 0 {
		step := s.later[0]
		s.later = s.later[1:]
		step()
		tree.Commit()
	}
	return &s, true
}

// Diff returns a tree's edits as a unified diff.
func Diff(tree *edit.Tree) string {
	var diff strings.Builder
	for _, f := range tree.Changed() {
		diff.WriteString(f.Diff())
	}
	return diff.String()
}

// Cures returns a file's text as each remedy for a cause at one of its lines would leave it, best first.
// Remedies that reach beyond the line's statement are left out, so that one which works proves the line.
func Cures(cause, path, text string, line int) []string {
	p := NewProject("")
	f := p.Tree.Add(path, text)
	place := p.statement(&report.Source{Path: path, Line: line})
	leak := Leak{Cause: cause}
	if i := slices.IndexFunc(place.commands, func(c edit.Command) bool { return clues.InterpreterOf(c.Program()) != "" }); i >= 0 {
		leak.Process.Program = place.commands[i].Program()
	}
	var texts []string
	for _, r := range p.offerAll(nil, leak.recognise(place)) {
		tree := p.Tree.Clone()
		r.Apply(tree)
		edited := cmp.Or(tree.Open(path), f)
		if edited.In(edited.Statement(edited.Line(edited.LineNow(f.LineAt(place.at.Start))).Start)) != place.text {
			texts = append(texts, edited.Text)
		}
	}
	return texts
}
