package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// These end a search with no variation to name.
var (
	errBudget = errors.New("no builds are left")
	errAlways = errors.New("the build fails with nothing varied")
)

// trial tells, for each set of variations, whether a build fails with only that set on.
type trial func(sets ...[]string) ([]bool, error)

// blameVariations adds to failure the variations that break the build, if any do.
func (j *job) blameVariations(ctx context.Context, builds pair, failure *report.Error) error {
	left := j.rebuildsLeft()
	var breakers []string
	var err error
	for side, b := range []*Build{builds.first, builds.second} {
		if !b.failed() {
			continue
		}
		try := func(sets ...[]string) ([]bool, error) {
			if left -= len(sets); left < 0 {
				return nil, errBudget
			}
			return j.tryVariations(ctx, side == 1, sets)
		}
		// With no build that passed, one is needed to show that any can.
		if side == 0 && builds.second.failed() {
			if failed, err := try(nil); err != nil || failed[0] {
				return unlessEnded(err)
			}
		}
		var found []string
		if found, err = findBreakers(without(j.plan.Varied(), breakers), try); err != nil {
			break
		}
		breakers = append(breakers, found...)
	}
	switch {
	case len(breakers) > 0:
		failure.Variations = breakers
		failure.Cause += ", and only when " + strings.Join(breakers, " or ") + " is varied"
		failure.Next = fmt.Sprintf("Get past it with --skip %s. Leaks of that kind then go unseen.", strings.Join(slices.Concat(j.Skip, breakers), ","))
	case errors.Is(err, errBudget):
		failure.Next = "A variation may be the cause. Raise --max-builds to find out which."
	case errors.Is(err, errAlways):
		failure.Next = "It fails with nothing varied too, so one build passed by luck of its setting, as a race does on one CPU. Mend the build itself."
	case err == nil && failure.Next == "":
		failure.Next = "No variation fails it each time, so the build may fail by chance. Try again, with --serial if it is short of memory."
	}
	return unlessEnded(err)
}

// findBreakers returns the fewest of the suspects without which the build passes.
// It returns none if the failure does not follow them each time.
func findBreakers(suspects []string, try trial) ([]string, error) {
	// If both halves fail, the build may fail always, and halving would name all.
	controlled := false
	breakers, err := halve(suspects, func(sets ...[]string) ([]bool, error) {
		failed, err := try(sets...)
		if err != nil || controlled || len(sets) == 1 || slices.Contains(failed, false) {
			return failed, err
		}
		controlled = true
		control, err := try(nil)
		if err == nil && control[0] {
			err = errAlways
		}
		return failed, err
	})
	if err != nil || len(breakers) == 0 {
		return nil, err
	}
	// A build that fails by chance leads the halving to an innocent variation.
	failed, err := try(suspects, without(suspects, breakers))
	if err != nil || !failed[0] || failed[1] {
		return nil, err
	}
	return breakers, nil
}

// halve narrows down a set with which the build is known to fail.
func halve(set []string, try trial) ([]string, error) {
	if len(set) <= 1 {
		return set, nil
	}
	halves := [][]string{set[:len(set)/2], set[len(set)/2:]}
	failed, err := try(halves...)
	if err != nil {
		return nil, err
	}
	if !failed[0] && !failed[1] {
		// It takes one of each half, so skipping either will do: look in the first,
		// with the second on.
		if failed, err := try(set); err != nil || !failed[0] {
			return nil, err
		}
		return halve(halves[0], func(sets ...[]string) ([]bool, error) {
			joined := make([][]string, len(sets))
			for i := range sets {
				joined[i] = slices.Concat(sets[i], halves[1])
			}
			return try(joined...)
		})
	}
	var breakers []string
	for i, half := range halves {
		if failed[i] {
			found, err := halve(half, try)
			if err != nil {
				return nil, err
			}
			breakers = append(breakers, found...)
		}
	}
	return breakers, nil
}

// tryVariations builds one side as --vary would, once for each set.
func (j *job) tryVariations(ctx context.Context, second bool, sets [][]string) ([]bool, error) {
	var builds []*Build
	for _, set := range sets {
		request := j.request
		request.Vary = set
		b := &Build{Name: trialName(set)}
		if second {
			b.Second = set
		}
		b.values = variations.NewPlan(request).Values(b.Second...)
		builds = append(builds, b)
	}
	if err := j.buildAll(ctx, builds...); err != nil {
		return nil, err
	}
	var failed []bool
	for _, b := range builds {
		if err := b.remove(); err != nil {
			return nil, err
		}
		failed = append(failed, b.failed())
	}
	return failed, nil
}

func trialName(set []string) string {
	const room = 4
	if len(set) == 0 || len(set) > room {
		return fmt.Sprintf("trial of %d variations", len(set))
	}
	return "trial of " + strings.Join(set, ", ")
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(some, name) })
}

// unlessEnded drops the errors that merely end a search.
func unlessEnded(err error) error {
	if errors.Is(err, errBudget) || errors.Is(err, errAlways) {
		return nil
	}
	return err
}
