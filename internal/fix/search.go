package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/edit"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// Each failed try costs a pair of builds, so a search ends after so many.
const (
	mostTries  = 3
	mostChecks = 24
)

// search goes round: it edits the leaks that a check found, and checks again.
type search struct {
	lab     laboratory
	project *rules.Project
	command []string
	// unedited is the source. best is its check with the edits that are kept so far.
	unedited *edit.Tree
	best     *trial
	kept     []*attempt
	// failed holds, for each leak, the edits that were no good and why.
	failed map[leakKey][]failure
	// unlikely holds the edits after which a replay still showed the leak.
	unlikely map[leakKey][]string
	checks   int
}

// attempt is an edit for a finding.
type attempt struct {
	// finding has the line of the unedited source.
	finding report.Finding
	key     leakKey
	remedy  rules.Remedy
	// change tells the edit from others for the same leak, whatever else is edited.
	change string
	// also lists the findings that it left nothing to edit for.
	also []*attempt
	// alone tells that it stopped a spot from leaking that no other edit of its round was for.
	alone bool
}

type failure struct{ change, why string }

// leakKey tells a leak from others across checks.
type leakKey struct{ cause, rule, where string }

func newSearch(project *rules.Project, command []string, lab laboratory) *search {
	return &search{lab: lab, project: project, command: command, unedited: project.Tree.Clone(), failed: map[leakKey][]failure{}, unlikely: map[leakKey][]string{}}
}

func (s *search) run(ctx context.Context) error {
	s.best = s.check(ctx, s.project.Tree)
	for room := 0; s.best.report.Verdict == report.Unreproducible && s.checks < mostChecks; {
		batch := s.propose()
		if len(batch) == 0 {
			break
		}
		if room > 0 {
			batch = batch[:min(room, len(batch))]
		}
		together, err := s.try(ctx, batch)
		if err != nil {
			return err
		}
		// Where several edits did harm together, fewer at a time tell which.
		if room = 0; together > 1 {
			room = together / 2
		}
	}
	return s.prune(ctx)
}

// check checks a tree. While the builds are there, it tries the edits for each of their leaks by a replay.
func (s *search) check(ctx context.Context, edited *edit.Tree) *trial {
	s.checks++
	project := *s.project
	project.Tree = edited
	return s.lab.check(ctx, edited, func(f report.Finding, replay check.Replay) {
		for _, a := range s.untried(&project, f) {
			candidate, files := edited.Clone(), map[string][]byte{}
			a.remedy.Apply(candidate)
			for _, file := range editedBetween(edited, candidate) {
				files[file.Path] = []byte(file.Text)
			}
			// The next check has the last word on an edit that a replay favours, or cannot judge.
			if gone, err := replay(ctx, files); gone || err != nil {
				return
			}
			s.unlikely[a.key] = append(s.unlikely[a.key], a.change)
		}
	})
}

// untried returns the edits for a finding that have not failed in a check, best first. A replay
// sees only one step's output, so an edit that it speaks against comes last, and is not ruled out.
func (s *search) untried(project *rules.Project, f report.Finding) []*attempt {
	key, before := keyOf(project.Tree, f), rules.Diff(project.Tree)
	if len(s.failed[key]) >= mostTries {
		return nil
	}
	var attempts, unlikely []*attempt
	for _, remedy := range project.Remedies(s.leak(f)) {
		switch a := (&attempt{finding: unpatched(project.Tree, f), key: key, remedy: remedy, change: newLines(before, remedy.Diff)}); {
		case slices.ContainsFunc(s.failed[key], func(f failure) bool { return f.change == a.change }):
		case !slices.Contains(s.unlikely[key], a.change):
			attempts = append(attempts, a)
		case len(s.failed[key]) == 0:
			unlikely = append(unlikely, a)
		}
	}
	return append(attempts, unlikely...)
}

