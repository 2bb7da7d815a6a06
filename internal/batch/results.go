package batch

import (
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sandrepro/sandrepro/internal/batch/job"
	"github.com/sandrepro/sandrepro/internal/batch/site"
	"github.com/sandrepro/sandrepro/report"
)

// storeResult does nothing for a ticket that has a result.
func storeResult(ctx context.Context, tx *sql.Tx, t task, outcome job.Outcome, finished time.Time) error {
	r := outcome.Report
	added, err := tx.ExecContext(ctx, `INSERT INTO results VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, t.Ticket, t.Subject, finished.UnixMicro(), r.Verdict)
	if err != nil || affected(added) == 0 {
		return err
	}
	var kind report.ErrorKind
	if r.Error != nil {
		kind = r.Error.Kind
	}
	if _, err := tx.ExecContext(ctx, `UPDATE subjects SET fingerprint = $2, verdict = $3, error_kind = $4 WHERE name = $1`, t.Subject, outcome.Fingerprint, r.Verdict, kind); err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := report.JSON(&encoded, r); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO files VALUES ($1, $2, $3, $4)
		ON CONFLICT (subject) DO UPDATE SET report = excluded.report, log = excluded.log, patch = excluded.patch`,
		t.Subject, pack(encoded.Bytes()), pack(outcome.Log), pack([]byte(outcome.Patch)))
	return err
}

func pack(data []byte) []byte {
	if len(data) == 0 {
		return []byte{}
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data) // a buffer takes all
	_ = w.Close()
	return packed.Bytes()
}

func unpack(packed []byte) ([]byte, error) {
	if len(packed) == 0 {
		return nil, nil
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// latest calls visit with the latest result of each subject that meets the condition, in the order of their names.
func (b *Batch) latest(ctx context.Context, visit func(site.Package) error, condition string, args ...any) error {
	var name string
	var files [3][]byte
	query := `SELECT name, report, log, patch FROM subjects LEFT JOIN files ON subject = name WHERE ` + condition + ` ORDER BY name`
	return b.each(ctx, query, []any{&name, &files[0], &files[1], &files[2]}, func() (err error) {
		for i := range files {
			if files[i], err = unpack(files[i]); err != nil {
				return fmt.Errorf("the result of %s is damaged: %w", name, err)
			}
		}
		p := site.Package{Name: name, Log: files[1], Patch: files[2]}
		if files[0] != nil {
			if p.Report, err = report.Read(bytes.NewReader(files[0])); err != nil {
				return fmt.Errorf("cannot read the report of %s: %w", name, err)
			}
		}
		return visit(p)
	}, args...)
}

// Report returns a subject's latest report.
func (b *Batch) Report(ctx context.Context, subject job.Subject) (r *report.Report, err error) {
	err = b.latest(ctx, func(p site.Package) error { r = p.Report; return nil }, `name = $1`, subject)
	if err == nil && r == nil {
		err = errors.New(string(subject) + ` has no result yet: run "sandrepro batch run"`)
	}
	return r, err
}

// WriteSite writes the static pages into a folder.
func (b *Batch) WriteSite(ctx context.Context, folder string) error {
	var history []site.Result
	var one site.Result
	var finished int64
	err := b.each(ctx, `SELECT subject, finished, verdict FROM results ORDER BY finished`, []any{&one.Name, &finished, &one.Verdict}, func() error {
		one.Finished = time.UnixMicro(finished).UTC()
		history = append(history, one)
		return nil
	})
	if err != nil {
		return err
	}
	return site.Write(folder, history, func(visit func(site.Package) error) error { return b.latest(ctx, visit, `true`) })
}
