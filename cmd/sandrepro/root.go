package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sandrepro/sandrepro/report"
)

// subcommands is the table of commands. Each has a file of its own.
func subcommands() []*cobra.Command {
	return []*cobra.Command{
		newCheckCommand(),
		newFixCommand(),
		newRunCommand(),
		newDiffCommand(),
		newVerifyCommand(),
		newAcceptCommand(),
		newBatchCommand(),
		newReportCommand(),
		newVariationsCommand(),
		newReprotestCommand(),
		newManCommand(),
	}
}

// exitUsage is the status for a command line or a configuration that is wrong.
const exitUsage = 2

// exitError ends the program with a status. Any other error that a command
// returns ends it with "could not tell".
type exitError struct {
	status int
	// err is printed first, unless it is nil.
	err error
}

func (e *exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit status %d", e.status)
	}
	return e.err.Error()
}

func (e *exitError) Unwrap() error { return e.err }

// exitWith ends the program with a status, and prints nothing.
func exitWith(status int) error { return &exitError{status: status} }

// usageError marks err as the user's to correct.
func usageError(err error) error { return &exitError{status: exitUsage, err: err} }

// releaseVersion is set by the linker in a release build.
var releaseVersion string

// version is the release's version, or else the one that the go command recorded.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && releaseVersion == "" {
		return info.Main.Version
	}
	return releaseVersion
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "sandrepro",
		Short: "Find out whether a build is reproducible, and why not",
		Long: `Sandrepro builds a project twice in a sandbox that tells each build a different
story about the machine, compares what they wrote, and points at the line of
source that let the difference in.`,
		Example:       "  sandrepro check -- make",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("sandrepro {{.Version}}\n")
	for _, command := range subcommands() {
		command.RunE = withDefaultStatus(command.RunE)
		root.AddCommand(command)
	}
	return root
}

// withDefaultStatus gives each error of a command a status, which tells it from
// cobra's own complaints about the command line.
func withDefaultStatus(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		err := run(command, args)
		if _, ok := errors.AsType[*exitError](err); ok || err == nil {
			return err
		}
		return &exitError{status: report.ExitCouldNotTell, err: err}
	}
}

// execute runs the command line in argv, and returns the exit status.
func execute(ctx context.Context, argv []string, stdout, stderr io.Writer) int {
	args := argv[1:]
	if filepath.Base(argv[0]) == "reprotest" {
		args = append([]string{"reprotest"}, args...)
	}
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[*exitError](err)
	if !ok {
		exit = &exitError{exitUsage, fmt.Errorf("%w\nRun '%s --help' for usage", err, command.CommandPath())}
	}
	if stop, ok := errors.AsType[interruption](context.Cause(ctx)); ok && errors.Is(err, context.Canceled) {
		exit = &exitError{128 + int(stop.signal), stop}
		if stop.signal == syscall.SIGINT {
			defer passOnInterrupt()
		}
	}
	if exit.err != nil {
		complain(stderr, exit.err.Error())
	}
	return exit.status
}

// complain prints a message, which may quote the command line or the settings, with no secret in it.
func complain(stderr io.Writer, text string) {
	masker := report.NewMasker(slices.Concat(os.Environ(), os.Args, []string{text}))
	fmt.Fprintln(stderr, "sandrepro:", report.PrintableLines(masker.Text(text)))
}
