package rules

import (
	"regexp"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

// No edit here takes away jobs, which would only hide the race.
func raceRules() []rule {
	races := list(byScheduling, byChance, byCPUs)
	parallel := ` -P ?(?:[02-9]|1\d|\$)| --max-procs`
	return []rule{{
		id: "parallel-output", causes: races, neutral: true, caveat: "the jobs' lines are now sorted, which is right only if each stands alone",
		hint: "The jobs write in the order in which they end: pipe their output through LC_ALL=C sort, or let each write a file of its own.",
		signs: list(run("xargs").with(parallel).driving().fix(onCommand(func(s *site, command edit.Command) {
			if !matches(sorts, s.file.Text[command.End:max(command.End, command.Pipeline.End)]) {
				command.Pipe("LC_ALL=C sort")
			}
		}))),
	}, {
		id: "shared-append", causes: list(byScheduling), caveat: "the file's lines are now sorted, which is right only if their order means nothing",
		hint:  "Jobs that run side by side append to one file: sort it once they have ended, or let each write a file of its own.",
		signs: list(text(`>>\s*\S`, mk, sh).fix(sortedAfterwards)),
	}, {
		id: "background-jobs", causes: list(byScheduling), obstacle: "only its authors can say which of the jobs may run side by side",
		hint:  "Jobs in the background share a file: let each write one of its own, and join those in a fixed order after wait.",
		signs: list(text(`[^&>|]&\s*(?:$|done\b)`, sh)),
	}, {
		id: "shared-scratch-file", causes: list(byScheduling),
		hint:  "Jobs that run side by side use one scratch file: name it after the target, as in $@.tmp.",
		signs: list(text(`[^>]>\s*[\w./-]+(?:\s|$)|\b(?:cat|rm -f) [\w./-]+`, mk).unless(`>\s*/dev/null\s*$`).fix(ownScratchFile)),
	}}
}

// recipe returns the rule of a makefile that holds a statement, from its first line to its last.
func recipe(f *edit.File, statement edit.Span) edit.Span {
	for _, m := range f.FindText(f.All(), `(?m)^[^\s#].*:.*(?:\r?\n\t.*)*`) {
		if m.Start <= statement.Start && statement.Start < m.End {
			return m.Span
		}
	}
	return edit.Span{}
}

// ownScratchFile renames a file that a recipe both writes and removes.
func ownScratchFile(s *site) {
	f := s.file
	whole := recipe(f, s.at)
	for _, written := range f.FindText(whole, `[^>]>\s*([\w./-]+)(?:\s|$)`) {
		name := regexp.QuoteMeta(written.Groups[1])
		if len(f.FindText(whole, `\b(?:rm|mv)\b.* `+name+`(?:\s|$)`)) == 0 {
			continue
		}
		for _, use := range f.FindText(whole, `[\s<>"'=](?P<it>`+name+`)(?:[\s"');]|$)`) {
			f.Replace(use.Span, "$@."+strings.TrimLeft(strings.ReplaceAll(written.Groups[1], "/", "-"), ".-"))
		}
	}
}

// sortedAfterwards gives the makefile's first goal, which waits for all jobs, the step that sorts the file.
func sortedAfterwards(s *site) {
	f := s.file
	goal := f.FindText(f.All(), `(?m)^[\w-]+ *:(?:[^=\n].*)?(?:\\\r?\n.*)*(?:\r?\n\t.*)*`)
	for _, command := range f.Commands(s.at) {
		name := f.In(command.Target)
		step := "\tLC_ALL=C sort -o " + name + " " + name
		if f.Language == mk && len(goal) > 0 && command.Appends && !matches(`\$[@<*^]`, name) && !strings.Contains(f.Text, step) {
			f.AddLines(f.Line(f.LineAt(goal[0].End)+1).Start, "", step)
		}
	}
}
