package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sandrepro/sandrepro/internal/batch"
	"github.com/sandrepro/sandrepro/internal/batch/job"
	"github.com/sandrepro/sandrepro/internal/progress"
	"github.com/sandrepro/sandrepro/report"
)

func newBatchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "batch COMMAND",
		Short: "Check many sources, on one machine or many",
		Long: `Keep a queue of subjects, check each within limits, and group the leaks by cause.

A subject is deb:NAME[=VERSION], a .dsc, a .buildinfo to verify, or a folder or a git
URL[#REVISION] with a sandrepro.toml. Debian sources are built in clean roots. With
--db postgres://..., any number of machines work on one queue.`,
		Example: `  sandrepro batch run deb:hello deb:sl --list more.txt
  sandrepro batch site public`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usageError(errors.New("say what to do: batch run, add, status, retry or site"))
		},
	}
	command.PersistentFlags().String("db", "", "keep the batch in this SQLite `FILE` or postgres:// URL (default: $SANDREPRO_DB, or sandrepro.db)")
	for _, sub := range []*cobra.Command{newBatchRun(), newBatchAdd(), newBatchStatus(), newBatchRetry(), newBatchSite(), newBatchJob()} {
		sub.RunE = withDefaultStatus(sub.RunE)
		command.AddCommand(sub)
	}
	return command
}

// withBatch opens the database for the time of use.
func withBatch(command *cobra.Command, create bool, use func(*batch.Batch) error) error {
	where, _ := command.Flags().GetString("db")
	b, err := batch.Open(command.Context(), cmp.Or(where, os.Getenv("SANDREPRO_DB"), "sandrepro.db"), create)
	if err != nil {
		return err
	}
	defer b.Close()
	err = use(b)
	if _, unknown := errors.AsType[batch.UnknownError](err); unknown {
		return usageError(err)
	}
	return err
}

// addition is what run and add are told to put in the queue.
type addition struct {
	lists        []string
	settings     job.Settings
	memory, disk string
}

func (a *addition) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&a.lists, "list", nil, "also take a subject from each line of `FILE`, or with - of standard input (repeatable)")
	flags.BoolVar(&a.settings.Fix, "fix", false, "add a patch to each result that leaks, as fix writes it")
	flags.StringArrayVar(&a.settings.Mirrors.Lines, "bootstrap", nil, "make roots from `MIRROR` (repeatable; default: each worker's Debian sources)")
	flags.StringVar(&a.settings.Mirrors.Suite, "suite", "", "the mirror's suite `NAME`")
	flags.StringArrayVar(&a.settings.Env, "env", nil, "give the builds `NAME=VALUE` (repeatable)")
	flags.StringSliceVar(&a.settings.Skip, "skip", nil, "hold these variations equal, as `a,b`")
	flags.DurationVar(&a.settings.Limits.Time, "timeout", 6*time.Hour, "the most `TIME` for all builds of a subject, or 0")
	flags.StringVar(&a.memory, "memory", "8GiB", "the most memory for them, as a `SIZE` or 0")
	flags.StringVar(&a.disk, "disk", "50GiB", "the most disk space for them, as a `SIZE` or 0")
}

// read returns the subjects, and completes the settings.
func (a *addition) read(command *cobra.Command, args []string) (subjects []job.Subject, err error) {
	for _, arg := range args {
		subject, fault := job.ParseSubject(arg)
		subjects, err = append(subjects, subject), errors.Join(err, fault)
	}
	for _, name := range a.lists {
		listed, fault := readList(name, command.InOrStdin())
		subjects, err = append(subjects, listed...), errors.Join(err, fault)
	}
	size := func(flag, text string) int64 {
		bytes, fault := humanize.ParseBytes(text)
		if fault != nil || bytes > 1<<62 {
			err = errors.Join(err, fmt.Errorf("--%s=%s is no size: write one like 500MB or 4GiB", flag, text))
		}
		return int64(bytes)
	}
	a.settings.Limits.Memory, a.settings.Limits.Disk = size("memory", a.memory), size("disk", a.disk)
	for _, name := range []string{"DEB_BUILD_PROFILES", "DEB_BUILD_OPTIONS"} {
		if value, set := os.LookupEnv(name); set {
			a.settings.Env = slices.Insert(a.settings.Env, 0, name+"="+value)
		}
	}
	return subjects, errors.Join(err, a.settings.Validate())
}

