package variations

import (
	"slices"
	"strings"
)

// Request is what a [Plan] is made from.
type Request struct {
	Host Host
	// Vary names the variations that are on. The rest are held equal.
	Vary []string
	// Given holds the user's own values. They are the first build's.
	Given Values
	// Second holds the user's own values for the second build. Of its fields, Uname,
	// ClockShift, NumCPUs, BuildPath, User, Locale and Added are used.
	Second Values
	// Network keeps the clocks near enough to the truth for TLS.
	Network bool
	// Scratch is the folder below which build paths and homes are chosen, and
	// Project the name of the source's folder.
	Scratch, Project string
}

// Plan holds both sides of every variation.
type Plan struct {
	statuses [len(table)]Status
	// sides is what the builds get, and offered what they would if all were varied.
	sides, offered [len(table)][2]Values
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
	plan := new(Plan)
	for i, v := range table {
		c := v.choose(request)
		status := Status{Name: v.name, Summary: v.summary}
		plan.sides[i], plan.offered[i] = [2]Values{c.held, c.held}, [2]Values{c.first, c.second}
		switch {
		case !slices.Contains(request.Vary, v.name):
			status.Skipped, status.Limit = true, c.cannotHold
		case c.cannotVary != "":
			status.Limit = c.cannotVary
		default:
			status.Varied, status.Limit = true, c.partly
			plan.sides[i] = plan.offered[i]
		}
		status.Unheld = !status.Varied && c.cannotHold != ""
		status.First, status.Second = describe(v.fields(plan.sides[i][0])), describe(v.fields(plan.sides[i][1]))
		plan.statuses[i] = status
	}
	return plan
}

// describe gives the leading field, which tells the sides apart best.
func describe(fields []field) string {
	if len(fields) == 0 || strings.TrimSpace(fields[0].value) == "" {
		return "the host's"
	}
	return fields[0].value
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

// Values returns what a build sees with the named variations on their second side
// and the rest on their first. So Values() is the first build's, and
// Values(p.Varied()...) the second's.
func (p *Plan) Values(second ...string) Values {
	var values Values
	for i, v := range table {
		side := 0
		if slices.Contains(second, v.name) {
			side = 1
		}
		values = values.With(p.sides[i][side])
	}
	return values
}

// Canaries lists the fields in which the two builds differ. The clock has none,
// since it ticks: see each build's [sandbox.Trace].
func (p *Plan) Canaries() []Canary {
	var canaries []Canary
	for i, v := range table {
		if v.name == Time {
			continue
		}
		first, second := v.fields(p.sides[i][0]), v.fields(p.sides[i][1])
		for j := range min(len(first), len(second)) {
			if first[j].value != second[j].value {
				canaries = append(canaries, Canary{v.name, first[j].name, first[j].value, second[j].value})
			}
		}
	}
	return canaries
}
