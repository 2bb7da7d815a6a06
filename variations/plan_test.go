package variations

import (
	"io/fs"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sandrepro/sandrepro/sandbox"
)

func workstation() Request {
	return Request{Vary: Names(), Scratch: "/scratch", Project: "widget", Host: Host{
		Abilities: sandbox.Abilities{NoASLR: true, ASLR: true, CPUs: 4, CPUID: true, Addresses: true},
		Release:   "6.8.0-45-generic",
		Files:     fstest.MapFS{"bin/bash": {}, "bin/dash": {}, "bin/sh": {Mode: fs.ModeSymlink, Data: []byte("dash")}, "etc/localtime": {}, zoneFolder[1:] + westZone: {}, zoneFolder[1:] + eastZone: {}},
		User:      sandbox.User{UID: 1000, GID: 1000, Name: "ada", Group: "ada", Shell: "/bin/zsh"},
		Locale:    Locale{Name: "fr_FR.UTF-8"},
	}}
}

func policyOf(plan *Plan, second ...string) sandbox.Policy {
	return plan.Values(second...).Setting(nil).Policy
}

func statusOf(plan *Plan, name string) Status { return plan.Statuses()[slices.Index(Names(), name)] }

func TestEachVariationChangesTheSettingAlone(t *testing.T) {
	plan := NewPlan(workstation())
	env := []string{"PATH=/usr/bin", "A=1"}
	for _, name := range Names() {
		setting := plan.Values(name).Setting(env)
		if reflect.DeepEqual(setting, plan.Values().Setting(env)) {
			t.Errorf("%s changes nothing", name)
		}
		if err := setting.Policy.Validate(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if !slices.Equal(plan.Varied(), Names()) {
		t.Errorf("varied: %v", plan.Varied())
	}
}

func TestSkippedVariationsAreHeldEqual(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		request := workstation()
		request.Vary = slices.DeleteFunc(Names(), func(string) bool { return random.IntN(2) == 0 })
		plan := NewPlan(request)
		skipped := slices.DeleteFunc(Names(), func(name string) bool { return slices.Contains(request.Vary, name) })
		if !reflect.DeepEqual(plan.Values().Setting(nil), plan.Values(skipped...).Setting(nil)) {
			t.Fatalf("skipping %v leaves a difference", skipped)
		}
		for _, canary := range plan.Canaries() {
			if slices.Contains(skipped, canary.Variation) {
				t.Fatalf("%v is the canary of a skipped variation", canary)
			}
		}
	}
}

func TestCanariesDifferInEveryPartAndInLength(t *testing.T) {
	parts := func(s string) []string {
		return strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(" .-/", r) })
	}
	for _, project := range []string{"widget", "/", "quillon_checkout", strings.Repeat("p", 27)} {
		for _, release := range []string{"6.8.0", "6.18.2", "odd"} {
			request := workstation()
			request.Project, request.Host.Release = project, release
			for _, c := range NewPlan(request).Canaries() {
				if slices.Contains([]string{NumCPUs, Umask, Resources, Timezone, Shell, Scheduling, Locales}, c.Variation) || c.Field == "shell" || strings.HasSuffix(c.Field, "id") && c.Variation == DomainHost {
					continue // These have only so many values.
				}
				first, second := parts(strings.TrimPrefix(c.First, "/scratch")), parts(strings.TrimPrefix(c.Second, "/scratch"))
				if len(c.First) == len(c.Second) || slices.ContainsFunc(first, func(part string) bool { return slices.Contains(second, part) }) {
					t.Errorf("%v are too alike", c)
				}
			}
		}
	}
}

func TestClocksDifferInEveryCalendarField(t *testing.T) {
	west, east := time.FixedZone("", -12*3600), time.FixedZone("", 14*3600)
	for shift, layouts := range map[time.Duration]string{longShift: "2006 01 02 Mon 15 03 04 05", shortShift: "02 Mon 15 03 04 05"} {
		start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
		for at := start; at.Year() < 2032; at = at.Add(5*time.Hour + 7*time.Minute + 11*time.Second) {
			for layout := range strings.FieldsSeq(layouts) {
				if at.Format(layout) == at.Add(shift).Format(layout) || at.In(west).Format(layout) == at.Add(shift).In(east).Format(layout) {
					t.Fatalf("%q is equal at %s and %s later", layout, at, shift)
				}
			}
		}
	}
}

func TestGivenValuesAreTheFirstAndTheSecondStillDiffers(t *testing.T) {
	request := workstation()
	second := NewPlan(request).Values(Names()...).Setting(nil).Policy
	request.Given = Given{Name: second.Name, Uname: second.Uname, NumCPUs: second.NumCPUs, Umask: second.Umask}
	request.Given.Uname["machine"] = "i686"
	plan := NewPlan(request)
	a, b := policyOf(plan), policyOf(plan, Names()...)
	if a.Name != second.Name || !reflect.DeepEqual(a.Uname, request.Given.Uname) || a.NumCPUs != second.NumCPUs || *a.Umask != *second.Umask {
		t.Errorf("the first build has %+v", a)
	}
	for _, field := range []string{"release", "version", "domainname"} {
		if a.Uname[field] == b.Uname[field] {
			t.Errorf("%s is %q on both sides", field, a.Uname[field])
		}
	}
	if a.Name == b.Name || a.NumCPUs == b.NumCPUs || *a.Umask == *b.Umask || b.Uname["machine"] != "i686" {
		t.Errorf("the second build has %+v", b)
	}
}

