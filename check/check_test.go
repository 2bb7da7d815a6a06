package check

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/probe"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

func TestASoundBuildPassesAfterTwoBuildsSideBySide(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	r := newFakeCheck(t, Spec{}, func(b *build.Build) string { both.Done(); both.Wait(); return sound(b) }).run(t.Context())
	if r.Verdict != report.Reproducible || !slices.Equal(buildNames(r), []string{"first", "second"}) || r.Artifacts[0].Status != report.Identical {
		t.Errorf("%+v", r)
	}
}

func TestALeakIsExplainedAndNotAudited(t *testing.T) {
	c := newFakeCheck(t, Spec{Repeat: 3}, leaksKernel)
	c.stages.audit = func(context.Context) error { t.Error("audited"); return nil }
	r := c.run(t.Context())
	if r.ExitStatus() != report.ExitFail || len(r.Findings) != 1 || r.Findings[0].Variation != variations.Kernel {
		t.Errorf("%+v", r)
	}
}

func TestTheAuditCanRefuseAPass(t *testing.T) {
	for _, p := range []project{sound, leaksKernel} {
		c := newFakeCheck(t, Spec{Accept: []report.Accept{{Variation: variations.Kernel, Reason: "known"}}}, p)
		c.stages.audit = func(context.Context) error { return &report.Error{Cause: "inherited"} }
		if r := c.run(t.Context()); r.Verdict != report.CouldNotTell || r.Error.Kind != report.ErrorInherited {
			t.Errorf("%+v", r)
		}
	}
}

func TestRepeatsEndAtTheFirstDifference(t *testing.T) {
	var runs atomic.Int32
	c := newFakeCheck(t, Spec{Repeat: 9, Serial: true}, func(b *build.Build) string {
		if runs.Add(1) > 4 {
			return "other\n"
		}
		return sound(b)
	})
	r := c.run(t.Context())
	names := strings.Join(buildNames(r), ",")
	if r.ExitStatus() != report.ExitFail || !strings.Contains(names, "repeat 2") || strings.Contains(names, "repeat 3") || c.fake.most != 1 {
		t.Errorf("%s, %d at once: %+v", names, c.fake.most, r)
	}
}

func TestTheVariationThatBreaksABuildIsNamed(t *testing.T) {
	r := newFakeCheck(t, Spec{}, brokenBy(variations.Kernel)).run(t.Context())
	if r.Verdict != report.CouldNotTell || !slices.Equal(r.Error.Variations, []string{variations.Kernel}) || r.Error.Kind != report.ErrorVariation {
		t.Errorf("%+v", r.Error)
	}
	r = newFakeCheck(t, Spec{MaxBuilds: 5}, brokenBy(variations.Kernel)).run(t.Context())
	if len(r.Builds) > 5 || !strings.Contains(r.Error.Next, "--max-builds") {
		t.Errorf("%v: %+v", buildNames(r), r.Error)
	}
}

func TestABuildThatAlwaysFailsCostsOneMore(t *testing.T) {
	r := newFakeCheck(t, Spec{}, func(*build.Build) string { return "" }).run(t.Context())
	if len(r.Builds) != 3 || r.Error.Build != "first" || len(r.Error.Variations) > 0 {
		t.Errorf("%v: %+v", buildNames(r), r.Error)
	}
}

func TestBothBuildsGetAHiddenFolderThatOneMissed(t *testing.T) {
	r := newFakeCheck(t, Spec{}, func(b *build.Build) string {
		if b.Second != nil && b.Readable == nil {
			b.Trace.Denials = []sandbox.Denial{{Kind: sandbox.DeniedHidden, Target: "/tmp/tools/bin/cc"}}
			return ""
		}
		return "saw " + strings.Join(b.Readable, " ")
	}).run(t.Context())
	if r.Verdict != report.Reproducible || len(r.Builds) != 4 || r.Artifacts[0].Size != int64(len("saw /tmp/tools")) {
		t.Errorf("%+v", r)
	}
}

func TestBuildsThatWantOnePortRunInTurn(t *testing.T) {
	var c *fakeCheck
	c = newFakeCheck(t, Spec{Network: true}, func(b *build.Build) string {
		if !c.Serial {
			b.Trace.Denials = []sandbox.Denial{{Kind: sandbox.DeniedPort}}
			return ""
		}
		return sound(b)
	})
	if r := c.run(t.Context()); r.Verdict != report.Reproducible || len(r.Builds) != 4 || len(r.Notes) != 1 {
		t.Errorf("%+v", r)
	}
}

