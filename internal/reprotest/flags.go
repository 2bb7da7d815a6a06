package reprotest

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// arguments is a command line as it was typed, with the config file's merged in.
type arguments struct {
	positional []string
	backend    []string
	flags      *pflag.FlagSet

	help       bool
	configFile string
	verbosity  int

	sourceRoot, sourcePattern   string
	buildCommand, appendCommand string
	storeDir                    string
	variations                  string
	vary, dontVary, extraBuilds []string
	autoBuild                   bool
	minCPUs                     int

	diffoscope     string
	diffoscopeArgs []string
	noDiffoscope   bool

	testbedPre, testbedInit, testbedBuildPre string
	presetExpression                         string
	noCleanOnError, dryRun, printSudoers     bool

	reports, writable, include []string
	root                       string
	network                    bool
	timeout                    time.Duration
}

func (a *arguments) newFlagSet() *pflag.FlagSet {
	f := pflag.NewFlagSet("reprotest", pflag.ContinueOnError)
	f.SetOutput(io.Discard)
	f.SortFlags = false

	f.StringVarP(&a.buildCommand, "build-command", "c", "", "shell `COMMANDS` that build, or auto for a Debian or RPM source")
	f.StringVar(&a.appendCommand, "append-build-command", "", "`WORDS` to add to the build command")
	f.StringVarP(&a.sourceRoot, "source-root", "s", "", "the source's `PATH` (default .)")
	f.StringVar(&a.sourcePattern, "source-pattern", "", "copy only what these shell `PATTERNS` match")
	f.StringVar(&a.storeDir, "store-dir", "", "keep the artifacts in `DIR`, which must be new or empty")
	f.StringVarP(&a.configFile, "config-file", "f", "", "read flags from `FILE`, or from a folder's .reprotestrc")
	f.StringVar(&a.variations, "variations", "+all", "`ACTIONS` that make the set of variations, starting from none")
	f.StringArrayVar(&a.vary, "vary", nil, "more `ACTIONS`, such as -time,+kernel (repeatable)")
	f.StringArrayVar(&a.extraBuilds, "extra-build", nil, "one more experiment, with these `ACTIONS` on top (repeatable)")
	f.BoolVar(&a.autoBuild, "auto-build", false, "name the variations at fault, as every run does")
	f.IntVar(&a.minCPUs, "min-cpus", 0, "the first build sees `N` CPUs, or all where there are fewer")
	f.IntVar(&a.verbosity, "verbosity", 0, "from `LEVEL` 1 on, stream the builds' logs")
	f.CountVarP(&a.verbosity, "verbose", "v", "raise the verbosity by one")
	f.BoolVar(&a.noDiffoscope, "no-diffoscope", false, "store the report as NAME.diff, not NAME.diffoscope.out")
	f.StringVar(&a.testbedPre, "testbed-pre", "", "shell `COMMANDS` to run first in a copy of the source, outside the sandbox")
	f.StringVar(&a.testbedInit, "testbed-init", "", "shell `COMMANDS` to run once, outside the sandbox")
	f.StringVar(&a.testbedBuildPre, "testbed-build-pre", "", "shell `COMMANDS` to run before each build, outside the sandbox")
	f.BoolVar(&a.noCleanOnError, "no-clean-on-error", false, "keep the builds' folders if there is no verdict")
	f.BoolVar(&a.dryRun, "dry-run", false, "say what would be done, and stop")

	f.StringArrayVar(&a.reports, "report", nil, "also write a report to `FILE`, as check does (repeatable)")
	f.StringVar(&a.root, "root", "", "build in the system at `DIR`")
	f.BoolVar(&a.network, "network", false, "allow the network from the start")
	f.StringArrayVar(&a.writable, "fs-write", nil, "let the builds write to `PATH` (repeatable)")
	f.StringArrayVar(&a.include, "include", nil, "paths that match `GLOB` are inputs, though they look built (repeatable)")
	f.DurationVar(&a.timeout, "timeout", 0, "end a build after this `DURATION`")
	f.BoolVarP(&a.help, "help", "h", false, "show this help")

	// These are known only so that each gets a proper answer.
	answered := pflag.NewFlagSet("", pflag.ContinueOnError)
	answered.StringArrayVar(&a.dontVary, "dont-vary", nil, "")
	answered.StringVar(&a.diffoscope, "diffoscope", "diffoscope", "")
	answered.StringArrayVar(&a.diffoscopeArgs, "diffoscope-arg", nil, "")
	answered.StringVar(&a.presetExpression, "auto-preset-expr", "_", "")
	answered.BoolVar(&a.printSudoers, "print-sudoers", false, "")
	answered.String("host-distro", "", "")
	answered.String("control-build", "", "")
	answered.Bool("env-build", false, "")
	answered.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	f.AddFlagSet(answered)

	var names []string
	f.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	f.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(complete(name, names))
	})
	return f
}

// complete expands a prefix of just one of the names, as Python's argparse does.
func complete(prefix string, names []string) string {
	var matches []string
	for _, name := range names {
		if strings.HasPrefix(name, prefix) {
			matches = append(matches, name)
		}
	}
	if len(matches) == 1 {
		return matches[0]
	}
	return prefix
}

// parseArguments reads the command line, and the config file that it names.
func parseArguments(argv []string) (*arguments, error) {
	a, err := parseFlags(argv)
	if err != nil || a.configFile == "" {
		return a, err
	}
	configured, err := readConfig(a.configFile, new(arguments).newFlagSet())
	if err != nil {
		return nil, err
	}
	return parseFlags(append(configured, argv...))
}

func parseFlags(argv []string) (*arguments, error) {
	a := &arguments{}
	a.flags = a.newFlagSet()
	if err := a.flags.Parse(argv); err != nil {
		return nil, err
	}
	// The backend's words come after "--", or after the two that name the build.
	words := a.flags.Args()
	split := min(len(words), 2)
	if dash := a.flags.ArgsLenAtDash(); dash >= 0 {
		split = min(split, dash)
	}
	a.positional, a.backend = words[:split], words[split:]
	return a, nil
}

// usage describes the command line.
func usage() string {
	return fmt.Sprintf(`Usage:
  sandrepro reprotest [FLAGS] [-c COMMAND] SOURCE [PATTERN] [-- null]
  sandrepro reprotest [FLAGS] [-s SOURCE] COMMAND [PATTERN] [-- null]

Takes reprotest's command line, and answers with the diagnosis of "check".
SOURCE is a folder, a .dsc or a .src.rpm. PATTERN holds shell patterns for the
artifacts. Debian and RPM sources need neither COMMAND nor PATTERN.

Flags:
%s`, new(arguments).newFlagSet().FlagUsages())
}
