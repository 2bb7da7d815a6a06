package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sandrepro/sandrepro/internal/progress"
	"github.com/sandrepro/sandrepro/report"
)

func newReportCommand() *cobra.Command {
	var formatName string
	var outputs []string
	var schema bool
	command := &cobra.Command{
		Use:   "report REPORT.json",
		Short: "Render a stored report in another format",
		Long: `Render a JSON report that check or verify wrote; "-" is standard input. It goes to
standard output as text, or as --format says, or to each --output file in the
format of its extension. The exit status is 0 whatever the report's verdict.`,
		Example: `  sandrepro report report.json -o report.html -o report.sarif
  sandrepro report report.json --format markdown >> "$GITHUB_STEP_SUMMARY"`,
		Args: func(command *cobra.Command, args []string) error {
			if schema {
				return cobra.ExactArgs(0)(command, args)
			}
			return oneReport(command, args)
		},
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(command *cobra.Command, args []string) error {
			if schema {
				_, err := io.WriteString(command.OutOrStdout(), report.Schema())
				return err
			}
			return renderStored(command, args[0], formatName, outputs)
		},
	}
	names := report.FormatNames()
	command.Flags().StringVarP(&formatName, "format", "f", "text", "write `FORMAT` to standard output: "+strings.Join(names, ", "))
	command.Flags().StringArrayVarP(&outputs, "output", "o", nil, "write `FILE`, in the format of its extension (repeatable)")
	command.Flags().BoolVar(&schema, "schema", false, "print the JSON Schema of reports")
	command.MarkFlagsMutuallyExclusive("format", "output", "schema")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
	return command
}

func oneReport(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New(`give one JSON report, as "sandrepro check --report FILE.json" writes`)
	}
	return nil
}

func renderStored(command *cobra.Command, path, formatName string, outputs []string) error {
	format, err := report.FormatNamed(formatName)
	if err := cmp.Or(err, checkReportPaths(outputs)); err != nil {
		return usageError(err)
	}

	r, err := readStored(command.InOrStdin(), path)
	if err != nil {
		return usageError(fmt.Errorf("cannot read the report %s: %w", path, err))
	}
	for _, output := range outputs {
		if err := report.WriteFile(output, r); err != nil {
			return err
		}
	}
	switch out := command.OutOrStdout(); {
	case len(outputs) > 0:
		return nil
	case format.Name == "text":
		return report.Text(out, r, progress.Color(out))
	default:
		return format.Write(out, r)
	}
}

func readStored(stdin io.Reader, path string) (*report.Report, error) {
	if path == "-" {
		return report.Read(stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return report.Read(file)
}
