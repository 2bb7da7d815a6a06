package batch

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sandrepro/sandrepro/internal/batch/job"
	"github.com/sandrepro/sandrepro/internal/progress"
	"github.com/sandrepro/sandrepro/report"
)

// fakeJobs answers by a subject's name, and counts what it builds.
type fakeJobs struct {
	mu     sync.Mutex
	builds map[job.Subject]int
}

func (f *fakeJobs) run(_ context.Context, j job.Job) (job.Outcome, error) {
	outcome := job.Outcome{Fingerprint: fmt.Sprint(j.Settings)}
	if outcome.Fingerprint == j.Previous {
		return outcome, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.builds == nil {
		f.builds = map[job.Subject]int{}
	}
	f.builds[j.Subject]++
	outcome.Report, outcome.Log = &report.Report{Schema: 1, Verdict: report.Reproducible, Project: string(j.Subject)}, []byte("\x00\xff")
	switch {
	case strings.Contains(string(j.Subject), "leaky"):
		outcome.Report.Verdict = report.Unreproducible
	case j.Subject == "deb:broken":
		outcome.Report = job.Failed(&report.Error{Kind: report.ErrorBuild, Cause: "broken"})
	case j.Subject == "deb:unreachable", j.Subject == "deb:flaky" && f.builds[j.Subject] == 1:
		outcome.Report = job.Failed(&report.Error{Kind: report.ErrorMachine, Cause: "no mirror"})
	}
	return outcome, nil
}

func add(t *testing.T, b *Batch, settings job.Settings, subjects ...job.Subject) int {
	t.Helper()
	queued, err := b.Add(t.Context(), subjects, settings)
	must(t, err)
	return queued
}

func work(ctx context.Context, b *Batch, run func(context.Context, job.Job) (job.Outcome, error)) error {
	display := progress.New(io.Discard, false)
	defer display.Close()
	return b.work(ctx, Options{Jobs: 2, Progress: display, pace: quick}, run)
}

func number(t *testing.T, b *Batch, query string) (n int) {
	t.Helper()
	must(t, b.db.QueryRow(query).Scan(&n))
	return n
}

func TestQueue(t *testing.T) {
	t.Parallel()
	postgres := startServer(t)
	for name, test := range map[string]func(*testing.T, *Batch){
		"built once": builtOnce, "only faults are retried": onlyFaultsAreRetried, "a dead worker's job": deadWorkersJob,
		"a stopped worker's job": stoppedWorkersJob, "added anew meanwhile": addedAnewMeanwhile, "stored once": storedOnce,
	} {
		t.Run(name+"/sqlite", func(t *testing.T) {
			t.Parallel()
			test(t, open(t, filepath.Join(t.TempDir(), "a b?#.db")))
		})
		t.Run(name+"/postgres", func(t *testing.T) {
			t.Parallel()
			test(t, open(t, postgres.newDatabase(t)))
		})
	}
}

func builtOnce(t *testing.T, b *Batch) {
	var jobs fakeJobs
	subjects := []job.Subject{"deb:sound", "deb:leaky", "deb:sound", "deb:broken"}
	if first, again := add(t, b, job.Settings{}, subjects...), add(t, b, job.Settings{}, subjects...); first != 3 || again != 0 {
		t.Errorf("queued %d and then %d", first, again)
	}
	must(t, work(t.Context(), b, jobs.run))
	add(t, b, job.Settings{}, subjects...)
	add(t, b, job.Settings{Skip: []string{"time"}}, "deb:leaky")
	must(t, work(t.Context(), b, jobs.run))
	failed, err := b.Subjects(t.Context(), false)
	must(t, err)
	_, err = b.Retry(t.Context(), failed)
	must(t, errors.Join(err, work(t.Context(), b, jobs.run)))
	if want := (map[job.Subject]int{"deb:sound": 1, "deb:leaky": 2, "deb:broken": 2}); !maps.Equal(jobs.builds, want) {
		t.Errorf("built %v", jobs.builds)
	}
	status, err := b.Status(t.Context())
	if got := strings.Join(strings.Fields(status.String()), " "); err != nil || got != "subjects 3 reproducible 1 not reproducible 1 could not tell 1 (build 1) waiting 0 running 0" {
		t.Errorf("got %q, %v", got, err)
	}
}

func onlyFaultsAreRetried(t *testing.T, b *Batch) {
	var jobs fakeJobs
	add(t, b, job.Settings{}, "deb:broken", "deb:flaky", "deb:unreachable")
	must(t, work(t.Context(), b, jobs.run))
	if want := (map[job.Subject]int{"deb:broken": 1, "deb:flaky": 2, "deb:unreachable": tries}); !maps.Equal(jobs.builds, want) {
		t.Errorf("built %v", jobs.builds)
	}
	if results, unjudged := number(t, b, `SELECT count(*) FROM results`), number(t, b, `SELECT count(*) FROM subjects WHERE fingerprint = ''`); results != 3 || unjudged != 1 {
		t.Errorf("%d results, of which %d are to be built again", results, unjudged)
	}
}

func deadWorkersJob(t *testing.T, b *Batch) {
	var jobs fakeJobs
	add(t, b, job.Settings{}, "deb:sound", "deb:deadly")
	// This is what kill -9 leaves: of one job for the first time, and of one for the last.
	_, err := b.db.Exec(fmt.Sprintf(`UPDATE river_job SET state = 'running', attempted_at = '2001-01-01 00:00:00.000',
		attempt = CASE WHEN args ->> 'subject' = 'deb:deadly' THEN %d ELSE 1 END`, tries))
	must(t, errors.Join(err, work(t.Context(), b, jobs.run)))
	r, err := b.Report(t.Context(), "deb:deadly")
	if err != nil || r.Error.Kind != report.ErrorMachine || !maps.Equal(jobs.builds, map[job.Subject]int{"deb:sound": 1}) {
		t.Errorf("built %v; got %+v, %v", jobs.builds, r, err)
	}
}

// Neither Ctrl-C nor a full disk costs a job a try. Until then, its heartbeat keeps it from being rescued.
func stoppedWorkersJob(t *testing.T, b *Batch) {
	add(t, b, job.Settings{}, "deb:sound")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	err := work(ctx, b, func(ctx context.Context, _ job.Job) (job.Outcome, error) {
		_, _ = b.db.Exec(`UPDATE river_job SET attempted_at = NULL`)
		eventually(t, func() bool { return number(t, b, `SELECT count(attempted_at) FROM river_job`) == 1 })
		interrupt()
		<-ctx.Done()
		return job.Outcome{}, ctx.Err()
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	err = work(t.Context(), b, func(context.Context, job.Job) (job.Outcome, error) {
		return job.Outcome{}, job.UnfitError{Err: errors.New("the disk is full")}
	})
	if err == nil || !strings.Contains(err.Error(), "disk is full") {
		t.Errorf("got %v", err)
	}
	if n := number(t, b, `SELECT count(*) FROM river_job WHERE state = 'available' AND attempt = 0`); n != 1 {
		t.Error("the job is not back as it was")
	}
}

func addedAnewMeanwhile(t *testing.T, b *Batch) {
	var jobs fakeJobs
	add(t, b, job.Settings{}, "deb:sound")
	must(t, work(t.Context(), b, func(ctx context.Context, j job.Job) (job.Outcome, error) {
		if len(j.Settings.Skip) == 0 {
			add(t, b, job.Settings{Skip: []string{"time"}}, "deb:sound")
		}
		return jobs.run(ctx, j)
	}))
	if jobs.builds["deb:sound"] != 2 {
		t.Errorf("built %v", jobs.builds)
	}
}

// A worker that was taken for dead finishes while another is at its job.
func storedOnce(t *testing.T, b *Batch) {
	add(t, b, job.Settings{}, "deb:sound")
	must(t, work(t.Context(), b, func(ctx context.Context, j job.Job) (job.Outcome, error) {
		first := task{Subject: j.Subject}
		if err := b.db.QueryRow(`SELECT args ->> 'ticket' FROM river_job`).Scan(&first.Ticket); err != nil {
			return job.Outcome{}, err
		}
		outcome := func(project string) job.Outcome {
			return job.Outcome{Report: &report.Report{Verdict: report.Reproducible, Project: project}}
		}
		return outcome("second"), b.transact(ctx, func(tx *sql.Tx) error { return storeResult(ctx, tx, first, outcome("first"), time.Now()) })
	}))
	if r, err := b.Report(t.Context(), "deb:sound"); err != nil || r.Project != "first" || number(t, b, `SELECT count(*) FROM results`) != 1 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestWorkersOutlastARestartOfTheServer(t *testing.T) {
	t.Parallel()
	postgres := startServer(t)
	where := postgres.newDatabase(t)
	var subjects []job.Subject
	for i := range 60 {
		subjects = append(subjects, job.Subject(fmt.Sprint([]string{"deb:sound", "deb:leaky"}[i%2], i)))
	}
	var jobs fakeJobs
	var workers errgroup.Group
	const held = 3 * 2
	holding, release := make(chan bool, len(subjects)*tries), make(chan bool)
	for range 3 {
		// All three set up the database at once, and add the same subjects.
		workers.Go(func() error {
			b, err := Open(t.Context(), where, true)
			if err != nil {
				return err
			}
			defer b.Close()
			_, err = b.Add(t.Context(), subjects, job.Settings{})
			return errors.Join(err, work(t.Context(), b, func(ctx context.Context, j job.Job) (job.Outcome, error) {
				holding <- true
				<-release
				return jobs.run(ctx, j)
			}))
		})
	}
	eventually(t, func() bool { return len(holding) == held })
	postgres.stop()
	close(release)
	eventually(t, func() bool { jobs.mu.Lock(); defer jobs.mu.Unlock(); return len(jobs.builds) == held })
	postgres.start()
	must(t, workers.Wait())
	b := open(t, where)
	if all, right := number(t, b, `SELECT count(*) FROM results`), number(t, b,
		`SELECT count(DISTINCT subject) FROM results WHERE (verdict = 'unreproducible') = (subject LIKE '%leaky%')`); all != 60 || right != 60 {
		t.Errorf("%d results, and %d subjects with the right one", all, right)
	}
	for subject, builds := range jobs.builds {
		if builds != 1 {
			t.Errorf("%s was built %d times", subject, builds)
		}
	}
}

func TestDatabasesThatAreRefused(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	_, err := open(t, folder+"/later.db").db.Exec(`INSERT INTO sandrepro_migration VALUES (999)`)
	must(t, err)
	other, err := sql.Open("sqlite", folder+"/other.db")
	must(t, err)
	_, err = other.Exec(`CREATE TABLE recipes (name TEXT)`)
	must(t, errors.Join(err, other.Close(), os.WriteFile(folder+"/list.txt", []byte("deb:hello\n"), 0o644)))
	for where, want := range map[string]string{
		folder + "/later.db": "upgrade sandrepro", folder + "/other.db": "another program's", folder + "/list.txt": "not a database",
		folder + "/missing.db": "there is no batch", "mysql://x": "not known", "postgres://u:" + password + "@%zz": "cannot be read",
	} {
		if _, err := Open(t.Context(), where, false); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), password) {
			t.Errorf("%s: got %v, want %q", where, err, want)
		}
	}
	if text, _ := os.ReadFile(folder + "/list.txt"); string(text) != "deb:hello\n" {
		t.Errorf("the list is now %q", text)
	}
}

func TestEstimate(t *testing.T) {
	if got := estimate(30, 40, 10*time.Minute); got != "10 of 40 done, about "+report.Duration(30*time.Minute)+" to go" {
		t.Error(got)
	}
}
