package check

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/probe"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

func finding(variation string) report.Finding {
	return report.Finding{Variation: variation, Places: []report.Place{{Artifact: "out"}}}
}

func causes(r *report.Report) string {
	var names []string
	for _, f := range r.Findings {
		names = append(names, f.Variation)
	}
	return strings.Join(names, " ")
}

func TestAVerdictOutlivesWhateverEndsTheSearch(t *testing.T) {
	for note, end := range map[string]func(cancel func()) error{
		"interrupted":         func(cancel func()) error { cancel(); return context.Canceled },
		"no room":             func(func()) error { return errors.New("no room") },
		"check/judge_test.go": func(func()) error { return []error{}[len(t.Name())] },
	} {
		for _, test := range []struct {
			found, accepted []string
			want            string
		}{
			{nil, nil, "unknown"},
			{[]string{"kernel"}, nil, "kernel"},
			// Another cause may have been next, so the gate must not pass.
			{[]string{"kernel"}, []string{"kernel", "unknown"}, "unknown kernel"},
		} {
			ctx, cancel := context.WithCancel(t.Context())
			c := newFakeCheck(t, Spec{}, leaksKernel)
			for _, name := range test.accepted {
				c.Accept = append(c.Accept, report.Accept{Variation: name, Reason: "known"})
			}
			c.stages.explain = func(context.Context, pair, *diffing.Result) ([]report.Finding, error) {
				for _, name := range test.found {
					c.onFound(finding(name))
				}
				return nil, end(cancel)
			}
			r := c.run(ctx)
			if cancel(); r.ExitStatus() != report.ExitFail || r.Error != nil || causes(r) != test.want || !strings.Contains(r.Notes[0], note) {
				t.Errorf("%s, %+v: %+v", note, test, r)
			}
		}
	}
}

func TestAnInterruptionJustAfterTheComparisonKeepsTheVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := newFakeCheck(t, Spec{}, leaksKernel)
	c.observer.Failing = func(*report.Report) { cancel() }
	c.stages.explain = func(ctx context.Context, _ pair, _ *diffing.Result) ([]report.Finding, error) { return nil, ctx.Err() }
	if r := c.run(ctx); r.ExitStatus() != report.ExitFail || r.Artifacts[0].Status != report.Different {
		t.Errorf("%+v", r)
	}
}

func TestTheObserverHearsWhatIsCertainInTheOrderOfTheReport(t *testing.T) {
	for accepted, want := range map[string][]string{
		"":               {"", "umask", "umask home"},
		variations.Umask: {"home"},
	} {
		c := newFakeCheck(t, Spec{}, leaksKernel)
		if accepted != "" {
			c.Accept = []report.Accept{{Variation: accepted, Reason: "known"}}
		}
		var heard []string
		c.observer.Failing = func(r *report.Report) { heard = append(heard, causes(r)) }
		c.stages.explain = func(context.Context, pair, *diffing.Result) ([]report.Finding, error) {
			c.onFound(finding("umask"))
			c.onFound(finding("home"))
			return []report.Finding{finding("kernel"), finding("home"), finding("umask")}, nil
		}
		r := c.run(t.Context())
		if !slices.Equal(heard, want) || len(r.Findings) != 3 || !strings.HasPrefix(causes(r), want[len(want)-1]+" kernel") {
			t.Errorf("accepting %q: heard %q, and then %q", accepted, heard, causes(r))
		}
	}
}

func TestArtifactsBearTheirSums(t *testing.T) {
	r := newFakeCheck(t, Spec{}, sound).run(t.Context())
	if want := fmt.Sprintf("%x", sha256.Sum256([]byte(sound(nil)))); r.Artifacts[0].SHA256 != want {
		t.Errorf("%+v", r.Artifacts)
	}
}

func TestALeakOfAThirdBuildJoinsThoseOfThePair(t *testing.T) {
	known := []report.Accept{{Variation: "kernel", Reason: "a"}, {Variation: "random", Reason: "b"}, {Variation: "home", Reason: "stale"}}
	c := newFakeCheck(t, Spec{Accept: known}, func(b *build.Build) string { return fmt.Sprint(b.Seed, leaksKernel(b)) })
	c.stages.probe = func(context.Context) ([]probe.Suspect, error) { return []probe.Suspect{{Seed: 7}}, nil }
	c.stages.explain = func(_ context.Context, builds pair, _ *diffing.Result) ([]report.Finding, error) {
		return []report.Finding{finding(map[string]string{"second": "kernel", "third": "random"}[builds.second.Name])}, nil
	}
	if r := c.run(t.Context()); !r.AllAccepted() || causes(r) != "random kernel" || !slices.Equal(r.UnusedAccepts, known[2:]) {
		t.Errorf("%+v", r)
	}
}
