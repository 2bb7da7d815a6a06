package blame

import (
	"errors"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/internal/blame/decode"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// byRebuilds finds the causes of a target by whole builds, and then looks for their steps.
func (d *diagnosis) byRebuilds(t *target) (found []*culprit) {
	shows := func(sets ...[]string) (shown []bool, err error) {
		if err := d.rebuild(sets); err != nil {
			return nil, err
		}
		for _, set := range sets {
			shown = append(shown, slices.ContainsFunc(d.rebuilt[setName(set)], func(l decode.Leak) bool {
				return l.Follows == "" && l.File.Path == t.leaks[0].File.Path && (l.Cause == "" || l.Doubtful || t.shuffled || t.minor) &&
					(l.Leaf() == t.leaks[0].Leaf() || t.leaks[0].Shape != decode.Words || len(l.Diff.Inside) == 0)
			}))
		}
		return shown, nil
	}
	// What follows from a known leak is gone once that is held equal. Chance cannot be.
	suspects := bisect.Without(d.Varied, t.cleared)
	if slices.Contains(t.cleared, clues.Random) {
		t.unsettled = !t.minor
		return nil
	}
	if t.beside {
		if shown, err := shows(suspects); err != nil || !shown[0] {
			t.unsettled = err != nil
			return nil
		}
	} else {
		d.rebuilt[setName(suspects)] = append(d.rebuilt[setName(suspects)], *t.leaks[0]) // that was the second build
	}
	guess := t.guess
	if guess == "" && d.overlaps(0) {
		guess = variations.Scheduling // which a replay misses, if it leaves out the jobs that raced
	}
	causes, err := culpritsAmong(suspects, guess, shows)
	if errors.Is(err, bisect.ErrAlways) || err == nil && len(causes) == 0 {
		causes = []string{clues.Random}
	}
	t.unsettled = len(causes) == 0
	for _, cause := range causes {
		known := *t
		known.cause, known.snippet, known.cleared = cause, snippet{}, nil
		culprits := d.culpritsOf(&known)
		if len(culprits) == 0 {
			culprits = []*culprit{{lead: known.lead, step: step{process: -1}}}
		}
		for _, c := range culprits {
			c.evidence = report.ByRebuild
		}
		found = append(found, culprits...)
	}
	return found
}

// culpritsAmong tries a guess, alone and left out, before it halves the suspects.
func culpritsAmong(suspects []string, guess string, shows func(...[]string) ([]bool, error)) ([]string, error) {
	if slices.Contains(suspects, guess) {
		if shown, err := shows([]string{guess}, bisect.Without(suspects, []string{guess})); err != nil {
			return nil, err
		} else if shown[0] && !shown[1] {
			return []string{guess}, nil
		}
	}
	return bisect.Culprits(suspects, shows)
}

func setName(set []string) string { return strings.Join(slices.Sorted(slices.Values(set)), " ") }

// rebuild runs those of the builds that have not run yet.
func (d *diagnosis) rebuild(sets [][]string) error {
	sets = slices.DeleteFunc(slices.Clone(sets), func(set []string) bool { _, ok := d.rebuilt[setName(set)]; return ok })
	if len(sets) == 0 {
		return nil
	}
	if d.builds+len(sets) > d.MaxBuilds {
		return errUnsettled
	}
	d.builds += len(sets)
	d.beforeWait()
	results, err := d.Lab.Rebuild(d.ctx, sets...)
	if err != nil {
		d.err = err
		return err
	}
	for i, result := range results {
		if result == nil {
			d.builds = d.MaxBuilds // A build that fails now and then supports no conclusion.
			return errUnsettled
		}
		d.rebuilt[setName(sets[i])] = decode.Scan(&d.Input.Input, sets[i], result.Files)
	}
	return nil
}