// propose returns the best untried edit for each leak that is left.
func (s *search) propose() []*attempt {
	var times, edits, pins []*attempt
	for _, finding := range s.best.report.Findings {
		switch attempts := s.untried(s.project, finding); {
		case len(attempts) == 0:
		case attempts[0].remedy.Rule == "":
			pins = append(pins, attempts[0])
		case finding.Variation == variations.Time:
			times = append(times, attempts[0])
		default:
			edits = append(edits, attempts[0])
		}
	}
	// A setting for the whole build is the last resort.
	if len(times)+len(edits) == 0 {
		return pins
	}
	// The edit of a time mostly settles its zone and its language too.
	return append(times, edits...)
}

// try checks a batch on top of the edits that are kept. If several edits did harm, it returns how many.
func (s *search) try(ctx context.Context, batch []*attempt) (together int, err error) {
	edited := s.best.tree.Clone()
	var made []*attempt
	for _, a := range batch {
		if a.remedy.Apply(edited) || len(made) == 0 {
			made = append(made, a)
		} else {
			owner := made[max(slices.IndexFunc(made, func(m *attempt) bool { return m.key.where == a.key.where }), 0)]
			owner.also = append(owner.also, a)
		}
	}
	next, why, err := s.judge(ctx, s.best, edited, made)
	switch {
	case err != nil:
		return 0, err
	case why != "" && len(made) > 1:
		next.discard()
		return len(made), nil
	}
	clean := true
	for _, a := range made {
		if why != "" || next.has(a.key) {
			s.failed[a.key], clean = append(s.failed[a.key], failure{change: a.change, why: cmp.Or(why, "the leak stayed")}), false
		}
	}
	if !clean {
		next.discard()
		return 0, nil
	}
	credit(made, next)
	s.adopt(next, append(s.kept, made...))
	return 0, nil
}

// credit notes what each edit of a round achieved.
func credit(made []*attempt, next *trial) {
	for _, a := range made {
		a.also = slices.DeleteFunc(a.also, func(other *attempt) bool { return next.has(other.key) })
		others := slices.Clone(next.report.Findings)
		for _, other := range made {
			if other != a && other.key.cause == a.key.cause {
				others = append(others, other.finding)
			}
		}
		a.alone = spots(append(others, a.finding)) > spots(others)
	}
}

// judge checks an edited tree, and says why its edits must not stay, if so.
func (s *search) judge(ctx context.Context, before *trial, edited *edit.Tree, edits []*attempt) (next *trial, why string, err error) {
	next = s.check(ctx, edited)
	if ctx.Err() != nil {
		return nil, "", context.Cause(ctx)
	}
	if failure := next.report.Error; failure != nil {
		return next, "then " + failure.Cause, nil
	}
	// A check gives up the values that break a build, and would pass without them.
	for _, v := range before.report.Variations {
		if v.Varied && !slices.ContainsFunc(next.report.Variations, func(now report.Variation) bool {
			return now.Name == v.Name && now.Varied && (now.Reason == "" || v.Reason != "")
		}) {
			return next, "the build then failed where " + v.Name + " was varied", nil
		}
	}
	why, err = s.lab.harm(ctx, before, next, edits)
	return next, why, err
}

func (s *search) adopt(next *trial, kept []*attempt) {
	s.best.discard()
	s.best, s.kept, s.project.Tree = next, kept, next.tree
}

// prune drops each edit that may be needless, if the check is no worse without it.
func (s *search) prune(ctx context.Context) error {
	for i := 0; i < len(s.kept) && s.checks < mostChecks; i++ {
		if !s.doubts(i) {
			continue
		}
		rest, edited := slices.Delete(slices.Clone(s.kept), i, i+1), s.unedited.Clone()
		for _, a := range rest {
			a.remedy.Apply(edited)
		}
		without := s.check(ctx, edited)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// A setting for the whole build has to stop a place from leaking, and not only change what it is blamed on.
		needed := s.kept[i].remedy.Rule != "" && without.has(s.kept[i].key)
		if without.report.Error == nil && spots(without.report.Findings) <= spots(s.best.report.Findings) && !needed {
			s.adopt(without, rest)
			i--
		} else {
			without.discard()
		}
	}
	return nil
}

