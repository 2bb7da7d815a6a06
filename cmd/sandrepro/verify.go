package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/sandrepro/sandrepro/internal/debian"
)

func newVerifyCommand() *cobra.Command {
	var options debian.VerifyOptions
	var reports []string
	var verbose bool
	command := &cobra.Command{
		Use:   "verify FILE",
		Short: "Rebuild a Debian package and match the published one",
		Long: `Rebuild the packages that a .buildinfo lists, or one .deb, as they were recorded to
have been built, and match sizes and checksums. The source, and a .deb's
.buildinfo, are looked for beside FILE; failing that, apt fetches the source.

The exit status is 0 if all match, 1 if not, 2 for bad usage and 125 if there is
no verdict, as for a mismatch under other versions of the build's dependencies.`,
		Example: `  sandrepro verify hello_2.10-3_amd64.deb
  sandrepro verify hello_2.10-3_amd64.buildinfo --keyring builders.gpg --bootstrap https://mirror.example.org/debian`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one .buildinfo or .deb")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions([]string{"buildinfo", "deb", "udeb"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(command *cobra.Command, args []string) error {
			options.File, options.Env = args[0], os.Environ()
			if err := errors.Join(options.Validate(), checkReportPaths(reports)); err != nil {
				return usageError(err)
			}
			options.Progress = newProgress(command, verbose, nil)
			r := debian.Verify(command.Context(), options)
			options.Progress.Close()
			return finish(command, r, reports)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Source, "source", "", "the source's `PATH`: a .dsc or an unpacked tree")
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
