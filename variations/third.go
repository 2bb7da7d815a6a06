package variations

import "slices"

// Against returns a plan with the same first side, and a second that differs from it in
// these third values alone.
func (p *Plan) Against(thirds ...Third) *Plan {
	plan := *p
	plan.bold = nil
	for i := range plan.statuses {
		plan.statuses[i].Varied, plan.sides[i][1] = false, plan.sides[i][0]
	}
	for _, third := range thirds {
		i := slices.Index(Names(), third.Variation)
		plan.statuses[i].Varied, plan.statuses[i].Second, plan.sides[i][1] = true, third.Value, third.side
	}
	return &plan
}
