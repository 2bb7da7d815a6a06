package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// A trial hangs if it takes hangFactor times as long as a build that passed, and hangMargin more.
const (
	hangFactor = 4
	hangMargin = 5 * time.Second
)

var errBudget = errors.New("no builds are left")

// diagnose says why a pair has no verdict, given that one of its builds failed. A trial
// with nothing varied tells a broken build from one that a variation broke.
func (j *job) diagnose(ctx context.Context, builds pair) error {
	failed, other := builds.first, builds.second
	if !failed.Failed() {
		failed, other = other, failed
	}
	failure, s := failed.Failure, search{job: j, left: j.rebuildsLeft()}
	if failed.Timeout != 0 {
		// A build that passed shows how long a trial needs, which spares each a whole
		// timeout. If it came near the limit itself, the other was merely slow.
		if s.limit = min(j.Timeout, hangFactor*other.Took()+hangMargin); other.Failed() || hangFactor*other.Took() > j.Timeout {
			return failure
		}
	}
	if failed.DiskFull {
		return failure
	}
	plain, err := s.try(ctx, false, nil)
	switch {
	case err != nil:
	case !plain[0]:
		err = s.blameVariations(ctx, builds, failure)
	case other.Failed():
		j.note("the build fails with nothing varied too")
	default:
		err = s.blameMachine(ctx, other == builds.second, failure)
	}
	if errors.Is(err, errBudget) {
		failure.Next = cmp.Or(failure.Next, "A variation may be the cause. Raise --max-builds to find out which.")
	} else if err != nil {
		return err
	}
	return failure
}

// search looks for the variations that make a build fail, or pass.
type search struct {
	*job
	// left is how many more trials it may take, and limit how long each.
	left  int
	limit time.Duration
}

const byChance = "No variation fails it each time, so the build may fail by chance. Try again, with --serial if it is short of memory."

// blameVariations explains a build that passes with nothing varied.
func (s *search) blameVariations(ctx context.Context, builds pair, failure *report.Error) (err error) {
	var breakers []string
	for side, b := range []*build.Build{builds.first, builds.second} {
		if b.Failed() && err == nil {
			var found []string
			found, err = s.culprits(ctx, bisect.Without(s.plan.Varied(), breakers), side == 1, true)
			breakers = append(breakers, found...)
		}
	}
	if len(breakers) > 0 {
		failure.Kind, failure.Variations = report.ErrorVariation, breakers
		failure.Cause += ", and only when " + strings.Join(breakers, " or ") + " is varied"
		failure.Next = fmt.Sprintf("Get past it with --skip %s. Leaks of that kind then go unseen.", strings.Join(slices.Concat(s.Skip, breakers), ","))
	} else if err == nil {
		failure.Next = cmp.Or(failure.Next, byChance)
	}
	return err
}

// blameMachine explains a build that fails on the machine as it is, though one side passed.
func (s *search) blameMachine(ctx context.Context, second bool, failure *report.Error) error {
	s.note("the build fails with nothing varied too")
	needed, err := s.culprits(ctx, s.plan.Varied(), second, false)
	switch {
	case len(needed) == 0 && err == nil:
		failure.Next = cmp.Or(failure.Next, byChance)
	case slices.Contains(needed, variations.UserGroup) && second && s.request.Host.User.UID == 0:
		failure.Cause, failure.Next = failure.Cause+", because it ran as root", "Run the check as an ordinary user, as whom the build passes."
	case slices.Contains(needed, variations.NumCPUs):
		failure.Next = "It passes only with the other build's number of CPUs, as a race may. Mend the build itself."
	case len(needed) > 0:
		failure.Next = "It passes only with the other build's " + strings.Join(needed, " or ") + ". Mend the build itself."
	}
	return err
}

// culprits returns the suspects with which one side fails, or else passes. With none, it does not.
func (s *search) culprits(ctx context.Context, suspects []string, second, failing bool) ([]string, error) {
	return bisect.Culprits(suspects, func(sets ...[]string) ([]bool, error) {
		if len(sets) == 1 && len(sets[0]) == 0 {
			return []bool{false}, nil
		}
		shown, err := s.try(ctx, second, sets...)
		for i, failed := range shown {
			shown[i] = failed == failing
		}
		return shown, err
	})
}

// try builds one side as --vary would, once for each set, and tells which failed.
func (s *search) try(ctx context.Context, second bool, sets ...[]string) (failed []bool, err error) {
	if s.left -= len(sets); s.left < 0 {
		return nil, errBudget
	}
	var builds []*build.Build
	for _, set := range sets {
		request, name := s.request, trialName(set)
		if request.Vary = set; !second {
			set = nil
		}
		b := newBuild(name, variations.NewPlan(request), set...)
		b.Limit = s.limit
		builds = append(builds, b)
	}
	if err := s.buildAll(ctx, builds...); err != nil {
		return nil, err
	}
	for _, b := range builds {
		failed, err = append(failed, b.Failed()), errors.Join(err, b.Remove())
	}
	return failed, err
}

func trialName(set []string) string {
	const room = 4
	if len(set) == 0 {
		return "trial with nothing varied"
	}
	if len(set) > room {
		return fmt.Sprintf("trial of %d variations", len(set))
	}
	return "trial of " + strings.Join(set, ", ")
}
