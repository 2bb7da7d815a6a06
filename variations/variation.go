// Package variations says how two builds of one source are made to differ.
//
// Each variation is one file, and has two sides. A [Plan] chooses the sides for one
// machine. [Plan.Values] mixes them for one build, and [Values.Setting] turns that mix
// into a sandbox policy and an environment.
//
// Each side's value is a [Canary]: plausible, found nowhere else, and unlike the
// other side's, so that finding it in an artifact names the leak.
package variations

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// table is in the order of application. The environment comes last, because it
// reorders the variables that the others set.
var table = [...]*variation{
	&kernel,
	&domainHost,
	&clock,
	&fileOrdering,
	&numCPUs,
	&cpuModel,
	&resources,
	&fileSystem,
	&buildPath,
	&userGroup,
	&home,
	&execPath,
	&locales,
	&timezone,
	&umask,
	&aslr,
	&vcs,
	&shell,
	&scheduling,
	&environment,
}

// variation is one way in which two machines differ.
type variation struct {
	name, summary string
	// choose picks the sides. What the user has given stays the first.
	choose func(Request) choice
	// optional marks one that is held equal if it breaks a build. widening names the
	// part of any other that is, which choose then leaves out. See [Request.Mild].
	optional bool
	widening string
	// unprinted marks one whose fields only describe its sides, and so are no canaries.
	unprinted bool
}

// choice holds all the values that a variation can take on one machine.
type choice struct {
	first, second side
	// held is what both builds get when the variation is skipped. It stays as near
	// the host as it can, so that skipping helps a build that either side breaks.
	held side
	// pinned is the same on every host. A change to it changes what users build.
	pinned side
	// thirds, if set, gives the values that matter and that the pair lacks.
	thirds func(context.Context) []side
	// probe is a line of sh that prints what a build sees, and so tells the sides apart.
	// It is empty where they lie in the copy of the source, and not in the sandbox.
	probe string
	// cannotVary, cannotHold and cannotPin give the reason where this machine falls
	// short, and partly says what stays equal though the variation is on.
	cannotVary, cannotHold, cannotPin, partly string
}

// side is one value of a variation. The zero side shows the host as it is.
type side struct {
	// fields spells the value as a build would print it, the most telling part first.
	fields []field
	// apply makes a build see the value, through every channel.
	apply func(*Setting)
}

// fixed is for thirds that take no work to find.
func fixed(thirds ...side) func(context.Context) []side {
	return func(context.Context) []side { return thirds }
}

type field struct{ name, value string }

// Names lists the variations.
func Names() []string {
	names := make([]string, len(table))
	for i, v := range table {
		names[i] = v.name
	}
	return names
}

// Select returns the variations in vary, or all if vary is nil, less those in
// skip. It refuses an unknown name and an empty result.
func Select(vary, skip []string) ([]string, error) {
	for _, name := range slices.Concat(vary, skip) {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("unknown variation %q: use one of %s", name, strings.Join(Names(), ", "))
		}
	}
	selected := slices.DeleteFunc(Names(), func(name string) bool {
		return slices.Contains(skip, name) || vary != nil && !slices.Contains(vary, name)
	})
	if len(selected) == 0 {
		return nil, errors.New("no variation is left, so the builds would prove nothing: vary at least one")
	}
	return selected, nil
}

// sides returns two values that differ, of which the first is the given one if
// there is any.
func sides[T comparable](given, first, second T) (T, T) {
	var unset T
	switch given {
	case unset:
		return first, second
	case second:
		return given, first
	}
	return given, second
}
