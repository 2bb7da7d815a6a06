package batch

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/sandrepro/sandrepro/internal/batch/job"
	"github.com/sandrepro/sandrepro/report"
)

// task is a job's entry in the queue. Its settings are the subject's at the time that it runs.
type task struct {
	Subject job.Subject `json:"subject" river:"unique"`
	// Ticket lets the job store one result, however often it is run.
	Ticket string `json:"ticket"`
}

// Kind implements [river.JobArgs].
func (task) Kind() string { return "examine" }

// InsertOpts keeps a subject from being in the queue twice.
func (task) InsertOpts() river.InsertOpts {
	return river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}}
}

// Add queues the subjects under the settings, and returns how many were not in the queue
// yet. It adds all or none. One whose result still holds is not built when its turn comes.
func (b *Batch) Add(ctx context.Context, subjects []job.Subject, settings job.Settings) (queued int, err error) {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return 0, err
	}
	subjects = distinct(subjects)
	err = b.transact(ctx, func(tx *sql.Tx) error {
		if err := b.takeTurn(ctx, tx); err != nil {
			return err
		}
		// The names go as one JSON array, which spares a round trip for each.
		names, _ := json.Marshal(subjects)
		if _, err := tx.ExecContext(ctx, `INSERT INTO subjects (name, settings) SELECT value, $2 FROM `+b.elements()+` WHERE true
			ON CONFLICT (name) DO UPDATE SET settings = excluded.settings`, string(names), string(encoded)); err != nil {
			return err
		}
		for _, subject := range subjects {
			if b.file == "" && subject.IsLocal() {
				if err := storeSnapshot(ctx, tx, subject); err != nil {
					return err
				}
			}
		}
		queued, err = b.enqueue(ctx, tx, subjects)
		return err
	})
	return queued, err
}

// elements is a table with a row for each string in the JSON array $1.
func (b *Batch) elements() string {
	if b.file != "" {
		return `json_each($1)`
	}
	return `json_array_elements_text($1::text::json)`
}

// takeTurn keeps two who add the same subjects in another order from waiting for each other. SQLite has one writer anyway.
func (b *Batch) takeTurn(ctx context.Context, tx *sql.Tx) (err error) {
	if b.file == "" {
		_, err = tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext('sandrepro queue'))`)
	}
	return err
}

func distinct(subjects []job.Subject) []job.Subject {
	seen := map[job.Subject]bool{}
	return slices.DeleteFunc(append([]job.Subject{}, subjects...), func(subject job.Subject) bool {
		defer func() { seen[subject] = true }()
		return seen[subject]
	})
}

func storeSnapshot(ctx context.Context, tx *sql.Tx, subject job.Subject) error {
	data, err := job.Snapshot(ctx, subject)
	if err != nil {
		return err
	}
	changed, err := tx.ExecContext(ctx, `UPDATE subjects SET snapshot = $2 WHERE name = $1 AND snapshot <> $2`, subject, fmt.Sprintf("%x", sha256.Sum256(data)))
	if err != nil || affected(changed) == 0 {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO snapshots VALUES ($1, $2) ON CONFLICT (subject) DO UPDATE SET data = excluded.data`, subject, data)
	return err
}

// affected drops an error that neither driver gives.
func affected(result sql.Result) int64 {
	rows, _ := result.RowsAffected()
	return rows
}

func (b *Batch) enqueue(ctx context.Context, tx *sql.Tx, subjects []job.Subject) (queued int, err error) {
	client, err := river.NewClient(b.driver, &river.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return 0, err
	}
	for some := range slices.Chunk(subjects, 1000) {
		tasks := make([]river.InsertManyParams, len(some))
		for i, subject := range some {
			tasks[i].Args = task{subject, rand.Text()}
		}
		inserted, err := client.InsertManyTx(ctx, tx, tasks)
		if err != nil {
			return 0, err
		}
		for _, one := range inserted {
			if !one.UniqueSkippedAsDuplicate {
				queued++
			}
		}
	}
	return queued, nil
}

// Subjects lists the subjects: all, or those that could not be told.
func (b *Batch) Subjects(ctx context.Context, all bool) (subjects []job.Subject, err error) {
	var name job.Subject
	err = b.each(ctx, `SELECT name FROM subjects WHERE $1 OR verdict = $2 ORDER BY name`, []any{&name}, func() error {
		subjects = append(subjects, name)
		return nil
	}, all, report.CouldNotTell)
	return subjects, err
}

// Retry queues subjects to be built again though nothing has changed, and returns how many were not in the queue yet.
func (b *Batch) Retry(ctx context.Context, subjects []job.Subject) (queued int, err error) {
	subjects = distinct(subjects)
	err = b.transact(ctx, func(tx *sql.Tx) error {
		if err := b.takeTurn(ctx, tx); err != nil {
			return err
		}
		names, _ := json.Marshal(subjects)
		if _, err := tx.ExecContext(ctx, `UPDATE subjects SET fingerprint = '' WHERE name IN (SELECT value FROM `+b.elements()+`)`, string(names)); err != nil {
			return err
		}
		queued, err = b.enqueue(ctx, tx, subjects)
		return err
	})
	return queued, err
}

// Find returns the subject that a name stands for, as it was added or as a relative path.
func (b *Batch) Find(ctx context.Context, name string) (subject job.Subject, err error) {
	path, _ := filepath.Abs(name)
	err = b.db.QueryRowContext(ctx, `SELECT name FROM subjects WHERE name IN ($1, $2)`, name, path).Scan(&subject)
	if errors.Is(err, sql.ErrNoRows) {
		err = UnknownError(name)
	}
	return subject, err
}

// UnknownError is a name that no subject has.
type UnknownError string

func (e UnknownError) Error() string {
	return fmt.Sprintf("%q is not in the batch: write it as it was added", string(e))
}
