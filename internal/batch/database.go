// Package batch examines many subjects, on one machine or on many.
//
// The queue is River's. It shares one database with the results, which is a SQLite
// file or PostgreSQL, and workers share nothing else. Package job does the work, and
// package site shows what came of it.
package batch

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the driver
)

// Batch is a database of subjects, their jobs and their results.
type Batch struct {
	db     *sql.DB
	driver riverdriver.Driver[*sql.Tx]
	// file is SQLite's, and empty for PostgreSQL.
	file   string
	access access
}

// Open opens a SQLite file or a postgres:// URL, and brings its tables up to date.
// A file that is not there is made only with create.
func Open(ctx context.Context, where string, create bool) (*Batch, error) {
	open := func() (*Batch, error) { return openSQLite(where, create) }
	if scheme, _, isURL := strings.Cut(where, "://"); scheme == "postgres" || scheme == "postgresql" {
		open = func() (*Batch, error) { return openPostgreSQL(where) }
	} else if isURL {
		return nil, fmt.Errorf("a database of the kind %q is not known: give a file's path or a postgres:// URL", scheme)
	}
	b, err := open()
	if err != nil {
		return nil, err
	}
	if err := b.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use the database %s: %w", b.file+b.access.name, err), b.Close())
	}
	return b, nil
}

func openSQLite(path string, create bool) (*Batch, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); err != nil && !create {
		return nil, fmt.Errorf("there is no batch in %s: start one with \"sandrepro batch run\", or name another with --db", path)
	}
	// A transaction that takes its lock at once waits for other processes, where a later one would fail.
	options := "_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=synchronous(normal)"
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // as River's driver asks
	return &Batch{db: db, driver: riversqlite.New(db), file: path}, nil
}

func openPostgreSQL(address string) (*Batch, error) {
	// The original may lie in the command line, which is about to be wiped.
	address = strings.Clone(address)
	settings, err := pgx.ParseConfig(address)
	if err != nil {
		// The driver's own message may quote the password.
		return nil, errors.New("the database's URL cannot be read: write postgres://USER@HOST:PORT/NAME, with special characters as %XX")
	}
	db := stdlib.OpenDB(*settings)
	db.SetMaxOpenConns(4) // so that a server's usual hundred do for some dozens of workers
	b := &Batch{db: db, driver: riverdatabasesql.New(db), access: access{settings.Database + " on " + settings.Host, address, settings.Password}}
	return b, b.access.wipe()
}

// Close closes the database.
func (b *Batch) Close() error { return b.db.Close() }

//go:embed migrations/*.sql
var migrations embed.FS

func (b *Batch) migrate(ctx context.Context) error {
	unlock, err := b.lockSchema(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := b.claimFile(ctx); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(b.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	var version int
	if _, err := b.db.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS sandrepro_migration (version INTEGER PRIMARY KEY)`); err != nil {
		return err
	}
	if err := b.db.QueryRowContext(ctx, `SELECT coalesce(max(version), 0) FROM sandrepro_migration`).Scan(&version); err != nil {
		return err
	}
	names, _ := fs.Glob(migrations, "migrations/*")
	if version > len(names) {
		return fmt.Errorf("its tables have version %d, and this sandrepro knows %d: upgrade sandrepro", version, len(names))
	}
	for ; version < len(names) && err == nil; version++ {
		script, _ := migrations.ReadFile(names[version])
		err = b.transact(ctx, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, fmt.Sprintf("%s\nINSERT INTO sandrepro_migration VALUES (%d)", script, version+1))
			return err
		})
	}
	return err
}

// claimFile refuses a SQLite file of another program's, and lets readers and a writer work side by side.
func (b *Batch) claimFile(ctx context.Context) error {
	if b.file == "" {
		return nil
	}
	var tables, ours int
	if err := b.db.QueryRowContext(ctx, `SELECT count(*), count(*) FILTER (WHERE name = 'river_migration') FROM sqlite_master`).Scan(&tables, &ours); err != nil {
		return err
	}
	if tables > 0 && ours == 0 {
		return errors.New("it holds another program's tables: name a new file with --db")
	}
	_, err := b.db.ExecContext(ctx, `PRAGMA journal_mode = wal`)
	return err
}

// lockSchema makes workers that start together migrate one after the other.
func (b *Batch) lockSchema(ctx context.Context) (unlock func(), err error) {
	if b.file != "" {
		// Not the file itself: closing any descriptor of it would drop SQLite's own locks.
		folder, err := os.Open(filepath.Dir(b.file))
		if err != nil {
			return nil, err
		}
		return func() { _ = folder.Close() }, syscall.Flock(int(folder.Fd()), syscall.LOCK_EX)
	}
	tx, err := b.db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext('sandrepro migrations'))`); err != nil {
		return nil, errors.Join(err, tx.Rollback())
	}
	return func() { _ = tx.Rollback() }, nil
}

func (b *Batch) transact(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := b.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// each runs a query, and calls row after scanning each of its rows into the fields.
func (b *Batch) each(ctx context.Context, query string, fields []any, row func() error, args ...any) error {
	rows, err := b.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if err := row(); err != nil {
			return err
		}
	}
	return rows.Err()
}
