package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/variations"
)

// A trial hangs if it takes hangFactor times as long as a build that passed, and hangMargin more.
const (
	hangFactor = 4
	hangMargin = 5 * time.Second
)

var errBudget = errors.New("no builds are left")

// diagnose says why a pair has no verdict, given that one of its builds failed.
func (j *job) diagnose(ctx context.Context, builds pair) error {
	failed, other := builds.first, builds.second
	if !failed.Failed() {
		failed, other = other, failed
	}
	failure := failed.Failure
	// If the build that passed came near the timeout itself, the other was merely slow.
	if other.Failed() && failed.Settled || failed.DiskFull || failed.Timeout != 0 && hangFactor*other.Took() > j.Timeout {
		return failure
	}
	search := search{job: j, left: j.rebuildsLeft()}
	if failed.Timeout != 0 {
		// It also shows how long a trial needs, which spares each a whole timeout.
		search.limit = min(j.Timeout, hangFactor*other.Took()+hangMargin)
	}
	breakers, err := search.breakers(ctx, builds)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(breakers) > 0:
		failure.Variations = breakers
		failure.Cause += ", and only when " + strings.Join(breakers, " or ") + " is varied"
		failure.Next = fmt.Sprintf("Get past it with --skip %s. Leaks of that kind then go unseen.", strings.Join(slices.Concat(j.Skip, breakers), ","))
	case errors.Is(err, errBudget):
		failure.Next = "A variation may be the cause. Raise --max-builds to find out which."
	case errors.Is(err, bisect.ErrAlways) && other.Failed():
	case errors.Is(err, bisect.ErrAlways):
		failure.Next = "It fails with nothing varied too, so one build passed by luck of its setting, as a race does on one CPU. Mend the build itself."
	case err != nil:
		return err
	case failure.Next == "":
		failure.Next = "No variation fails it each time, so the build may fail by chance. Try again, with --serial if it is short of memory."
	}
	return failure
}

// search looks for the variations that break a build.
type search struct {
	*job
	// left is how many more trials it may take, and limit how long each.
	left  int
	limit time.Duration
}

func (s *search) breakers(ctx context.Context, builds pair) (breakers []string, err error) {
	// With no build that passed, one is needed to show that any can.
	if builds.first.Failed() && builds.second.Failed() {
		if failed, err := s.try(ctx, false, nil); err != nil {
			return nil, err
		} else if failed[0] {
			return nil, bisect.ErrAlways
		}
	}
	for side, b := range []*build.Build{builds.first, builds.second} {
		if b.Failed() && err == nil {
			var found []string
			found, err = bisect.Culprits(bisect.Without(s.plan.Varied(), breakers), func(sets ...[]string) ([]bool, error) {
				return s.try(ctx, side == 1, sets...)
			})
			breakers = append(breakers, found...)
		}
	}
	return breakers, err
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
	if len(set) == 0 || len(set) > room {
		return fmt.Sprintf("trial of %d variations", len(set))
	}
	return "trial of " + strings.Join(set, ", ")
}
