package reprotest

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// review refuses the flags that cannot be honoured, and returns a note for each
// that has no meaning here.
func (a *arguments) review() (notes []string, err error) {
	// -d and --debug are the null backend's own, and only make it talk.
	backendFlags := slices.DeleteFunc(slices.Clone(a.backend), func(word string) bool { return word == "null" || word == "-d" || word == "--debug" })
	verdictFlag := slices.IndexFunc(a.diffoscopeArgs, func(arg string) bool {
		return !slices.Contains([]string{"--debug", "--progress", "--no-progress", "--exclude-directory-metadata", "--exclude-directory-metadata=yes"}, arg)
	})
	switch {
	case len(a.backend) > 0 && a.backend[0] != "null":
		return nil, fmt.Errorf("the backend %q is not supported, only null is: to build in another system, "+
			"name its folder with --root DIR; if this is one more artifact, quote it together with the others", a.backend[0])
	case len(backendFlags) > 0:
		return nil, fmt.Errorf("the null backend takes no %q: put flags before the --", backendFlags[0])
	case verdictFlag >= 0:
		return nil, fmt.Errorf("--diffoscope-arg=%s cannot be honoured, since the comparison is built in: "+
			"use --report FILE for other formats, or run diffoscope on the --store-dir", a.diffoscopeArgs[verdictFlag])
	case filepath.Base(a.diffoscope) != "diffoscope":
		return nil, fmt.Errorf("--diffoscope=%s cannot be honoured, since the comparison is built in: run it on the --store-dir", a.diffoscope)
	case a.presetExpression != "_":
		return nil, errors.New("--auto-preset-expr is Python, which is not run here: use -c, --append-build-command or the --testbed flags")
	case a.flags.Changed("control-build"):
		return nil, errors.New(`--control-build is not supported, since causes are found by watching both builds: compare stored ones with "sandrepro diff"`)
	case a.flags.Changed("env-build"):
		return nil, errors.New("--env-build is not supported: name the variables with --variations=environment.variables+=NAME")
	case a.autoBuild && len(a.extraBuilds) > 0:
		return nil, errors.New("--auto-build and --extra-build exclude each other: leave out --auto-build, as every run names the causes")
	case a.flags.Changed("min-cpus") && a.minCPUs < 1:
		return nil, errors.New("--min-cpus must be 1 or more")
	case a.timeout < 0:
		return nil, errors.New("the timeout is negative: give 0 for none")
	case a.root != "" && a.testbedInit+a.testbedBuildPre != "":
		return nil, errors.New("--testbed-init and --testbed-build-pre would run on this machine, not in the --root: set the root up first")
	}
	for _, idle := range [][2]string{
		{"host-distro", "nothing is installed for the builds"},
		{"diffoscope", "the comparison is built in"},
		{"diffoscope-arg", "the comparison is built in"},
	} {
		if a.flags.Changed(idle[0]) {
			notes = append(notes, meaningless("--"+idle[0], idle[1]))
		}
	}
	if len(a.backend) > 1 {
		notes = append(notes, meaningless(strings.Join(a.backend, " "), "there is no backend to debug"))
	}
	return notes, nil
}

func meaningless(flag, reason string) string { return flag + " has no meaning here: " + reason }
