package fix

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/edit"
	"github.com/sandrepro/sandrepro/report"
)

// pretender finds leaks in a script by its words, where a check would build it.
type pretender struct {
	// leaks returns the causes on a line, given the whole script.
	leaks func(line, script string) string
	// breaks and harms are words whose presence makes the build fail, or its product change.
	breaks, harms   string
	likely, replays bool
}

func (p pretender) check(_ context.Context, tree *edit.Tree, try func(report.Finding, check.Replay)) *trial {
	r, script := &report.Report{Verdict: report.Reproducible}, tree.Open("build.sh").Text
	for i, line := range strings.Split(script, "\n") {
		for cause := range strings.FieldsSeq(p.leaks(line, script)) {
			r.Verdict = report.Unreproducible
			r.Findings = append(r.Findings, report.Finding{
				Variation: cause, Source: &report.Source{Path: "build.sh", Line: i + 1, Proven: !p.likely}, Places: []report.Place{{Artifact: "out"}},
			})
		}
	}
	for _, f := range r.Findings {
		try(f, func(_ context.Context, files map[string][]byte) (bool, error) {
			if !p.replays {
				return false, errors.ErrUnsupported
			}
			edited := string(files["build.sh"])
			return p.leaks(strings.Split(edited, "\n")[f.Source.Line-1], edited) == "", nil
		})
	}
	if p.breaks != "" && strings.Contains(script, p.breaks) {
		r = &report.Report{Verdict: report.CouldNotTell, Error: &report.Error{Cause: "the build failed"}}
	}
	return &trial{tree: tree, report: r}
}

func (p pretender) harm(_ context.Context, _, after *trial, _ []*attempt) (string, error) {
	if p.harms != "" && strings.Contains(after.tree.Open("build.sh").Text, p.harms) {
		return "it did harm", nil
	}
	return "", nil
}

func byCommand(line, _ string) string {
	return map[string]string{"hostname": "domain_host", "whoami": "user_group", "uname -r": "kernel", "uname -a": "kernel domain_host"}[line]
}

func stubborn(line, script string) string {
	return byCommand(strings.Replace(line, "echo localhost", "hostname", 1), script)
}

func byUmask(line, script string) string {
	if strings.HasPrefix(line, "tar") && !strings.Contains(script, "umask") {
		return "umask"
	}
	return ""
}

func TestSearch(t *testing.T) {
	for name, c := range map[string]struct {
		pretender
		script, want  string
		cures, checks int
		note          string
	}{
		"all at once":      {pretender{leaks: byCommand}, "hostname\nwhoami", "echo localhost\necho unknown", 2, 2, ""},
		"one edit of two":  {pretender{leaks: byCommand}, "uname -a", "uname -sm", 2, 2, ""},
		"nothing to do":    {pretender{leaks: byCommand}, "true", "true", 0, 1, ""},
		"one breaks":       {pretender{leaks: byCommand, breaks: "unknown"}, "hostname\nwhoami\nuname -r", "echo localhost\nwhoami\nuname -s", 2, 6, "then the build failed"},
		"one harms":        {pretender{leaks: byCommand, harms: "localhost"}, "hostname\nwhoami", "hostname\necho unknown", 1, 4, "it did harm"},
		"one is useless":   {pretender{leaks: stubborn}, "hostname\nwhoami", "hostname\necho unknown", 1, 3, "the leak stayed"},
		"the second works": {pretender{leaks: byUmask}, "tar cf a b", "umask 022\n\ntar cf a b", 1, 3, ""},
		"a replay says so": {pretender{leaks: byUmask, replays: true}, "tar cf a b", "umask 022\n\ntar cf a b", 1, 2, ""},
		"one hides another": {pretender{leaks: func(line, script string) string {
			if line == "whoami" && strings.Contains(script, "hostname") {
				return ""
			}
			return byCommand(line, script)
		}}, "hostname\nwhoami", "echo localhost\necho unknown", 2, 3, ""},
		"a likely line was the wrong one": {pretender{likely: true, leaks: func(line, script string) string {
			if strings.Contains(script, "uname -v") && (line == "uname -r" || line == "uname -v" && !strings.Contains(script, "uname -r")) {
				return "kernel"
			}
			return ""
		}}, "uname -r\nuname -v", "uname -r\nuname -s", 1, 4, ""},
	} {
		t.Run(name, func(t *testing.T) {
			project := rules.NewProject("")
			project.Tree.Add("build.sh", c.script)
			s := newSearch(project, nil, c.pretender)
			if err := s.run(t.Context()); err != nil {
				t.Fatal(err)
			}
			result := s.result()
			if got := s.best.tree.Open("build.sh").Text; got != c.want || len(result.Cures) != c.cures || s.checks != c.checks {
				t.Errorf("got %q, %d cures, %d checks", got, len(result.Cures), s.checks)
			}
			noted := slices.ContainsFunc(result.Report.Notes, func(note string) bool { return strings.HasSuffix(note, c.note) })
			if left := result.Report.ExitStatus() == report.ExitFail; left != (c.note != "") || left != noted {
				t.Errorf("status %d with the notes %q", result.Report.ExitStatus(), result.Report.Notes)
			}
		})
	}
}
