package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/sandrepro/sandrepro/internal/config"
	"github.com/sandrepro/sandrepro/internal/debian"
	"github.com/sandrepro/sandrepro/internal/fix"
	"github.com/sandrepro/sandrepro/internal/progress"
	"github.com/sandrepro/sandrepro/report"
)

// fixFlags are the flags that fix has beside those of check.
type fixFlags struct {
	patch string
	apply bool
}

func newFixCommand() *cobra.Command {
	var flags fixFlags
	command := &cobra.Command{
		Use:   "fix [SOURCE] [flags] [-- COMMAND...]",
		Short: "Write the patch that makes a build reproducible, and prove it",
		Long: `Check SOURCE, edit each leak out of a copy, and check again, until the build is
reproducible or no safe edit is left. An edit stays only if its leak is gone and
the artifacts are otherwise as they were.

The patch goes to standard output, for git apply, and the report on what is left
to standard error. SOURCE is written only with --apply. The exit status is 0 if
the patched build is reproducible, 1 if leaks remain, 2 for bad usage and 125 if
there is no verdict.

For a Debian source, the patch adds a file to debian/patches or edits debian/rules.`,
		Example: `  sandrepro fix --apply -- make
  sandrepro fix --patch reproducible.patch -- sh -c './configure && make dist'`,
	}
	takeBuild(command, flags.run)
	command.Flags().StringVar(&flags.patch, "patch", "", "write the patch to `FILE` instead of standard output")
	command.Flags().BoolVar(&flags.apply, "apply", false, "apply the patch to SOURCE, unless a file has changed meanwhile")
	return command
}

func (f *fixFlags) run(command *cobra.Command, request debian.Request, settings *config.Config) error {
	if err := f.validate(request.Source); err != nil {
		return usageError(err)
	}
	display := progress.New(command.ErrOrStderr(), settings.Verbose)
	result := fix.Run(command.Context(), request, display.Observer())
	display.Close()

	var failed error
	if result.Report.Verdict != report.CouldNotTell {
		failed = f.deliver(command, request.Source, result)
	}
	masker := report.NewMasker(slices.Concat(os.Environ(), os.Args, []string{request.Prepare}))
	for _, line := range result.Summary() {
		fmt.Fprintln(command.ErrOrStderr(), report.Printable(masker.Text(line)))
	}
	if result.Patch != "" {
		fmt.Fprint(command.ErrOrStderr(), "\nwith the patch, ")
	}
	// Standard output is the patch's alone.
	command.SetOut(command.ErrOrStderr())
	err := finish(command, result.Report, settings.Reports, request.Prepare)
	if failed != nil && !errors.Is(err, context.Canceled) {
		return failed
	}
	return err
}

// validate finds before the builds what would keep their patch from being delivered.
func (f *fixFlags) validate(source string) error {
	if info, err := os.Stat(source); f.apply && (err != nil || !info.IsDir()) {
		return fmt.Errorf("--apply needs a folder, and %s is none: unpack it first, or use --patch", source)
	}
	if f.patch == "" {
		return nil
	}
	target := f.patch
	if info, err := os.Stat(target); err != nil {
		target = filepath.Dir(target)
	} else if info.IsDir() {
		return fmt.Errorf("cannot write the patch to %s, which is a folder: name a file", f.patch)
	}
	if err := unix.Access(target, unix.W_OK); err != nil {
		return fmt.Errorf("cannot write the patch to %s: %w: choose another place", f.patch, err)
	}
	return nil
}

// deliver prints the patch wherever it could not be written, so that it is not lost.
func (f *fixFlags) deliver(command *cobra.Command, source string, result *fix.Result) (failed error) {
	if f.patch != "" {
		failed = os.WriteFile(f.patch, []byte(result.Patch), 0o666)
	}
	if f.patch == "" || failed != nil {
		failed = errors.Join(failed, printPatch(command.OutOrStdout(), result.Patch))
	}
	if f.apply {
		failed = errors.Join(failed, result.Apply(source))
	}
	return failed
}

// printPatch keeps the source's control characters from a terminal. Anything else gets the exact bytes.
func printPatch(out io.Writer, patch string) error {
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && patch != "" {
		patch = report.PrintableLines(strings.ReplaceAll(patch, "\r\n", "\n")) + "\n"
	}
	_, err := io.WriteString(out, patch)
	return err
}
