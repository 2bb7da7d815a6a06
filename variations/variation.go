package variations

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The names of the variations, which are also reprotest's.
const (
	Kernel       = "kernel"
	DomainHost   = "domain_host"
	Time         = "time"
	FileOrdering = "fileordering"
	NumCPUs      = "num_cpus"
	BuildPath    = "build_path"
	UserGroup    = "user_group"
	Home         = "home"
	ExecPath     = "exec_path"
	Locales      = "locales"
	Timezone     = "timezone"
	Umask        = "umask"
	ASLR         = "aslr"
	Environment  = "environment"
)

// variation is one way in which two machines differ.
type variation struct {
	name, summary string
	// choose picks the sides. What the user has given stays the first.
	choose func(Request) choice
	// apply makes a build see the values. It leaves unset ones as the host has them.
	apply func(Values, *Setting)
	// fields spells the values as a build would print them.
	fields func(Values) []field
}

// choice holds one variation's values, with the fields of all others unset.
type choice struct {
	// held is what both builds get when the variation is skipped. It stays as near
	// the host as it can, so that skipping helps a build that either side breaks.
	first, second, held Values
	// cannotVary and cannotHold give the reason where this machine falls short, and
	// partly says what stays equal though the variation is on.
	cannotVary, cannotHold, partly string
}

type field struct{ name, value string }

// table is in the order of application. The environment comes last, because it
// reorders the variables that the others set.
var table = [...]*variation{
	&kernel, &domainHost, &clock, &fileOrdering, &numCPUs, &buildPath, &userGroup,
	&home, &execPath, &locales, &timezone, &umask, &aslr, &environment,
}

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
