package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/sandrepro/sandrepro/internal/config"
	"github.com/sandrepro/sandrepro/internal/inplace"
)

func newRunCommand() *cobra.Command {
	var settings config.Config
	var profile string
	command := &cobra.Command{
		Use:   "run [flags] [--] COMMAND...",
		Short: "Run one build in place, with what it sees of the machine pinned",
		Long: `Run COMMAND in the current folder, in the sandbox that check uses. It sees the host
as it is but for what the flags set, may write only here and in a private /tmp, and
has no network. With --pin, a build that cannot be edited comes out the same on any
host that has the same tools.

The exit status is the command's, or 124 for a timeout, 125 if the sandbox failed,
and 126 or 127 if the command could not be started.`,
		Example: `  sandrepro run --pin -- make
  sandrepro run --uname release=6.1.0 --name builder -- uname -a`,
		RunE: func(command *cobra.Command, args []string) error {
			if err := settings.Load(command.Flags(), profile, "."); err != nil {
				return usageError(err)
			}
			if len(args) > 0 {
				settings.Command = args
			}
			if len(settings.Command) == 0 {
				return usageError(errors.New(`there is no command: give one, as in "sandrepro run --pin -- make"`))
			}
			writable, err := settings.WritablePaths()
			if err != nil {
				return usageError(err)
			}
			status, err := inplace.Run(command.Context(), inplace.Options{
				Command: settings.Command, Env: os.Environ(), Set: settings.Env, Values: settings.Values(), Pin: settings.Pin,
				Writable: writable, Network: settings.Network, Timeout: settings.Timeout,
				Stdin: command.InOrStdin(), Stdout: command.OutOrStdout(), Stderr: command.ErrOrStderr(),
				Warn: func(text string) { complain(command.ErrOrStderr(), text) },
			})
			if errors.Is(err, inplace.ErrInterrupted) {
				passOnInterrupt()
				err = nil
			}
			return &exitError{status, err}
		},
	}
	settings.RunFlags(command.Flags())
	addProfileFlag(command, &profile)
	// All after the command's first word is the command's, as with env(1).
	command.Flags().SetInterspersed(false)
	return command
}
