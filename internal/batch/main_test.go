package batch

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sandrepro/sandrepro/internal/batch/job"
	"github.com/sandrepro/sandrepro/internal/progress"
	"github.com/sandrepro/sandrepro/internal/testhost"
)

// TestMain lets the test binary stand in for sandrepro, as a job or as a worker.
func TestMain(m *testing.M) {
	ctx := context.Background()
	var err error
	switch os.Args[min(1, len(os.Args)-1)] {
	case "job":
		err = job.Serve(ctx, os.Stdin, os.Stdout, os.Stderr)
	case "worker":
		var b *Batch
		if b, err = Open(ctx, os.Args[2], false); err == nil {
			err = b.Work(ctx, Options{Program: []string{"test", "job"}, Jobs: 2, Progress: progress.New(io.Discard, false), pace: quick})
		}
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

var quick = pace{heartbeat: 20 * time.Millisecond, abandoned: time.Minute, poll: 20 * time.Millisecond, pause: time.Millisecond, patience: time.Minute}

const password = "wren-in-the-hedge"

// server is a PostgreSQL of the test's own, which listens on a socket in its folder alone.
type server struct {
	t             *testing.T
	programs, dir string
	running       *exec.Cmd

	mu        sync.Mutex
	databases int
}

func startServer(t *testing.T) *server {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		t.Fatal("PostgreSQL is not installed: see scripts/test-packages.txt")
	}
	s := &server{t: t, programs: filepath.Dir(found[len(found)-1]), dir: testhost.TempDir(t)}
	must(t, os.Chmod(s.dir, 0o777))
	must(t, os.WriteFile(s.dir+"/password", []byte(password), 0o644))
	if output, err := s.command("initdb", "--no-sync", "--auth=password", "--locale=C", "--encoding=UTF8", "--username=tester", "--pwfile=password", "data").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	s.start()
	t.Cleanup(s.stop)
	return s
}

func (s *server) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(s.programs, program), args...)
	if command.Dir = s.dir; os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: testhost.Nobody, Gid: testhost.Nobody}}
	}
	return command
}

func (s *server) start() {
	s.running = s.command("postgres", "-D", "data", "-k", s.dir, "-h", "", "-F")
	must(s.t, s.running.Start())
	eventually(s.t, func() bool { return s.exec("SELECT 1") == nil })
}

// stop is PostgreSQL's immediate shutdown, which is a crash to its clients.
func (s *server) stop() {
	must(s.t, s.running.Process.Signal(syscall.SIGQUIT))
	_ = s.running.Wait()
}

func (s *server) url(database string) string {
	return "postgres://tester:" + password + "@/" + database + "?port=5432&host=" + s.dir
}

func (s *server) exec(statement string) error {
	connection, err := pgx.Connect(s.t.Context(), s.url("postgres"))
	if err != nil {
		return err
	}
	defer connection.Close(s.t.Context())
	_, err = connection.Exec(s.t.Context(), statement)
	return err
}

func (s *server) newDatabase(t *testing.T) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.databases++
	name := fmt.Sprint("batch", s.databases)
	must(t, s.exec("CREATE DATABASE "+name))
	return s.url(name)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came about")
		}
	}
}

func open(t testing.TB, where string) *Batch {
	t.Helper()
	b, err := Open(t.Context(), where, true)
	must(t, err)
	t.Cleanup(func() { _ = b.Close() })
	return b
}
