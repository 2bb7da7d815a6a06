package bisect

import (
	"errors"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var names = strings.Split("abcdefghijklmnopqrst", "")

// trialOf counts the builds of a project that fails as the function says.
func trialOf(fails func(set []string) bool, builds *int) Trial {
	return func(sets ...[]string) (failed []bool, _ error) {
		for _, set := range sets {
			failed = append(failed, fails(set))
			*builds++
		}
		return failed, nil
	}
}

func TestEveryBreakerAndPairOfBreakersIsFoundInFourTrialsALevel(t *testing.T) {
	for i, a := range names {
		for _, b := range names[i:] {
			builds := 0
			either := func(set []string) bool { return slices.Contains(set, a) || slices.Contains(set, b) }
			got, err := Culprits(names, trialOf(either, &builds))
			if err != nil || !slices.Equal(got, slices.Compact([]string{a, b})) || builds > 4*bits.Len(uint(len(names)))+1 {
				t.Errorf("%s or %s: got %v, %v in %d builds", a, b, got, err, builds)
			}

			builds = 0
			both := func(set []string) bool { return slices.Contains(set, a) && slices.Contains(set, b) }
			got, err = Culprits(names, trialOf(both, &builds))
			if err != nil || len(got) != 1 || got[0] != a && got[0] != b || builds > 4*bits.Len(uint(len(names)))+1 {
				t.Errorf("%s with %s: got %v, %v in %d builds", a, b, got, err, builds)
			}
		}
	}
}

func TestABuildThatAlwaysFailsIsGivenUpAtOnce(t *testing.T) {
	builds := 0
	got, err := Culprits(names, trialOf(func([]string) bool { return true }, &builds))
	if got != nil || !errors.Is(err, ErrAlways) || builds != 3 {
		t.Errorf("got %v, %v in %d builds", got, err, builds)
	}
}

func TestABuildThatFailsByChanceRarelyGetsAVariationBlamed(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	blamed, builds := 0, 0
	for range 1000 {
		if got, _ := Culprits(names, trialOf(func([]string) bool { return random.IntN(4) == 0 }, &builds)); got != nil {
			blamed++
		}
	}
	if blamed > 50 {
		t.Errorf("an innocent variation was blamed %d times in 1000", blamed)
	}
}
