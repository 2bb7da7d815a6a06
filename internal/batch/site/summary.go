package site

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/sandrepro/sandrepro/report"
)

// summary is all that the pages about many packages show. It is also results.json.
type summary struct {
	Schema int `json:"schema"`
	Tally
	Waiting int   `json:"waiting"`
	History []day `json:"history"`
	// Causes are grouped by rule and toolchain package, and Tools by the latter alone.
	Causes   []*group `json:"causes"`
	Tools    []*group `json:"tools"`
	Broke    []*entry `json:"-"`
	Mended   []*entry `json:"-"`
	Packages []*entry `json:"packages"`
}

// entry is a package as lists show it.
type entry struct {
	Name string `json:"name"`
	// Page and Verdict are empty before the first result.
	Page      string           `json:"page,omitempty"`
	Verdict   report.Verdict   `json:"verdict,omitempty"`
	ErrorKind report.ErrorKind `json:"error_kind,omitempty"`
	Causes    []cause          `json:"causes,omitempty"`
	Patched   bool             `json:"patched,omitempty"`
	// Changed is when it last went from reproducible to not, or back.
	Changed time.Time `json:"changed,omitzero"`
}

// cause is what leaks that one fix would mend have in common.
type cause struct {
	// Variation is set only where there is no rule.
	Rule      string `json:"rule,omitempty"`
	Variation string `json:"variation,omitempty"`
	// Tool is the toolchain package in which the leak is born, or its program where none owns it.
	Tool string `json:"tool,omitempty"`
}

// Name is the rule, or failing that the variation.
func (c cause) Name() string { return c.Rule + c.Variation }

func newEntry(p Package) *entry {
	e := &entry{Name: p.Name, Patched: len(p.Patch) > 0}
	if p.Report == nil {
		return e
	}
	e.Page, e.Verdict = path.Join(packageFolder, fileName(p.Name)+".html"), p.Report.Verdict
	if p.Report.Error != nil {
		e.ErrorKind = p.Report.Error.Kind
	}
	for _, finding := range p.Report.Findings {
		c := cause{Rule: finding.Rule}
		if c.Rule == "" {
			c.Variation = finding.Variation
		}
		if tool := finding.Tool; tool != nil {
			c.Tool = cmp.Or(tool.Package, tool.Program)
		}
		if e.Verdict == report.Unreproducible && !slices.Contains(e.Causes, c) {
			e.Causes = append(e.Causes, c)
		}
	}
	return e
}

// Tally counts packages by their verdicts.
type Tally struct {
	Reproducible   int `json:"reproducible"`
	Unreproducible int `json:"unreproducible"`
	CouldNotTell   int `json:"error"`
}

// Add counts n more with a verdict.
func (t *Tally) Add(verdict report.Verdict, n int) {
	switch verdict {
	case report.Reproducible:
		t.Reproducible += n
	case report.Unreproducible:
		t.Unreproducible += n
	case report.CouldNotTell:
		t.CouldNotTell += n
	}
}

// Results is the number of packages that have one.
func (t Tally) Results() int { return t.Reproducible + t.Unreproducible + t.CouldNotTell }

// Share is the percentage of them that reproduce. It is rounded down, so that 100 means all.
func (t Tally) Share() float64 { return float64(1000*t.Reproducible/max(t.Results(), 1)) / 10 }

// day is how the packages stood at the end of a day, in UTC, on which there were results.
type day struct {
	Date string `json:"date"`
	Tally
}

// group is the packages that have one cause.
type group struct {
	cause
	Affects int `json:"affects"`
	// Frees counts those that have no other.
	Frees   int `json:"frees"`
	entries []*entry
}

func summarize(entries []*entry, history []Result) *summary {
	s := &summary{Schema: 1, Packages: append([]*entry{}, entries...), History: []day{}}
	byName := map[string]*entry{}
	for _, e := range entries {
		byName[e.Name] = e
		s.Add(e.Verdict, 1)
	}
	s.Waiting = len(entries) - s.Results()
	s.Causes = groups(entries, func(c cause) cause { return c })
	s.Tools = slices.DeleteFunc(groups(entries, func(c cause) cause { return cause{Tool: c.Tool} }), func(g *group) bool { return g.Tool == "" })

	var now Tally
	latest, decided := map[string]report.Verdict{}, map[string]report.Verdict{}
	for _, r := range history {
		now.Add(latest[r.Name], -1)
		now.Add(r.Verdict, 1)
		latest[r.Name] = r.Verdict
		date := r.Finished.Format(time.DateOnly)
		if last := len(s.History) - 1; last >= 0 && s.History[last].Date == date {
			s.History = s.History[:last]
		}
		s.History = append(s.History, day{date, now})
		// A result that could not tell neither breaks nor mends.
		if r.Verdict != report.CouldNotTell {
			if before := decided[r.Name]; before != "" && before != r.Verdict && byName[r.Name] != nil {
				byName[r.Name].Changed = r.Finished.Truncate(time.Second)
			}
			decided[r.Name] = r.Verdict
		}
	}
	s.Broke, s.Mended = changed(entries, report.Unreproducible), changed(entries, report.Reproducible)
	return s
}

// groups ranks the causes, as key reduces them, by how many packages their fix would free.
func groups(entries []*entry, key func(cause) cause) []*group {
	byKey := map[cause]*group{}
	for _, e := range entries {
		own := map[cause]bool{}
		for _, c := range e.Causes {
			own[key(c)] = true
		}
		for c := range own {
			g := cmp.Or(byKey[c], &group{cause: c})
			byKey[c], g.entries = g, append(g.entries, e)
			if g.Affects++; len(own) == 1 {
				g.Frees++
			}
		}
	}
	ranked := slices.AppendSeq([]*group{}, maps.Values(byKey))
	slices.SortFunc(ranked, func(a, b *group) int {
		return cmp.Or(b.Frees-a.Frees, b.Affects-a.Affects, cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Tool, b.Tool))
	})
	return ranked
}

// changed lists the packages that have come to the verdict from the other, the latest first.
func changed(entries []*entry, to report.Verdict) []*entry {
	list := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.Verdict != to || e.Changed.IsZero() })
	slices.SortStableFunc(list, func(a, b *entry) int { return b.Changed.Compare(a.Changed) })
	return list
}