func TestTheFirstFolderKeepsOnlyAPlainName(t *testing.T) {
	for project, want := range map[string]string{"hello-2.10+dfsg~rc1": "hello-2.10+dfsg~rc1", "café": "café", "My Project (2)": "pipit"} {
		request := workstation()
		request.Project = project
		if got := NewPlan(request).Values().BuildPath; got != "/scratch/wrenlow/"+want {
			t.Errorf("%s is built in %s", project, got)
		}
	}
}

func TestCPUCounts(t *testing.T) {
	for cpus, want := range map[int][2]int{1: {1, 4}, 2: {1, 4}, 4: {1, 4}, 5: {2, 5}, 64: {32, 64}, 4096: {512, 1024}} {
		request := workstation()
		request.Host.CPUs = cpus
		plan := NewPlan(request)
		if got := [2]int{policyOf(plan).NumCPUs, policyOf(plan, NumCPUs).NumCPUs}; got != want {
			t.Errorf("%d CPUs give %v, want %v", cpus, got, want)
		}
	}
}

func TestRootKeepsItsName(t *testing.T) {
	request := workstation()
	request.Host.User = sandbox.User{Name: "root", Group: "root"}
	plan := NewPlan(request)
	if first, second := policyOf(plan).User, policyOf(plan, UserGroup).User; first.Name != "root" || first.Group != "root" || second.UID == 0 {
		t.Errorf("the users are %+v and %+v", first, second)
	}
}

func TestWhatAMachineCannotDoIsSaid(t *testing.T) {
	request := workstation()
	request.Host.NoASLR, request.Host.Files, request.Network = false, nil, true
	request.Host.Locale, request.Host.NoLocale = Locale{}, "none is installed"
	plan := NewPlan(request)
	for name, want := range map[string]Status{
		ASLR:     {Unheld: true, Limit: "forbids"},
		Locales:  {Limit: "none is installed"},
		Timezone: {Varied: true, Limit: "tzdata"},
		Time:     {Varied: true, Limit: "month and year"},
	} {
		if got := statusOf(plan, name); got.Varied != want.Varied || got.Unheld != want.Unheld || !strings.Contains(got.Limit, want.Limit) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if policyOf(plan).NoASLR {
		t.Error("the first build asks for what the machine forbids")
	}
}

func TestInheritedVariablesFollowTheirVariation(t *testing.T) {
	caller := []string{"HOSTNAME=real", "LC_TIME=de_DE", "LANGUAGE=de", "GOMAXPROCS=9", "MAKEFLAGS=-s -j9 V=-j1x", "SUDO_USER=ada", "TZ=UTC"}
	env := NewPlan(workstation()).Values().Setting(caller).Env
	for name, want := range map[string]string{
		"HOSTNAME": "larkmoor", "LC_TIME": "", "LANGUAGE": "", "GOMAXPROCS": "1", "OMP_NUM_THREADS": "",
		"MAKEFLAGS": "-s -j1 V=-j1x", "SUDO_USER": "", "TZ": westZone, "PATH": "/bin:/usr/bin:/opt/yarrowby/bin",
	} {
		if got, _ := env.Lookup(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if caller[0] != "HOSTNAME=real" {
		t.Error("the caller's environment was changed")
	}
}

func TestSelect(t *testing.T) {
	if got, err := Select([]string{Umask, Time, Home}, []string{Home}); err != nil || !slices.Equal(got, []string{Time, Umask}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, refused := range [][2][]string{{{"moon"}, nil}, {nil, {"moon"}}, {{}, nil}, {nil, Names()}} {
		if got, err := Select(refused[0], refused[1]); err == nil {
			t.Errorf("%v gives %v", refused, got)
		}
	}
}

func TestAMildVariationDropsOnlyItsBoldValues(t *testing.T) {
	request := workstation()
	request.Host.CPUs = 2
	bold := NewPlan(request)
	if !slices.Contains(bold.Bold(), Umask) || slices.Contains(bold.Bold(), Kernel) {
		t.Fatalf("bold: %v", bold.Bold())
	}
	for _, name := range bold.Bold() {
		request.Mild = []string{name}
		mild := NewPlan(request)
		status, optional := statusOf(mild, name), table[slices.Index(Names(), name)].optional
		if reflect.DeepEqual(mild.Values(name).Setting(nil), bold.Values(name).Setting(nil)) || slices.Contains(mild.Bold(), name) ||
			status.Varied == optional || !strings.Contains(status.Limit, "broke the build") {
			t.Errorf("%s: %+v", name, status)
		}
	}
}

func TestWhatNamesARunOrATerminalDiffersAndTheCommitDoesNot(t *testing.T) {
	plan := NewPlan(workstation())
	caller := []string{"BUILD_NUMBER=41", "TERM=xterm-256color", "COLUMNS=137", "GITHUB_SHA=abc"}
	first, second := plan.Values().Setting(caller).Env, plan.Values(Environment).Setting(caller).Env
	for name, differs := range map[string]bool{
		"BUILD_NUMBER": true, "GITHUB_RUN_ID": true, "TERM": true, "COLUMNS": true, "LINES": true, "GITHUB_SHA": false, "BUILD_ID": false,
	} {
		a, _ := first.Lookup(name)
		if b, _ := second.Lookup(name); (a != b) != differs {
			t.Errorf("%s is %q and %q", name, a, b)
		}
	}
}