func readList(name string, stdin io.Reader) ([]job.Subject, error) {
	if name == "-" {
		return job.ReadList("standard input", stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the list: %w", err)
	}
	defer file.Close()
	return job.ReadList(name, file)
}

func newBatchRun() *cobra.Command {
	var a addition
	options := batch.Options{Program: []string{"sandrepro", "batch", "job"}}
	command := &cobra.Command{
		Use:   "run [SUBJECT...]",
		Short: "Add the subjects, and work until the queue is empty",
		Long: `Add the subjects, and work until the queue is empty. A subject whose source, dependencies
and settings are unchanged is not built again. The exit status is then 0, whatever the verdicts.`,
		RunE: func(command *cobra.Command, args []string) error {
			subjects, err := a.read(command, args)
			if options.Jobs < 1 {
				err = errors.Join(err, errors.New("--jobs must be 1 or more"))
			}
			if len(args)+len(a.lists) == 0 {
				err = errors.Join(err, refuseSettings(command))
			}
			if err != nil {
				return usageError(err)
			}
			return withBatch(command, len(args)+len(a.lists) > 0, func(b *batch.Batch) error {
				if _, err := b.Add(command.Context(), subjects, a.settings); err != nil {
					return err
				}
				options.Version, options.Progress = version(), progress.New(command.ErrOrStderr(), false)
				err := b.Work(command.Context(), options)
				if options.Progress.Close(); err != nil {
					return err
				}
				return printStatus(command, b, false)
			})
		},
	}
	a.declare(command)
	// Each job runs two builds at once.
	command.Flags().IntVarP(&options.Jobs, "jobs", "j", max(1, runtime.NumCPU()/2), "examine `N` subjects at once")
	return command
}

// refuseSettings keeps a worker from passing over a setting in silence.
func refuseSettings(command *cobra.Command) (err error) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "db" && flag.Name != "jobs" {
			err = fmt.Errorf("--%s is stored with the subjects that are added, and none is given: name them", flag.Name)
		}
	})
	return err
}

func newBatchAdd() *cobra.Command {
	var a addition
	command := &cobra.Command{
		Use:   "add [SUBJECT...]",
		Short: "Put subjects in the queue, with their settings",
		RunE: func(command *cobra.Command, args []string) error {
			subjects, err := a.read(command, args)
			if len(args)+len(a.lists) == 0 {
				err = errors.New("give subjects, or --list FILE")
			}
			if err != nil {
				return usageError(err)
			}
			return withBatch(command, true, func(b *batch.Batch) error {
				queued, err := b.Add(command.Context(), subjects, a.settings)
				return printQueued(command, queued, err)
			})
		},
	}
	a.declare(command)
	return command
}

func printQueued(command *cobra.Command, queued int, err error) error {
	if err == nil {
		_, err = fmt.Fprintf(command.OutOrStdout(), "%d added to the queue\n", queued)
	}
	return err
}

func newBatchStatus() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "status [SUBJECT]",
		Short: "Count the results and the queue, or show a subject's report",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return withBatch(command, false, func(b *batch.Batch) error {
				if len(args) == 0 {
					return printStatus(command, b, asJSON)
				}
				subject, err := b.Find(command.Context(), args[0])
				if err != nil {
					return err
				}
				r, err := b.Report(command.Context(), subject)
				if err != nil {
					return err
				}
				out := command.OutOrStdout()
				if asJSON {
					return cmp.Or(report.JSON(out, r), exitWith(r.ExitStatus()))
				}
				return cmp.Or(report.Text(out, r, progress.Color(out)), exitWith(r.ExitStatus()))
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func printStatus(command *cobra.Command, b *batch.Batch, asJSON bool) error {
	status, err := b.Status(command.Context())
	if err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(command.OutOrStdout()).Encode(status)
	}
	_, err = fmt.Fprint(command.OutOrStdout(), status)
	return err
}

func newBatchRetry() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   "retry [SUBJECT...]",
		Short: "Queue subjects to be built again: by default, those with no verdict",
		RunE: func(command *cobra.Command, args []string) error {
			if all && len(args) > 0 {
				return usageError(errors.New("give subjects or --all, not both"))
			}
			return withBatch(command, false, func(b *batch.Batch) (err error) {
				subjects := make([]job.Subject, len(args))
				for i, name := range args {
					if subjects[i], err = b.Find(command.Context(), name); err != nil {
						return err
					}
				}
				if len(args) == 0 {
					if subjects, err = b.Subjects(command.Context(), all); err != nil {
						return err
					}
				}
				queued, err := b.Retry(command.Context(), subjects)
				return printQueued(command, queued, err)
			})
		},
	}
	command.Flags().BoolVar(&all, "all", false, "every subject")
	return command
}

func newBatchSite() *cobra.Command {
	return &cobra.Command{
		Use:   "site DIR",
		Short: "Write the results as static pages and JSON",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return withBatch(command, false, func(b *batch.Batch) error {
				if err := b.WriteSite(command.Context(), args[0]); err != nil {
					return err
				}
				_, err := fmt.Fprintln(command.OutOrStdout(), report.Printable(filepath.Join(args[0], "index.html")))
				return err
			})
		},
	}
}

func newBatchJob() *cobra.Command {
	return &cobra.Command{
		Use: "job", Short: "Examine one subject for batch run", Hidden: true, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return job.Serve(command.Context(), command.InOrStdin(), command.OutOrStdout(), command.ErrOrStderr())
		},
	}
}
