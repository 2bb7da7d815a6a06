package blame

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/variations"
)

// play runs a trial against a model of a build, and returns the verdict and the
// number of rebuilds.
func play(t *trial, build func(second []string) string) (verdict, int) {
	for {
		v := t.judge()
		if len(v.next) == 0 || len(t.seen) > 60 {
			return v, len(t.seen) - 1
		}
		for _, second := range v.next {
			t.seen = append(t.seen, observation{second, build(second)})
		}
	}
}

// dependingOn models a build whose output is a hash of some variations.
func dependingOn(causes ...string) func([]string) string {
	return func(second []string) string { return strings.Join(among(causes, second), "+") }
}

func trialOf(build func([]string) string, lead []string, rounds int) *trial {
	all := variations.Names()
	return &trial{suspects: all, seen: []observation{{all, build(all)}}, lead: lead, rounds: rounds}
}

func TestARightLeadTakesOnePairOfBuilds(t *testing.T) {
	for _, cause := range variations.Names() {
		build := dependingOn(cause)
		if v, builds := play(trialOf(build, []string{cause}, 1), build); !slices.Equal(v.causes, []string{cause}) || builds != 2 {
			t.Errorf("%s: found %v in %d builds", cause, v.causes, builds)
		}
	}
}

func TestEveryOneOrTwoCausesAreFoundWhateverTheLead(t *testing.T) {
	all := variations.Names()
	for i, a := range all {
		for _, b := range all[i:] {
			want := slices.Compact([]string{a, b})
			for _, lead := range [][]string{nil, {}, all[:1], all[5:6]} {
				build := dependingOn(want...)
				v, builds := play(trialOf(build, lead, 1), build)
				if v.random || !isSameSet(v.causes, want) || builds > 12*len(want) {
					t.Errorf("%v with lead %v: found %+v in %d builds", want, lead, v, builds)
				}
			}
		}
	}
}

func TestChanceWithTwoOutcomesIsSeldomBlamedOnAVariation(t *testing.T) {
	const runs = 2000
	random := rand.New(rand.NewPCG(1, 2))
	// One in eight is how often a Go map of two keys comes out the other way.
	for _, rare := range []float64{1.0 / 8, 1.0 / 2, 7.0 / 8} {
		var blamed, found int
		for range runs {
			tr := trialOf(dependingOn(variations.Kernel), []string{variations.Kernel}, 3)
			v, _ := play(tr, func([]string) string {
				if random.Float64() < rare {
					return variations.Kernel
				}
				return ""
			})
			if v.random {
				found++
			} else if len(v.causes) > 0 {
				blamed++
			}
		}
		if blamed > runs/33 || found < runs*9/10 {
			t.Errorf("at odds of %.2f: blamed a variation %d times and chance %d times in %d", rare, blamed, found, runs)
		}
	}
}

func TestVariationsThatMatterOnlyTogetherAreNotCalledChance(t *testing.T) {
	build := func(second []string) string {
		if isSubset([]string{variations.Kernel, variations.Umask}, second) {
			return "both"
		}
		return ""
	}
	if v, _ := play(trialOf(build, []string{variations.Kernel}, 1), build); v.random || len(v.causes) > 0 || len(v.next) > 0 {
		t.Errorf("got %+v, want no verdict", v)
	}
}

func TestHashedAddressesAreNotCalledChance(t *testing.T) {
	runs := 0
	build := func(second []string) string {
		if runs++; slices.Contains(second, variations.ASLR) {
			return strings.Repeat("x", runs)
		}
		return ""
	}
	if v, _ := play(trialOf(build, nil, 2), build); !slices.Equal(v.causes, []string{variations.ASLR}) {
		t.Errorf("got %+v, want aslr", v)
	}
}
