package reprotest

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// experiment is one build that reprotest would set against its control build.
type experiment struct {
	// name is also that of its folder in the store.
	name         string
	varied, held []string
	// added and unset change the second build's environment.
	added variations.Env
	unset []string
	// These are the user's own second sides, where they are not zero.
	locale, clock, path string
	cpus                int
	notes               []string
}

// experiments returns the main experiment, and one for each --extra-build.
func (a *arguments) experiments() ([]experiment, error) {
	main := append([]string{a.variations}, a.vary...)
	for _, list := range a.dontVary {
		main = append(main, "-"+strings.ReplaceAll(list, ",", ",-"))
	}
	var all []experiment
	for i, extra := range append([]string{""}, a.extraBuilds...) {
		s, err := parseSpec(slices.DeleteFunc(append(slices.Clone(main), extra), func(list string) bool { return list == "" })...)
		if err != nil {
			return nil, err
		}
		e, err := newExperiment("experiment-"+strconv.Itoa(i+1), s)
		if err != nil {
			return nil, err
		}
		all = append(all, e)
	}
	return all, nil
}

func newExperiment(name string, s spec) (experiment, error) {
	e := experiment{name: name, varied: s.names(), held: bisect.Without(variations.Names(), s.names())}
	for _, template := range s.params[paramVariables] {
		v, err := parseVariable(template)
		if err != nil {
			return experiment{}, err
		}
		if v.unset {
			e.unset = append(e.unset, v.name)
		} else {
			e.added.Set(v.name, v.value)
		}
	}
	// reprotest draws one by chance. The first makes a run repeatable.
	first := func(param string) string {
		values := append(slices.Clone(s.params[param]), "")
		if len(values) > 2 {
			e.notes = append(e.notes, fmt.Sprintf("of %s, %s was used", param, values[0]))
		}
		return values[0]
	}
	e.locale, e.clock, e.path = first(paramLocales), first(paramFakeTimes), first(paramPath)
	if count := first(paramCPUs); count != "" {
		if e.cpus, _ = strconv.Atoi(count); e.cpus < 1 || e.cpus > sandbox.MaxCPUs {
			return experiment{}, fmt.Errorf("%s takes a number from 1 to %d, not %q", paramCPUs, sandbox.MaxCPUs, count)
		}
	}
	for _, idle := range [][2]string{
		{paramUseSudo, "the host name is varied without privileges"},
		{paramUsers, "the second build's user is made up, and needs no account"},
		{paramAutoFakeTimes, "reprotest does not use it either"},
	} {
		if len(s.params[idle[0]]) > 0 {
			e.notes = append(e.notes, meaningless(idle[0], idle[1]))
		}
	}
	return e, nil
}

// secondSide returns the values that the user chose for the second build.
func (e experiment) secondSide(ctx context.Context, root string) (variations.Given, error) {
	values := variations.Given{Added: e.added, BuildPath: e.path, NumCPUs: e.cpus}
	if e.locale != "" {
		// A locale that cannot be loaded would vary nothing. locale(1) warns of one, and still succeeds.
		probe := exec.CommandContext(ctx, "locale", "charmap")
		var warnings strings.Builder
		probe.Env, probe.Stderr = append(probe.Environ(), "LC_ALL="+e.locale), &warnings
		if root == "" && (probe.Run() != nil || warnings.Len() > 0) {
			return values, fmt.Errorf("the locale %s is not installed: install it, or leave out %s", e.locale, paramLocales)
		}
		values.Locale.Name = e.locale
	}
	if e.clock != "" {
		// faketime(1) leaves the reading of its argument to date(1) as well.
		output, _ := exec.CommandContext(ctx, "date", "--date="+e.clock, "+%s").Output()
		seconds, err := strconv.ParseInt(strings.TrimSpace(string(output)), 10, 64)
		if err != nil {
			return values, fmt.Errorf("date(1) cannot read %q in %s: write it as @SECONDS, a date or +400days", e.clock, paramFakeTimes)
		}
		values.ClockShift = time.Until(time.Unix(seconds, 0))
	}
	return values, nil
}
