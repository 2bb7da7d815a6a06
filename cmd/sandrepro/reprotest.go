package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/sandrepro/sandrepro/internal/progress"
	"github.com/sandrepro/sandrepro/internal/reprotest"
	"github.com/sandrepro/sandrepro/report"
)

func newReprotestCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reprotest ARGS...",
		Short: "Take reprotest's command line",
		Long: `Take reprotest's command line, and answer with the diagnosis of check. The program
does the same when it is called reprotest. "sandrepro reprotest --help" lists the flags.`,
		Example: "  sandrepro reprotest --vary=-time 'make clean && make' 'out/*'",
		// The flags follow Python's rules, and some come from a file.
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE:                  runReprotest,
	}
}

func runReprotest(command *cobra.Command, args []string) error {
	job, err := reprotest.Parse(args)
	if err == nil {
		err = checkReportPaths(job.Reports)
	}
	if err != nil {
		return usageError(err)
	}
	if job.Answer != "" {
		_, err := io.WriteString(command.OutOrStdout(), job.Answer)
		return err
	}
	display := progress.New(command.ErrOrStderr(), job.Verbose)
	outcome := job.Run(command.Context(), os.Environ(), display)
	display.Close()
	status := finish(command, outcome.Report, job.Reports)
	if _, err := io.WriteString(command.OutOrStdout(), report.PrintableLines(outcome.Sums)); err != nil {
		return err
	}
	return status
}
