package batch

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"

	"github.com/sandrepro/sandrepro/internal/batch/job"
	"github.com/sandrepro/sandrepro/report"
)

// tries is how often a job is run before a fault of the machine or the mirror is its result.
const tries = 4

// pace holds the times by which a worker goes.
type pace struct {
	// A job is given to another worker once it has had no heartbeat for the time of abandoned.
	// River looks for such jobs every 30 s, and takes some 20 s to replace a dead leader.
	heartbeat, abandoned time.Duration
	// poll is how often the queue is looked at, and pause the first wait after a fault.
	poll, pause time.Duration
	// patience is how long the database may be away.
	patience time.Duration
}

func usualPace() pace {
	return pace{heartbeat: 10 * time.Second, abandoned: 45 * time.Second, poll: 500 * time.Millisecond, pause: 5 * time.Second, patience: 10 * time.Minute}
}

// worker does River's jobs.
type worker struct {
	river.WorkerDefaults[task]
	*Batch
	Options
	run func(context.Context, job.Job) (job.Outcome, error)
	// unfit ends the worker.
	unfit func(error)
	// faults counts the jobs in a row that met a fault of the machine or the mirror.
	faults atomic.Int64
}

// Timeout is none for a job that starts. River also asks before it rescues a job, and
// leaves one alone that has no timeout.
func (w *worker) Timeout(j *river.Job[task]) time.Duration {
	if j.AttemptedAt != nil && time.Since(*j.AttemptedAt) >= w.pace.abandoned {
		return time.Nanosecond
	}
	return -1
}

// NextRetry waits longer each time, for a mirror to come back.
func (w *worker) NextRetry(j *river.Job[task]) time.Time {
	if w.Timeout(j) > 0 {
		return time.Now()
	}
	return time.Now().Add(w.pace.pause << min(2*(j.Attempt-1), 4))
}

// Work implements [river.Worker].
func (w *worker) Work(ctx context.Context, j *river.Job[task]) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go w.beat(running, j, stop)
	shown := w.Progress.Start(string(j.Args.Subject))
	words, err := w.examine(running, j)
	switch _, unfit := errors.AsType[job.UnfitError](err); {
	case ctx.Err() != nil:
		shown.Done("stopped")
		return ctx.Err()
	case errors.Is(context.Cause(running), errDoneElsewhere) && err != nil:
		shown.Done(errDoneElsewhere.Error())
		return nil
	case unfit:
		// The job goes back with no try counted. Left to go on, this worker would fail all in the queue.
		shown.Done("left to other workers")
		w.unfit(err)
		return river.JobSnooze(w.pace.poll)
	case err != nil:
		shown.Done("to be tried again: " + err.Error())
	default:
		shown.Done(words)
	}
	return err
}

var errDoneElsewhere = errors.New("done by another worker")

// beat shows that a job's worker lives. River has no heartbeat, and goes by the time at which a job began.
func (w *worker) beat(ctx context.Context, j *river.Job[task], stop context.CancelCauseFunc) {
	now := "now()"
	if w.file != "" {
		now = "datetime('now', 'subsec')"
	}
	for sleep(ctx, w.pace.heartbeat) == nil {
		// If the database is away, the next beat may get through.
		_, _ = w.db.ExecContext(ctx, `UPDATE river_job SET attempted_at = `+now+` WHERE id = $1 AND state = 'running'`, j.ID)
		if stored, _ := w.hasResult(ctx, j.Args); stored {
			stop(errDoneElsewhere)
		}
	}
}

// examine runs a job and stores its result, which it returns in a few words.
func (w *worker) examine(ctx context.Context, j *river.Job[task]) (string, error) {
	// Faults in a row lie with this worker or its mirror, so it slows down and spares the queue's tries.
	if faults := w.faults.Load(); faults > 1 {
		if err := sleep(ctx, w.pace.pause<<min(faults-2, 4)); err != nil {
			return "", err
		}
	}
	var asked request
	if err := w.persist(ctx, func() (err error) { asked, err = w.load(ctx, j.Args); return err }); err != nil || asked.stored {
		return errDoneElsewhere.Error(), err
	}
	outcome, err := w.attempt(ctx, asked.Job, j.Attempt)
	if err != nil {
		return "", err
	}
	if err := w.persist(ctx, func() error { return w.store(ctx, j, asked, outcome) }); err != nil {
		return "", err
	}
	switch r := outcome.Report; {
	case r == nil:
		return "unchanged", nil
	case r.Error != nil:
		return "could not tell: " + r.Error.Cause, nil
	case r.Verdict == report.Unreproducible:
		return "not reproducible", nil
	}
	return "reproducible", nil
}

