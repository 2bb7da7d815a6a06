package variations

import "slices"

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
