package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/report"
)

// Summary returns lines that say what the patch does, what its reader has to judge,
// and what to tell the makers of a tool that is at fault. They hold raw text.
func (r *Result) Summary() []string {
	var fixed, caveats, bugs []string
	add := func(lines *[]string, line string) {
		if !slices.Contains(*lines, line) {
			*lines = append(*lines, line)
		}
	}
	for _, cure := range r.Cures {
		line := "fixed: " + describe(cure.Finding)
		if cure.Rule != "" {
			line += " (" + cure.Rule + ")"
		}
		if add(&fixed, line); cure.Caveat != "" {
			add(&caveats, "review: "+describe(cure.Finding)+": "+cure.Caveat)
		}
	}
	var born []report.Finding
	for _, cure := range r.Cures {
		if cure.Workaround {
			born = append(born, cure.Finding)
		}
	}
	born = slices.DeleteFunc(append(born, r.Report.Findings...), func(f report.Finding) bool { return f.Tool == nil })
	for _, f := range born {
		add(&bugs, bugReport(slices.DeleteFunc(slices.Clone(born), func(other report.Finding) bool { return *other.Tool != *f.Tool })))
	}
	return slices.Concat(fixed, caveats, bugs)
}

// bugReport is a paragraph about the leaks that are born in one tool.
func bugReport(findings []report.Finding) string {
	f := findings[0]
	var causes []string
	for _, each := range findings {
		if !slices.Contains(causes, each.Summary) {
			causes = append(causes, each.Summary)
		}
	}
	text := fmt.Sprintf("for a bug report to %s: %s does not give the same output twice from the same input: %s.",
		strings.TrimSpace(cmp.Or(f.Tool.Package, f.Tool.Program)+" "+f.Tool.Version), f.Tool.Program, strings.Join(causes, "; "))
	if len(f.Process) > 0 && len(f.Places) > 0 {
		text += fmt.Sprintf(" To see it, run `%s` on two machines and compare %s.", strings.Join(f.Process, " "), f.Places[0].Artifact)
	}
	if f.Rule != "" {
		text += " Each project now has to work around it: " + f.Hint
	}
	return text
}