// attempt returns a fault of the machine or the mirror as an error, while there are tries left.
func (w *worker) attempt(ctx context.Context, asked job.Job, try int) (job.Outcome, error) {
	if try > tries {
		return job.Outcome{Report: job.Failed(&report.Error{
			Kind: report.ErrorMachine, Cause: fmt.Sprintf("no worker saw the job through in %d tries", tries), Next: "Look whether it takes its worker down, and lower --memory or --disk.",
		})}, nil
	}
	outcome, err := w.run(ctx, asked)
	if err != nil {
		return outcome, err
	}
	if r := outcome.Report; r != nil {
		r.Version = w.Version
		if r.Error != nil && r.Error.Kind == report.ErrorMachine {
			if w.faults.Add(1); try < tries {
				return outcome, errors.New(r.Error.Cause)
			}
			// The subject has yet to be judged, so the next run builds it.
			outcome.Fingerprint = ""
			return outcome, nil
		}
	}
	w.faults.Store(0)
	return outcome, nil
}

// request is a subject as it stood when its job began.
type request struct {
	job.Job
	settings, snapshot string
	// stored tells that an earlier run of the job has stored its result.
	stored bool
}

func (b *Batch) load(ctx context.Context, t task) (r request, err error) {
	r.Subject, r.Database = t.Subject, b.file
	err = b.db.QueryRowContext(ctx, `SELECT settings, snapshot, fingerprint, data FROM subjects LEFT JOIN snapshots ON subject = name WHERE name = $1`,
		t.Subject).Scan(&r.settings, &r.snapshot, &r.Previous, &r.Snapshot)
	if err != nil {
		return r, err
	}
	if r.stored, err = b.hasResult(ctx, t); err != nil {
		return r, err
	}
	return r, json.Unmarshal([]byte(r.settings), &r.Settings)
}

func (b *Batch) hasResult(ctx context.Context, t task) (stored bool, err error) {
	err = b.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM results WHERE ticket = $1)`, t.Ticket).Scan(&stored)
	return stored, err
}

// store records the outcome and completes the job, both or neither.
func (w *worker) store(ctx context.Context, j *river.Job[task], asked request, outcome job.Outcome) error {
	return w.transact(ctx, func(tx *sql.Tx) error {
		// This also locks the subject, against another run of the job and against adding.
		same, err := tx.ExecContext(ctx, `UPDATE subjects SET settings = settings WHERE name = $1 AND settings = $2 AND snapshot = $3`, asked.Subject, asked.settings, asked.snapshot)
		if err != nil {
			return err
		}
		if outcome.Report != nil {
			if err := storeResult(ctx, tx, j.Args, outcome, time.Now()); err != nil {
				return err
			}
		}
		// A job is gone if another worker completed it long ago.
		if _, err := river.JobCompleteTx[riverdriver.Driver[*sql.Tx]](ctx, tx, j); err != nil && !errors.Is(err, river.ErrNotFound) {
			return err
		}
		if affected(same) > 0 {
			return nil
		}
		// It was added anew while this job kept it out of the queue.
		_, err = w.enqueue(ctx, tx, []job.Subject{asked.Subject})
		return err
	})
}

// persist does something with the database, and waits for one that is away.
func (w *worker) persist(ctx context.Context, do func() error) error {
	for since := time.Now(); ; {
		err := do()
		if err == nil || ctx.Err() != nil {
			return err
		}
		// A file does not come back, and waits for locks by itself.
		if w.file != "" || time.Since(since) > w.pace.patience {
			return job.UnfitError{Err: fmt.Errorf("the database fails: %w", err)}
		}
		if err := sleep(ctx, w.pace.poll); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
