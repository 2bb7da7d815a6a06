package check

import (
	"context"
	"slices"

	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// choose makes the plan, and says in the report what it leaves out.
func (j *job) choose(ctx context.Context) error {
	vary, err := variations.Select(j.Vary, j.Skip)
	if err != nil {
		return err
	}
	host := variations.Inspect(j.Root)
	if slices.Contains(vary, variations.Locales) && j.Second.Locale.Name == "" {
		done := j.step("making a locale")
		host.FindLocale(ctx, j.Root, j.source)
		done()
	}
	j.request = variations.Request{
		Host: host, Vary: vary, Given: j.Given, Second: j.Second, Network: j.Network,
		Scratch: j.scratch, Project: j.report.Project,
	}
	j.plan = variations.NewPlan(j.request)
	j.report.Variations = Variations(j.plan)
	for _, v := range j.report.Variations {
		if !v.Varied && !v.Skipped && j.Vary != nil {
			return &report.Error{Cause: v.Name + " cannot be varied: " + v.Reason, Next: "Leave it out of --vary."}
		}
	}
	if len(j.plan.Varied()) == 0 {
		return &report.Error{Cause: "none of the variations that are left works on this machine", Next: "Skip fewer."}
	}
	if epoch, _ := variations.Env(j.Env).Lookup("SOURCE_DATE_EPOCH"); epoch != "" {
		j.note("both builds inherited SOURCE_DATE_EPOCH, so the verdict holds where that is set alike")
	}
	return ctx.Err()
}

// Variations says, in the report's terms, what a plan does with each variation.
func Variations(plan *variations.Plan) []report.Variation {
	var all []report.Variation
	for _, s := range plan.Statuses() {
		all = append(all, report.Variation{
			Name: s.Name, Varied: s.Varied, Skipped: s.Skipped, Unheld: s.Unheld, Reason: s.Limit, First: s.First, Second: s.Second,
		})
	}
	return all
}

func (j *job) varies(name string) bool { return slices.Contains(j.plan.Varied(), name) }
