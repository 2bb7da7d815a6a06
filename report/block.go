package report

import "slices"

// A block is what every format shows for one line of source: its findings, with
// what they share said once.
type block struct {
	Source *Source
	Causes []cause
	// Before and After are the rows that all causes share.
	Before, After []row
}

// A cause is a finding, with the rows that are its own.
type cause struct {
	Finding
	// Index is its place in the report's list.
	Index int
	Rows  []row
}

// A row is a labelled line of raw text.
type row struct {
	Label, Text string
	// Code marks a path or a command, which a format may set apart from prose.
	Code bool
}

// The label of the row after which a format shows the two sides.
const reachLabel = "reaches"

// rows returns the same labels for every finding. A row with nothing to say has no text.
func rows(f Finding) []row {
	generated := ""
	if f.Generated != nil {
		generated = f.Generated.String()
	}
	return []row{
		{"added by", f.Patch, true},
		{"through", generated, true},
		{"read by", lineage(f), true},
		{"born in", toolWords(f.Tool), false},
		{reachLabel, reach(f), true},
		{"evidence", evidenceWords(f.Evidence), false},
		{"rule", f.Rule, true},
		{"fix", f.Hint, false},
		{"accepted", f.Reason, false},
	}
}

// blocks groups findings by their line, in the order of the first of each.
func blocks(findings []Finding) []block {
	type line struct {
		at               string
		proven, accepted bool
	}
	var all []block
	byLine := map[line]int{}
	for i, f := range findings {
		index := len(all)
		if s := f.Source; s != nil && s.Line > 0 {
			key := line{s.String(), s.Proven, f.Accepted}
			if _, known := byLine[key]; !known {
				byLine[key] = index
			}
			index = byLine[key]
		}
		if index == len(all) {
			all = append(all, block{Source: f.Source})
		}
		all[index].Causes = append(all[index].Causes, cause{f, i, rows(f)})
	}
	for i := range all {
		all[i].share()
	}
	return all
}

// share takes out of the causes the rows that they all have, and those that are empty.
func (b *block) share() {
	shared := &b.Before
	for i, r := range b.Causes[0].Rows {
		if r.Label == reachLabel {
			shared = &b.After
		} else if r.Text != "" && !slices.ContainsFunc(b.Causes, func(c cause) bool { return c.Rows[i] != r }) {
			*shared = append(*shared, r)
		}
	}
	for i := range b.Causes {
		b.Causes[i].Rows = slices.DeleteFunc(b.Causes[i].Rows, func(r row) bool {
			return r.Text == "" || slices.Contains(b.Before, r) || slices.Contains(b.After, r)
		})
	}
}
