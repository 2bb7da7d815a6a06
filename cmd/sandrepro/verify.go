package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/debian"
	"github.com/sandrepro/sandrepro/internal/progress"
	"github.com/sandrepro/sandrepro/internal/verify"
	"github.com/sandrepro/sandrepro/report"
)

func newVerifyCommand() *cobra.Command {
	var options debian.VerifyOptions
	var other verify.Options
	var reports []string
	var verbose bool
	command := &cobra.Command{
		Use:   "verify FILE... [--source DIR] [-- COMMAND...]",
		Short: "Rebuild published files from their source, and match them",
		Long: `Run COMMAND in a copy of the source, and match what it writes against each FILE: an
archive, a package, a program, or a list of SHA-256 sums. Where a file holds the
time, path, host or user of its builder, the rebuild is shown the same.

With no COMMAND, FILE is a Debian .buildinfo or .deb, which is rebuilt as it was
recorded. Its source is looked for beside it; failing that, apt fetches it.

The exit status is 0 if all bytes match, 1 if not, 2 for bad usage and 125 if there
is no verdict.`,
		Example: `  sandrepro verify semver-7.6.3.tgz --source node-semver -- npm pack
  sandrepro verify SHA256SUMS -- make dist
  sandrepro verify hello_2.10-3_amd64.buildinfo --keyring builders.gpg --bootstrap https://mirror.example.org/debian`,
		Args: func(command *cobra.Command, args []string) error {
			foreign, complaint := []string{"buildinfo", "keyring", "bootstrap", "suite"}, "--%s is for a Debian package, whose command is recorded: leave out one or the other"
			if command.ArgsLenAtDash() < 0 {
				if len(args) != 1 {
					return errors.New("give the published files, and after -- the command that builds them; or give one .buildinfo or .deb")
				}
				foreign, complaint = []string{"include", "artifact", "prepare", "network"}, "--%s goes with a command: give one after --"
			}
			if i := slices.IndexFunc(foreign, command.Flags().Changed); i >= 0 {
				return fmt.Errorf(complaint, foreign[i])
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			options.Env = os.Environ()
			var validate func() error
			dash := command.ArgsLenAtDash()
			if dash < 0 {
				options.File = args[0]
				validate = options.Validate
			} else {
				other.Files, other.Command, other.Source, other.Env = args[:dash], args[dash:], cmp.Or(options.Source, "."), options.Env
				other.Root, other.Keep = options.Root, options.Keep
				other.Watch = build.Watch{Timeout: options.Timeout, Secrets: slices.Concat(options.Env, other.Command, []string{other.Prepare})}
				validate = other.Validate
			}
			if err := errors.Join(validate(), checkReportPaths(reports)); err != nil {
				return usageError(err)
			}
			display := progress.New(command.ErrOrStderr(), verbose)
			options.Observer = display.Observer()
			var r *report.Report
			if dash < 0 {
				r = debian.Verify(command.Context(), options)
			} else {
				other.Watch.Show = options.Observer.Command
				r = verify.Run(command.Context(), other)
			}
			display.Close()
			return finish(command, r, reports, other.Watch.Secrets...)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Source, "source", "", "the source's `PATH`: a folder (default: this one), or a Debian package's .dsc")
	flags.StringArrayVar(&other.Include, "include", nil, "take what matches `GLOB` as input, though git ignores it or it looks built (repeatable)")
	flags.StringArrayVar(&other.Artifacts, "artifact", nil, "look for the rebuilt files only among those that match `GLOB` (repeatable)")
	flags.StringVar(&other.Prepare, "prepare", "", "run the shell command `CMD` first, with the network, to fetch dependencies")
	flags.BoolVar(&other.Network, "network", false, "allow the network")
	flags.StringVar(&options.Buildinfo, "buildinfo", "", "the `FILE` that records how the .deb was built")
	flags.StringArrayVar(&options.Keyrings, "keyring", nil, "require a signature by a key in `FILE` (repeatable)")
	flags.StringArrayVar(&options.Mirrors, "bootstrap", nil, "make a root with the recorded dependencies from `MIRROR` (repeatable)")
	flags.StringVar(&options.Suite, "suite", "", "the mirror's suite `NAME` (default: the recorded release)")
	flags.StringVar(&options.Root, "root", "", "build in the system at `DIR`; with --bootstrap, make it there and keep it")
	flags.StringVar(&options.Keep, "keep", "", "keep the rebuilt files in `DIR`")
	flags.StringArrayVar(&reports, "report", nil, "also write a report to `FILE`, in the format of its extension (repeatable)")
	flags.DurationVar(&options.Timeout, "timeout", 0, "end the build after this `DURATION`")
	flags.BoolVarP(&verbose, "verbose", "v", false, "stream the build's log")
	return command
}
