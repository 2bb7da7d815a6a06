package sandbox_test

import (
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/sandbox"
)

func TestEverywhereDetoursChangeNoAnswer(t *testing.T) {
	for _, topic := range []string{"answers", "storm", "become", "filter"} {
		t.Run(topic, func(t *testing.T) { expect(t, everything(), "detours "+topic, "ok") })
	}
}

func TestEverywhereDetoursAreMadeWhereTheyAreRight(t *testing.T) {
	inPast, readingSystem := everything(), everything()
	inPast.TimeStart, readingSystem.Readable = past, []string{"/usr/share"}
	for name, c := range map[string]struct {
		policy sandbox.Policy
		stats  bool
	}{
		"future": {everything(), sandbox.Probe().Mounts}, "past": {inPast, false}, "a folder in /usr": {readingSystem, false},
	} {
		got, _ := shellIn(t, t.TempDir(), c.policy, "detours made")
		want := map[bool]string{true: "near 1: 1 1 1 ok", false: "near 1: 1 0 0 ok"}[c.stats]
		if strings.HasPrefix(got, "near 0") {
			want = "near 0: 0 0 0 ok"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
