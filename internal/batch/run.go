package batch

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/riverqueue/river"

	"github.com/sandrepro/sandrepro/internal/batch/job"
	"github.com/sandrepro/sandrepro/internal/progress"
	"github.com/sandrepro/sandrepro/report"
)

// Options says how this machine works.
type Options struct {
	// Program is the command line under which this binary calls [job.Serve].
	Program []string
	// Jobs is the number of subjects to examine at once.
	Jobs int
	// Version is sandrepro's, for the reports.
	Version  string
	Progress *progress.Display

	pace pace
}

// Work does jobs until none is left on any machine, so that it can take up those of a
// worker that dies. When ctx ends, or this machine turns out unfit, its jobs go back.
func (b *Batch) Work(ctx context.Context, options Options) error {
	runner := job.NewRunner(options.Program, b.access.files())
	if place := b.access.exposure(); place != "" && !runner.Hides() {
		return fmt.Errorf("builds could read the database's password in %s, and there are no namespaces here to hide it: give it in the environment, as PGPASSWORD", place)
	}
	return b.work(ctx, options, runner.Run)
}

func (b *Batch) work(ctx context.Context, options Options, run func(context.Context, job.Job) (job.Outcome, error)) error {
	options.pace = cmp.Or(options.pace, usualPace())
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := &worker{Batch: b, Options: options, run: run, unfit: stop}
	workers := river.NewWorkers()
	river.AddWorker(workers, w)
	client, err := river.NewClient(b.driver, &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: options.Jobs}},
		JobTimeout: -1, RescueStuckJobsAfter: options.pace.abandoned,
		FetchPollInterval: options.pace.poll, FetchCooldown: min(options.pace.poll, 20*time.Millisecond),
		// Results have tables of their own, and a database that is away shows in the progress.
		CompletedJobRetentionPeriod: time.Minute, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return err
	}
	// Only a client that is told to stop gives its jobs back with no try counted.
	lasting := context.WithoutCancel(ctx)
	if err := w.persist(working, func() error { return client.Start(lasting) }); err != nil {
		return err
	}
	err = w.awaitEmptyQueue(working)
	limited, cancel := context.WithTimeout(lasting, time.Minute)
	defer cancel()
	// Jobs that cannot be given back are rescued.
	_ = client.StopAndCancel(limited)
	return cmp.Or(context.Cause(working), err)
}

func (w *worker) awaitEmptyQueue(ctx context.Context) error {
	shown := w.Progress.Step("queue")
	defer shown.Done("done")
	started, most := time.Now(), 0
	for {
		var waiting, running int
		asked := time.Now()
		err := w.persist(ctx, func() (err error) {
			if waiting, running, err = w.queueLength(ctx); err != nil {
				fmt.Fprintln(shown, "waiting for the database:", report.NewMasker(os.Args).Text(err.Error()))
			}
			return err
		})
		if err != nil || waiting+running == 0 {
			return err
		}
		most = max(most, waiting+running)
		fmt.Fprintln(shown, estimate(waiting+running, most, time.Since(started)))
		// A long queue takes a while to count, and is far from empty.
		if err := sleep(ctx, max(w.pace.poll, min(100*time.Since(asked), time.Duration(waiting)*time.Millisecond))); err != nil {
			return err
		}
	}
}

// estimate goes by the pace at which all workers have shortened the queue so far.
func estimate(left, most int, elapsed time.Duration) string {
	text := fmt.Sprintf("%d of %d done", most-left, most)
	if left == most {
		return text
	}
	return text + ", about " + report.Duration((elapsed / time.Duration(most-left) * time.Duration(left)).Round(time.Second)) + " to go"
}
