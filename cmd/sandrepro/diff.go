package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/escape"
)

// The statuses of diff(1), besides 0 for equal.
const (
	exitDifferent = 1
	exitTrouble   = 2
)

func newDiffCommand() *cobra.Command {
	var opts diffing.Options
	var format string
	var full bool
	command := &cobra.Command{
		Use:   "diff A B",
		Short: "Compare two files or folders, to any depth",
		Long: `Compare two files or two folders, looking into archives, packages, container
images, compressed files and executables. What merely follows from another
difference, such as a checksum or a shifted address, is only summed up.

The exit status is 0 if they are equal, 1 if they differ and 2 for trouble.`,
		Example: `  sandrepro diff first/app.deb second/app.deb
  sandrepro diff --format json dist-1 dist-2`,
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) != 2:
				return errors.New("give two files or two folders to compare")
			case format != "text" && format != "json":
				return fmt.Errorf("unknown format %q: use text or json", format)
			case opts.MaxDifferences < 1 || opts.MaxDepth < 1 || opts.MaxMembers < 1 || opts.MaxExpanded < 0:
				return errors.New("a limit must be 1 or more")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			if full && !command.Flags().Changed("max-differences") {
				opts.MaxDifferences = math.MaxInt
			}
			for i, arg := range args {
				if arg == "-" {
					args[i] = "/dev/stdin"
				}
			}
			result, err := diffing.Compare(command.Context(), args[0], args[1], opts)
			if err == nil {
				err = writeDiff(command.OutOrStdout(), result, format, full)
			}
			switch {
			case err != nil:
				return &exitError{status: exitTrouble, err: err}
			case !result.Equal():
				return exitWith(exitDifferent)
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVarP(&format, "format", "f", "text", "write `FORMAT` to standard output: text, json")
	flags.BoolVar(&full, "full", false, "list every difference, and cut no list or line short")
	flags.IntVar(&opts.MaxDifferences, "max-differences", diffing.DefaultMaxDifferences, "keep at most `N` differences of each file")
	flags.IntVar(&opts.MaxDepth, "max-depth", diffing.DefaultMaxDepth, "open at most `N` containers within each other")
	flags.IntVar(&opts.MaxMembers, "max-members", diffing.DefaultMaxMembers, "read at most `N` members of each file")
	flags.Int64Var(&opts.MaxExpanded, "max-expanded", 0, "decompress at most `BYTES` of each file (default 4 GiB + 200 times its size)")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"text", "json"}, cobra.ShellCompDirectiveNoFileComp)))
	return command
}

func writeDiff(out io.Writer, result *diffing.Result, format string, full bool) error {
	switch {
	case format == "json":
		encoder := json.NewEncoder(escape.JSON(out))
		encoder.SetIndent("", "  ")
		return encoder.Encode(struct {
			Schema int  `json:"schema"`
			Equal  bool `json:"equal"`
			*diffing.Result
		}{1, result.Equal(), result})
	case full:
		return result.WriteFullText(out)
	}
	return result.WriteText(out)
}
