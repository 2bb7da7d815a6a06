package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sandrepro/sandrepro/internal/accept"
	"github.com/sandrepro/sandrepro/internal/config"
	"github.com/sandrepro/sandrepro/report"
)

func newAcceptCommand() *cobra.Command {
	var reason, profile string
	command := &cobra.Command{
		Use:   "accept REPORT.json --reason TEXT",
		Short: "List today's leaks in sandrepro.toml, so that only new ones fail",
		Long: `Add to ./sandrepro.toml the narrowest [[accept]] entries that cover the leaks in a
JSON report of check; "-" is standard input. What the file holds stays as it is.
The exit status is 0, or 1 if some difference cannot be accepted.`,
		Example: `  sandrepro check --report report.json -- make
  sandrepro accept report.json --reason 'known when the gate was set up'`,
		Args:              oneReport,
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(command *cobra.Command, args []string) error {
			if strings.TrimSpace(reason) == "" {
				return usageError(errors.New("say why these leaks are accepted, with --reason TEXT"))
			}
			r, err := readStored(command.InOrStdin(), args[0])
			if err != nil {
				return usageError(fmt.Errorf("cannot read the report %s: %w", args[0], err))
			}
			if r.Verdict != report.Reproducible && len(r.Findings) == 0 {
				return usageError(fmt.Errorf("%s names no leak: give the report of a check that found the causes", args[0]))
			}
			// Its entries would be for the cause "unknown", and so would cover leaks that nobody has seen.
			if slices.ContainsFunc(r.Notes, func(note string) bool { return strings.HasPrefix(note, accept.Unfinished) }) {
				return usageError(fmt.Errorf("in %s %s: give the report of a check that ran to its end", args[0], accept.Unfinished))
			}
			return acceptLeaks(command, r, profile, reason)
		},
	}
	command.Flags().StringVar(&reason, "reason", "", "the `TEXT` that each new entry gives as its reason")
	command.Flags().StringVar(&profile, "profile", config.FileName, "add the entries to `FILE`")
	return command
}

func acceptLeaks(command *cobra.Command, r *report.Report, path, reason string) error {
	var entries []report.Accept
	var left []report.Finding
	err := config.AddAccepts(path, func(known []report.Accept) []report.Accept {
		entries, left = accept.Entries(r.Findings, known, reason)
		return entries
	})
	if err != nil {
		return usageError(err)
	}
	var lines []string
	for _, entry := range entries {
		lines = append(lines, "added to "+path+": "+entry.String())
	}
	for _, finding := range left {
		lines = append(lines, strings.TrimSpace("not accepted: "+finding.Summary+". "+finding.Hint))
	}
	if len(lines) == 0 {
		lines = append(lines, "the report has no new leak, so "+path+" is unchanged")
	}
	for _, line := range lines {
		if _, err := fmt.Fprintln(command.OutOrStdout(), report.Printable(line)); err != nil {
			return err
		}
	}
	if len(left) > 0 {
		return exitWith(report.ExitFail)
	}
	return nil
}