// doubts tells whether something else than an edit may have removed its leak, or the leak only moved.
// An edit of a proven line is needed, unless a setting for the whole build came after it.
func (s *search) doubts(i int) bool {
	a := s.kept[i]
	alike := func(other *attempt) bool { return other != a && other.key.cause == a.key.cause }
	if slices.ContainsFunc(s.kept[i+1:], func(other *attempt) bool { return alike(other) && other.remedy.Rule == "" }) {
		return true
	}
	left := slices.ContainsFunc(s.best.report.Findings, func(f report.Finding) bool { return f.Variation == a.key.cause || a.remedy.Rule == "" })
	return !a.alone && (a.finding.Source == nil || !a.finding.Source.Proven) && (left || slices.ContainsFunc(s.kept, alike))
}

// spots counts the places that findings reach.
func spots(findings []report.Finding) int {
	seen := map[string]bool{}
	for _, f := range findings {
		for _, p := range f.Places {
			seen[fmt.Sprint(p.Artifact, p.Inside, p.Field, p.Line)] = true
		}
	}
	return len(seen)
}

func (t *trial) has(key leakKey) bool {
	return slices.ContainsFunc(t.report.Findings, func(f report.Finding) bool { return keyOf(t.tree, f) == key })
}

func keyOf(edited *edit.Tree, f report.Finding) leakKey {
	key := leakKey{cause: f.Variation, rule: f.Rule}
	if source := unpatched(edited, f).Source; source != nil {
		key.where = source.String()
	}
	return key
}

// unpatched gives a finding of an edited tree the line that it has in the source.
func unpatched(edited *edit.Tree, f report.Finding) report.Finding {
	if f.Source != nil && f.Source.Line > 0 {
		if file := edited.Open(f.Source.Path); file != nil {
			source := *f.Source
			source.Line = file.LineWas(source.Line)
			f.Source = &source
		}
	}
	return f
}

// newLines returns the lines that one diff adds and another does not.
func newLines(before, after string) string {
	old := slices.Collect(strings.Lines(before))
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(after)), func(line string) bool {
		return line[0] != '+' || strings.HasPrefix(line, "+++ ") || slices.Contains(old, line)
	}), "")
}

// leak turns a finding back into what the rules take.
func (s *search) leak(f report.Finding) rules.Leak {
	leak := rules.Leak{Cause: f.Variation, Rule: f.Rule, Fields: f.Fields, Places: f.Places, Source: f.Source, Generated: f.Generated}
	leak.Process.Args = f.Process
	if len(f.Places) > 0 {
		leak.Artifact, leak.Inside = f.Places[0].Artifact, f.Places[0].Inside
	}
	for _, args := range append(slices.Clone(f.Ancestors), s.command) {
		leak.Ancestors = append(leak.Ancestors, rules.Process{Args: args})
	}
	return leak
}

func (s *search) result() *Result {
	result := &Result{Report: s.best.report, files: s.best.tree.Changed()}
	for _, a := range s.kept {
		for _, cured := range append([]*attempt{a}, a.also...) {
			cure := Cure{Finding: cured.finding, Caveat: a.remedy.Caveat, Workaround: a.remedy.Workaround}
			cure.Rule = cmp.Or(cure.Rule, a.remedy.Rule)
			result.Cures = append(result.Cures, cure)
		}
	}
	for i, f := range result.Report.Findings {
		// These are known by now to be of no use.
		result.Report.Findings[i].Edits = nil
		if note := "no safe edit for " + describe(f) + ": " + s.obstacle(f); !slices.Contains(result.Report.Notes, note) {
			result.Report.Notes = append(result.Report.Notes, note)
		}
	}
	return result
}

// obstacle says why a leak is left.
func (s *search) obstacle(f report.Finding) string {
	if tried := s.failed[keyOf(s.best.tree, f)]; len(tried) > 0 {
		return "one was tried, and " + tried[0].why
	}
	if len(s.project.Remedies(s.leak(f))) > 0 {
		return fmt.Sprintf("fix stops after %d checks: apply the patch, and run it again", mostChecks)
	}
	return cmp.Or(s.project.Obstacle(s.leak(f)), "no rule has one")
}

func describe(f report.Finding) string {
	if f.Source != nil {
		return f.Variation + " at " + f.Source.String()
	}
	return f.Variation
}
