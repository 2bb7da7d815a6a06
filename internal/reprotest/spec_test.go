package reprotest

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/variations"
)

func TestSpecSets(t *testing.T) {
	for _, c := range []struct{ lists, want string }{
		{"home,time timezone -time", "home timezone"},
		{"+all -all,kernel", "kernel"},
		{"@umask,,+aslr", "umask aslr"},
		{"user_group.available+=salsa-ci,domain_host.use_sudo=1", "domain_host user_group"},
		{"\nhome\nlocales.locale=fr_CH.UTF-8", "home locales"},
		{"domain_host.use_sudo++", "domain_host"},
	} {
		s, err := parseSpec(strings.Split(c.lists, " ")...)
		if got := strings.Join(s.names(), " "); err != nil || got != c.want {
			t.Errorf("%q: got %q, %v; want %q", c.lists, got, err, c.want)
		}
	}
}

func TestAllIsReprotestsOwn(t *testing.T) {
	for actions, want := range map[string]int{"+all": 14, "+all,+extra": len(variations.Names()), "+all,+extra,-extra": 14, "+extra,-all,home": 1} {
		if s, err := parseSpec(actions); err != nil || len(s.names()) != want {
			t.Errorf("%q: got %q, %v; want %d variations", actions, s.names(), err, want)
		}
	}
}

func TestSpecParameters(t *testing.T) {
	for actions, want := range map[string]string{
		"environment.variables+=A;B=x-y+z,environment.variables+=A":          "REPROTEST_CAPTURE_ENVIRONMENT A B=x-y+z",
		"environment.variables=A;B;C,environment.variables-=B":               "A C",
		"environment.variables=A,+environment":                               "A",
		"environment.variables=A,@environment":                               "REPROTEST_CAPTURE_ENVIRONMENT",
		"environment.variables=A,-all,environment.variables+=B,+environment": "REPROTEST_CAPTURE_ENVIRONMENT B",
	} {
		s, err := parseSpec(actions)
		if got := strings.Join(s.params[paramVariables], " "); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", actions, got, err, want)
		}
	}
}

func TestSpecRefused(t *testing.T) {
	for actions, want := range map[string]string{
		"-timezone":                 "leaves no variation on",
		"+all,-all":                 "leaves no variation on",
		"+all,-timezones":           `unknown variation "timezones"`,
		"+all,-":                    "unknown variation",
		"build-path":                "neither a variation nor a parameter",
		"kernel.release=1":          "neither a variation nor a parameter",
		"time.faketimes=":           "cannot read",
		"time.faketimes++":          "cannot read",
		"build_path.path=here":      "ABSOLUTE",
		"domain_host.use_sudo=true": "takes a number",
	} {
		if _, err := parseSpec(actions); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", actions, err, want)
		}
	}
}

func TestVariableTemplates(t *testing.T) {
	for template, want := range map[string]variable{
		"A":          {name: "A", value: capturedValue},
		"A=":         {name: "A", unset: true},
		"A=.{0}":     {name: "A"},
		`A=x\x2cy=z`: {name: "A", value: "x,y=z"},
	} {
		if got, err := parseVariable(template); err != nil || got != want {
			t.Errorf("%q: got %+v, %v; want %+v", template, got, err, want)
		}
	}
	for _, template := range []string{`PID=\d{1,6}`, `(GO|PYTHON|)PATH=(/\w{3,12}){1,4}(:(/\w{3,12}){1,4}){0,4}`, `[A-C]+_X?=[^a-z]*\.[,-/]`} {
		got, err := parseVariable(template)
		if err != nil || !regexp.MustCompile("^"+template+"$").MatchString(got.name+"="+got.value) {
			t.Errorf("%q: %+v does not match; %v", template, got, err)
		}
	}
	for _, template := range []string{"=x", "A=(", `A=\x00`, "A=(abcdefgh){1000}"} {
		if got, err := parseVariable(template); err == nil {
			t.Errorf("%q gave %+v", template, got)
		}
	}
}

func FuzzSpec(f *testing.F) {
	f.Add(`+all,-time,environment.variables+=A=\w{2};B=,@home`)
	f.Fuzz(func(t *testing.T, actions string) {
		s, err := parseSpec(actions)
		if err != nil {
			return
		}
		e, err := newExperiment("", s)
		if err == nil && (len(e.varied) == 0 || slices.ContainsFunc(e.added, func(pair string) bool { return pair[0] == '=' })) {
			t.Errorf("accepted %+v", e)
		}
	})
}
