package probe

import (
	"crypto/sha256"
	"slices"
	"testing"
)

func TestSeedsAreSuspectOnlyWhereOutcomesAreFew(t *testing.T) {
	for _, test := range []struct {
		// Each letter is what one seed gave.
		outcomes, built string
		want            []uint64
	}{
		{"aaaa", "a", nil},
		{"abcd", "a", nil},
		{"aab", "a", []uint64{2}},
		{"aab", "b", []uint64{0}},
		{"abb", "gone", []uint64{0, 1}},
	} {
		var results []outputs
		for _, outcome := range test.outcomes {
			results = append(results, outputs{"out": sha256.Sum256([]byte(string(outcome)))})
		}
		if got := seedsUnlike(sha256.Sum256([]byte(test.built)), results, "out"); !slices.Equal(got, test.want) {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}
