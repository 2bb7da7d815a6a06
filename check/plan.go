package check

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/guard"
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
		Host: host, Vary: vary, Given: j.Given, Second: j.Second, Classic: j.Classic, Network: j.Network,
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

// startConfirming has the sandbox show, beside the builds, that each variation takes effect.
// The function returned waits for that, and puts it in the report.
func (j *job) startConfirming(ctx context.Context) (wait func() error) {
	var group errgroup.Group
	confirmed, env := j.plan, build.Inherit(j.Env)
	group.Go(func() error {
		return guard.Call(func() (err error) { confirmed, err = j.stages.confirm(confirmed, ctx, env, j.scratch); return err })
	})
	return func() error {
		err := group.Wait()
		j.report.Variations = Variations(confirmed)
		for i, v := range Variations(j.plan) {
			if slices.Contains(j.request.Mild, v.Name) {
				j.report.Variations[i] = v
			}
		}
		return err
	}
}

// soften takes back the bolder values of the variations that broke the build, and tells
// whether that leaves something new to try. One that --vary names must stay varied.
func (j *job) soften(breakers []string) bool {
	if len(breakers) == 0 || len(bisect.Without(breakers, j.plan.Bold())) > 0 || j.rebuildsLeft() < 2 {
		return false
	}
	request := j.request
	request.Mild = slices.Concat(request.Mild, breakers)
	plan := variations.NewPlan(request)
	if left := len(plan.Varied()); left == 0 || j.Vary != nil && left < len(j.plan.Varied()) {
		return false
	}
	j.request, j.plan = request, plan
	return true
}
