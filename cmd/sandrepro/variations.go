package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/variations"
)

func newVariationsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "variations",
		Short: "List what is varied, and what this machine can do",
		Long: `List each variation, its value in the first and in the second build, and whether a
probe in the sandbox sees it work. The exit status is 125 if the sandbox cannot run here at all.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			host := variations.Inspect("")
			if host.Unusable != nil {
				return fmt.Errorf("the sandbox cannot run here: %w", host.Unusable)
			}
			host.FindLocale(command.Context(), "", "")
			plan := variations.NewPlan(variations.Request{Host: host, Vary: variations.Names(), Scratch: "SCRATCH", Project: "PROJECT"})
			plan, fault := plan.Confirm(command.Context(), os.Environ(), os.TempDir())
			if _, unseen := errors.AsType[*variations.UnseenError](fault); fault != nil && !unseen {
				return fault
			}
			if asJSON {
				encoder := json.NewEncoder(command.OutOrStdout())
				encoder.SetIndent("", "  ")
				return encoder.Encode(check.Variations(plan))
			}
			_, err := io.WriteString(command.OutOrStdout(), plan.String())
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the list as a report's JSON holds it")
	return command
}