func TestTheReportComesBackMasked(t *testing.T) {
	const secret = "hunter2-of-the-vault"
	spec := Spec{Env: []string{"API_TOKEN=" + secret}}
	r := newFakeCheck(t, spec, func(b *build.Build) string { return secret + " " + leaksKernel(b) }).run(t.Context())
	if text := r.Findings[0].Places[0].First; strings.Contains(text, secret) || !strings.Contains(text, "***") {
		t.Errorf("shown: %q", text)
	}
}

func TestABuildThatFailsAsRootIsNoRace(t *testing.T) {
	r := newFakeCheck(t, Spec{Vary: []string{variations.Kernel, variations.UserGroup, variations.NumCPUs}}, func(b *build.Build) string {
		if b.Policy.User.UID == 0 {
			return ""
		}
		return sound(b)
	}).run(t.Context())
	if text := r.Error.Error(); !strings.Contains(text, "as root") || strings.Contains(text, "race") || len(r.Error.Variations) > 0 {
		t.Errorf("%+v", *r.Error)
	}
}

func TestAPanicInABuildIsAnErrorOfOurOwn(t *testing.T) {
	r := newFakeCheck(t, Spec{}, func(*build.Build) string { panic("oops") }).run(t.Context())
	if r.Verdict != report.CouldNotTell || r.Error.Kind != report.ErrorInternal {
		t.Errorf("%+v", r)
	}
}

func TestABolderValueCostsNoVerdict(t *testing.T) {
	for want, p := range map[report.Verdict]project{report.Reproducible: sound, report.Unreproducible: leaksKernel} {
		r := newFakeCheck(t, Spec{}, func(b *build.Build) string {
			if *b.Values.Umask&0o004 != 0 {
				return ""
			}
			return p(b)
		}).run(t.Context())
		umask := r.Variations[slices.Index(variations.Names(), variations.Umask)]
		if r.Verdict != want || !umask.Varied || !strings.Contains(umask.Reason, "broke the build") {
			t.Errorf("%+v: %+v", umask, r)
		}
	}
	// No milder value helps this one.
	if r := newFakeCheck(t, Spec{}, brokenBy(variations.Umask)).run(t.Context()); r.Error == nil || r.Error.Kind != report.ErrorVariation {
		t.Errorf("%+v", r)
	}
}

func TestAVariationWithoutEffectUndoesOnlyAPass(t *testing.T) {
	for want, p := range map[report.Verdict]project{report.CouldNotTell: sound, report.Unreproducible: leaksKernel} {
		c := newFakeCheck(t, Spec{}, p)
		c.stages.confirm = func(plan *variations.Plan, _ context.Context, _ []string, _ string) (*variations.Plan, error) {
			return plan, &variations.UnseenError{Names: []string{variations.Home}}
		}
		if r := c.run(t.Context()); r.Verdict != want {
			t.Errorf("%+v", r)
		}
	}
}

func TestOnlyAThirdBuildThatDiffersUndoesAPass(t *testing.T) {
	for third, want := range map[string]report.Verdict{"text\n": report.Reproducible, "": report.Reproducible, "other\n": report.Unreproducible} {
		c := newFakeCheck(t, Spec{}, func(b *build.Build) string {
			if b.Seed == 7 {
				return third
			}
			return sound(b)
		})
		c.stages.probe = func(context.Context) ([]probe.Suspect, error) { return []probe.Suspect{{Seed: 6}, {Seed: 7}}, nil }
		if r := c.run(t.Context()); r.Verdict != want || len(r.Builds) != 4 || len(r.Artifacts) != 1 {
			t.Errorf("%q: %+v", third, r)
		}
	}
}

func TestASuspectIsBuiltAgainUntilItsChanceHasCome(t *testing.T) {
	seeded := 0
	c := newFakeCheck(t, Spec{}, func(b *build.Build) string {
		if b.Seed != 0 {
			if seeded++; seeded == 3 {
				return "other\n"
			}
		}
		return sound(b)
	})
	c.stages.probe = func(context.Context) ([]probe.Suspect, error) {
		return []probe.Suspect{{Seed: 7, Output: c.judged.first.Dir + "/out"}}, nil
	}
	if r := c.run(t.Context()); r.Verdict != report.Unreproducible || len(r.Builds) != 5 {
		t.Errorf("%+v", r)
	}
}
