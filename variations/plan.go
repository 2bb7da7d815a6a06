package variations

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// Request is what a [Plan] is made from.
type Request struct {
	Host Host
	// Vary names the variations that are on. The rest are held equal.
	Vary []string
	// Given and Second hold the user's own values for the first build and the second.
	Given, Second Given
	// Mild names the variations whose bolder values broke the build, and are held equal.
	// See [Plan.Bold].
	Mild []string
	// Classic keeps to values like reprotest's: none that is bold, and no third ones.
	Classic bool
	// Network keeps the clocks near enough to the truth for TLS.
	Network bool
	// Scratch is the folder below which build paths and homes are chosen, and
	// Project the name of the source's folder.
	Scratch, Project string
}

// mild tells whether a variation is to go without its widening.
func (r Request) mild(name string) bool { return r.Classic || slices.Contains(r.Mild, name) }

// Plan holds both sides of every variation.
type Plan struct {
	statuses [len(table)]Status
	choices  [len(table)]choice
	// sides is what the builds get.
	sides [len(table)][2]side
	bold  []string
	root  string
}

// Status says what a [Plan] does with one variation.
type Status struct {
	Name, Summary string
	// Varied tells whether the two builds differ in it.
	Varied bool
	// Skipped marks one that is off by request, and Unheld one that is not varied
	// and cannot be held equal either.
	Skipped, Unheld bool
	// Limit says why a variation that is on is not varied, or is varied only in
	// part, or why one that is off is not held equal. It is empty if all is well.
	Limit string
	// First and Second describe the sides in a few words.
	First, Second string
}

// Canary is one field's value on both sides, spelt as a build would print it.
type Canary struct {
	Variation, Field string
	First, Second    string
}

// NewPlan chooses the sides. It touches nothing outside the request.
func NewPlan(request Request) *Plan {
	plan := &Plan{root: request.Host.Root}
	for i, v := range table {
		c := v.offer(request)
		status := Status{Name: v.name, Summary: v.summary}
		plan.choices[i], plan.sides[i] = c, [2]side{c.held, c.held}
		switch {
		case !slices.Contains(request.Vary, v.name):
			status.Skipped, status.Limit = true, c.cannotHold
		case c.cannotVary != "":
			status.Limit = c.cannotVary
		default:
			status.Varied, status.Limit = true, c.partly
			plan.sides[i] = [2]side{c.first, c.second}
			if v.optional || v.widening != "" && !request.mild(v.name) {
				plan.bold = append(plan.bold, v.name)
			}
		}
		status.Unheld = !status.Varied && c.cannotHold != ""
		status.First, status.Second = plan.sides[i][0].describe(), plan.sides[i][1].describe()
		plan.statuses[i] = status
	}
	return plan
}

// offer is the variation's choice, less what the request takes back.
func (v *variation) offer(request Request) choice {
	c := v.choose(request)
	switch broke := slices.Contains(request.Mild, v.name); {
	case broke && v.optional:
		c.cannotVary = "its value broke the build, so it was held equal"
	case broke && v.widening != "":
		c.partly = strings.TrimPrefix(c.partly+"; "+v.widening+" broke the build, and was held equal", "; ")
	case c.cannotVary == "" && slices.Equal(c.first.fields, c.second.fields):
		c.cannotVary = "the options give both builds the same"
	}
	if request.Classic {
		c.thirds = nil
	}
	return c
}

// describe gives the leading field, which tells the sides apart best.
func (s side) describe() string {
	if len(s.fields) == 0 || strings.TrimSpace(s.fields[0].value) == "" {
		return "the host's"
	}
	return s.fields[0].value
}

// Statuses has an entry for each variation, in the order of [Names].
func (p *Plan) Statuses() []Status { return slices.Clone(p.statuses[:]) }

// Varied names the variations in which the two builds differ.
func (p *Plan) Varied() []string {
	var names []string
	for _, status := range p.statuses {
		if status.Varied {
			names = append(names, status.Name)
		}
	}
	return names
}

// Bold names the varied variations that [Request.Mild] would change.
func (p *Plan) Bold() []string { return slices.Clone(p.bold) }

// Third is a value of a variation that neither build of the pair has.
type Third struct {
	// Value describes it in a few words.
	Variation, Value string
	side             side
}

// Thirds lists the third values of the varied variations, in as few rounds as give each
// variation at most one value in a round. A sound build may fail under them, but may not
// differ. The first call on a machine may compile locales, which takes half a second.
func (p *Plan) Thirds(ctx context.Context) (rounds [][]Third) {
	for i, c := range p.choices {
		if c.thirds == nil || !p.statuses[i].Varied {
			continue
		}
		for round, third := range c.thirds(ctx) {
			if round == len(rounds) {
				rounds = append(rounds, nil)
			}
			rounds[round] = append(rounds[round], Third{table[i].name, third.describe(), third})
		}
	}
	return rounds
}

// Against returns a plan with the same first side. Its second differs from that in the
// named variations as before, and in the third values.
func (p *Plan) Against(second []string, thirds ...Third) *Plan {
	plan := *p
	plan.bold = nil
	for i, status := range plan.statuses {
		if !slices.Contains(second, status.Name) {
			plan.statuses[i].Varied, plan.sides[i][1] = false, plan.sides[i][0]
		}
	}
	for _, third := range thirds {
		i := slices.Index(Names(), third.Variation)
		plan.statuses[i].Varied, plan.statuses[i].Second, plan.sides[i][1] = true, third.Value, third.side
	}
	return &plan
}

// Values returns what a build sees with the named variations on their second side
// and the rest on their first. So Values() is the first build's, and
// Values(p.Varied()...) the second's.
func (p *Plan) Values(second ...string) Values {
	var chosen [len(table)]side
	for i, v := range table {
		if chosen[i] = p.sides[i][0]; slices.Contains(second, v.name) {
			chosen[i] = p.sides[i][1]
		}
	}
	return newValues(chosen[:])
}

// Canaries lists the fields in which the two builds differ, and that a build can print. The clock has none,
// since it ticks: see each build's [sandbox.Trace].
func (p *Plan) Canaries() []Canary {
	var canaries []Canary
	for i, v := range table {
		if v.unprinted {
			continue
		}
		first, second := p.sides[i][0].fields, p.sides[i][1].fields
		for j := range min(len(first), len(second)) {
			if first[j].value != second[j].value {
				canaries = append(canaries, Canary{v.name, first[j].name, first[j].value, second[j].value})
			}
		}
	}
	return canaries
}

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
		fmt.Fprintf(&out, "  first       %s\n  second      %s\n", p.choices[i].first.listFields(), p.choices[i].second.listFields())
		if status.Limit != "" {
			fmt.Fprintf(&out, "  because     %s\n", status.Limit)
		}
	}
	return out.String()
}

// listFields gives the fields, less those that are part of the leading one.
func (s side) listFields() string {
	var parts []string
	for _, f := range s.fields {
		if f.value != "" && (len(parts) == 0 || !strings.Contains(parts[0], f.value)) {
			parts = append(parts, f.name+" "+f.value)
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}
