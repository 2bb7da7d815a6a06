package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/config"
	"github.com/sandrepro/sandrepro/internal/debian"
	"github.com/sandrepro/sandrepro/internal/progress"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

func newCheckCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [SOURCE] [flags] [-- COMMAND...]",
		Short: "Build twice, compare, and name the leaks",
		Long: `Copy SOURCE twice, run COMMAND in both copies with every variation on its own
side, compare what the builds wrote, and name the cause of each difference.

SOURCE is "." unless given, and is never written. COMMAND and every flag may also
stand in SOURCE/sandrepro.toml. A value that you set, such as --name, is the first
build's. The exit status is 0 for reproducible, 1 for not, 2 for bad usage and 125
if there is no verdict.

A Debian source, which is a .dsc, a folder with debian/control or deb:NAME[=VERSION],
needs no COMMAND. The last is fetched from a mirror, and built in a clean root.`,
		Example: `  sandrepro check -- make
  sandrepro check --artifact 'dist/*' --report report.html -- sh -c './configure && make dist'
  sandrepro check --prepare 'go mod download' -- go build -trimpath`,
	}
	takeBuild(command, runCheck)
	return command
}

// takeBuild gives a command the arguments and flags that describe a build, and has it call run with them.
func takeBuild(command *cobra.Command, run func(*cobra.Command, debian.Request, *config.Config) error) {
	var settings config.Config
	var profile string
	command.RunE = func(command *cobra.Command, args []string) error {
		source, argv, err := splitAtDash(args, command.ArgsLenAtDash())
		if err != nil {
			return usageError(err)
		}
		if err := settings.Load(command.Flags(), profile, source); err != nil {
			return usageError(err)
		}
		if len(argv) > 0 {
			settings.Command = argv
		}
		request, err := settings.Request(source)
		if err := errors.Join(err, checkReportPaths(settings.Reports)); err != nil {
			return usageError(err)
		}
		if info, err := os.Stat(source); !request.IsDebian() && err == nil && !info.IsDir() {
			return usageError(fmt.Errorf("the source %s is not a folder. If it is the build's command, put -- before it", source))
		} else if !request.IsDebian() && len(request.Command) == 0 {
			return usageError(fmt.Errorf(`there is no build command: give one, as in "%s -- make", or set command in %s`, command.CommandPath(), config.FileName))
		}
		go sandbox.Probe() // which starts a process, and is done once
		return run(command, request, &settings)
	}
	settings.CheckFlags(command.Flags())
	addProfileFlag(command, &profile)
	for _, flag := range []string{"vary", "skip"} {
		cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(variations.Names(), cobra.ShellCompDirectiveNoFileComp)))
	}
}

func addProfileFlag(command *cobra.Command, profile *string) {
	command.Flags().StringVar(profile, "profile", "", "read the settings from `FILE` instead of "+config.FileName)
	// "check make -j4" would else complain only of the flag.
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown") {
			return fmt.Errorf("%w: if it belongs to the build, put -- before the build's command", err)
		}
		return err
	})
}

// splitAtDash tells the source from the command. dash is -1 if there is no "--".
func splitAtDash(args []string, dash int) (source string, command []string, err error) {
	if dash >= 0 {
		args, command = args[:dash], args[dash:]
	}
	if len(args) == 0 {
		return ".", command, nil
	}
	if len(args) > 1 {
		return "", nil, fmt.Errorf("%q is more than one source: put -- before the build's command, and quote globs", strings.Join(args, " "))
	}
	if _, err := os.Stat(args[0]); err != nil && !debian.IsName(args[0]) {
		return "", nil, fmt.Errorf("cannot use %q as the source: %w. If it is the build's command, put -- before it", args[0], errors.Unwrap(err))
	}
	return args[0], command, nil
}

func runCheck(command *cobra.Command, request debian.Request, settings *config.Config) error {
	spec, run := request.Spec, check.Run
	if request.IsDebian() {
		run = func(ctx context.Context, _ check.Spec, observer check.Observer) *report.Report {
			return debian.Check(ctx, request, observer)
		}
	}
	display := progress.New(command.ErrOrStderr(), settings.Verbose)
	// The command that prepares may come from sandrepro.toml, and is in no report.
	out := &output{command: command, paths: settings.Reports, secrets: []string{spec.Prepare}}
	observer := display.Observer()
	observer.Failing = func(sofar *report.Report) { out.early(sofar, display) }
	r := run(command.Context(), spec, observer)
	display.Close()
	return out.finish(r)
}

// checkReportPaths finds a report that cannot be written before the builds, not after them.
func checkReportPaths(paths []string) error {
	for _, path := range paths {
		if err := report.CheckPath(path); err != nil {
			return err
		}
	}
	return nil
}
