package variations

import (
	"cmp"
	"fmt"
	"strings"
)

// String lists each variation with its two sides, and says whether it works.
func (p *Plan) String() string {
	var out strings.Builder
	for i, status := range p.statuses {
		verdict := "works"
		switch {
		case status.Skipped:
			verdict = "skipped"
		case !status.Varied:
			verdict = "does not work here"
		case status.Limit != "":
			verdict = "works in part"
		}
		fmt.Fprintf(&out, "%-13s %s: %s\n", status.Name, verdict, status.Summary)
		fmt.Fprintf(&out, "  first       %s\n  second      %s\n", p.spell(i, 0), p.spell(i, 1))
		if status.Limit != "" {
			fmt.Fprintf(&out, "  because     %s\n", status.Limit)
		}
	}
	return out.String()
}

// spell gives the fields of one side of a variation, less those that are part of another.
func (p *Plan) spell(variation, side int) string {
	var parts []string
	for _, f := range table[variation].fields(p.offered[variation][side]) {
		if f.value != "" && (len(parts) == 0 || !strings.Contains(parts[0], f.value)) {
			parts = append(parts, f.name+" "+f.value)
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}
