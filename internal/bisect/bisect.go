// Package bisect finds the variations behind an effect, such as a leak or a broken build,
// by trying halves of them.
package bisect

import (
	"errors"
	"slices"
)

// ErrAlways is the error for an effect that shows with no suspect on.
var ErrAlways = errors.New("it shows with nothing varied")

// Trial tells, for each set of suspects, whether the effect shows with only that set on.
// It gets one or two sets, which it may try side by side. Its error ends the search.
type Trial func(sets ...[]string) ([]bool, error)

// Culprits returns the fewest of the suspects without which the effect is gone, given that
// it shows with all of them. Of suspects that cause it only together, it names one.
// It returns none if the effect does not follow them each time.
func Culprits(suspects []string, try Trial) ([]string, error) {
	// If both halves show it, it may show always, and halving would name all.
	controlled := false
	culprits, err := halve(suspects, func(sets ...[]string) ([]bool, error) {
		shown, err := try(sets...)
		if err != nil || controlled || len(sets) == 1 || slices.Contains(shown, false) {
			return shown, err
		}
		controlled = true
		control, err := try(nil)
		if err == nil && control[0] {
			err = ErrAlways
		}
		return shown, err
	})
	if err != nil || len(culprits) == 0 {
		return nil, err
	}
	// An effect of chance leads the halving to an innocent suspect.
	shown, err := try(suspects, Without(suspects, culprits))
	if err != nil || !shown[0] || shown[1] {
		return nil, err
	}
	return culprits, nil
}

// halve narrows down a set that is known to show the effect.
func halve(set []string, try Trial) ([]string, error) {
	if len(set) <= 1 {
		return set, nil
	}
	halves := [][]string{set[:len(set)/2], set[len(set)/2:]}
	shown, err := try(halves...)
	if err != nil {
		return nil, err
	}
	if !shown[0] && !shown[1] {
		// It takes one of each half, so leaving out either will do: look in the first,
		// with the second on.
		if shown, err := try(set); err != nil || !shown[0] {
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
	var culprits []string
	for i, half := range halves {
		if shown[i] {
			found, err := halve(half, try)
			if err != nil {
				return nil, err
			}
			culprits = append(culprits, found...)
		}
	}
	return culprits, nil
}

// Without returns all but some, in their order.
func Without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(some, name) })
}
