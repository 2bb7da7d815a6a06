package job

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sandrepro/sandrepro/internal/cache"
	"github.com/sandrepro/sandrepro/internal/namespace"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
)

// Runner runs jobs on this machine.
type Runner struct {
	program []string
	env     []string
	// cache is where clean roots are made, if anywhere.
	cache string
	// apart is nil where namespaces cannot be had.
	apart *namespace.Spec
}

// NewRunner returns a runner that starts this binary again, with a command line under which it calls
// [Serve]. Where the machine allows it, a job sees no other process, and the hidden files as empty ones.
func NewRunner(program, hidden []string) *Runner {
	r := &Runner{program: program}
	// These are for the job's own downloads. A build gets none but PATH and HOME.
	r.env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains([]string{"PATH", "HOME", "SSH_AUTH_SOCK"}, name) && !strings.HasSuffix(strings.ToLower(name), "_proxy")
	})
	r.env = append(r.env, "GIT_TERMINAL_PROMPT=0")
	// The cache must not follow each job's own TMPDIR.
	if r.cache, _ = cache.Folder(""); filepath.Base(r.cache) == "sandrepro" {
		r.env = append(r.env, "XDG_CACHE_HOME="+filepath.Dir(r.cache))
	} else if r.cache != "" {
		r.env = append(r.env, "XDG_CACHE_HOME="+r.cache)
	}
	apart := namespace.Spec{OwnProc: true}
	for _, path := range hidden {
		apart.Binds = append(apart.Binds, [2]string{os.DevNull, path})
	}
	if apart.Works() {
		r.apart = &apart
	}
	return r
}

// Hides tells whether jobs are kept from other processes and the hidden files.
func (r *Runner) Hides() bool { return r.apart != nil }

// UnfitError says that this machine cannot do any job just now.
type UnfitError struct{ Err error }

func (e UnfitError) Error() string { return "this worker has stopped: " + e.Err.Error() }

// grace is how long a job that is told to stop has for giving the verdict that it knows.
const grace = 15 * time.Second

// Run does a job. The only errors are the end of ctx and an [UnfitError].
func (r *Runner) Run(ctx context.Context, job Job) (Outcome, error) {
	space, err := workspace.NewScratch(string(job.Subject))
	if err != nil {
		return Outcome{}, UnfitError{err}
	}
	folders := []string{filepath.Dir(space.Dir), r.cache}
	outcome, err := Outcome{}, fullAmong(folders, roomToStart)
	if err == nil {
		outcome, err = r.runIn(ctx, job, space.Dir, folders)
	}
	_ = space.Close() // what will not go is swept by the next job
	// A disk that is still full was not filled by the job.
	if full := fullAmong(folders, roomToStart); full != nil {
		return Outcome{}, UnfitError{full}
	}
	return outcome, err
}

func (r *Runner) runIn(ctx context.Context, job Job, folder string, disks []string) (Outcome, error) {
	input, err := json.Marshal(job)
	if err != nil {
		return Outcome{}, err
	}
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var output lastLine
	var log tail
	command := exec.CommandContext(limited, "/proc/self/exe")
	command.Args = r.program
	command.Env, command.Stdin, command.Stdout, command.Stderr = append(slices.Clip(r.env), "TMPDIR="+folder), bytes.NewReader(input), &output, &log
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(syscall.SIGTERM) }, grace
	if command.SysProcAttr = (&syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}); r.apart != nil {
		r.apart.Enter(command)
	}
	// With a session of its own, the job hears of Ctrl-C from us alone, and can ask for no password.
	command.SysProcAttr.Setsid = true
	// The signal for a parent's death comes when the starting thread ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	started := time.Now()
	if err := command.Start(); err != nil {
		return Outcome{}, errors.Join(ctx.Err(), UnfitError{err})
	}
	go func() { stop(job.Settings.Limits.watch(limited, command.Process.Pid, folder, disks)) }()
	ended := command.Wait()
	if ctx.Err() != nil {
		return Outcome{}, ctx.Err()
	}
	var outcome Outcome
	_ = json.Unmarshal(output.whole, &outcome) // if it wrote none, it has failed
	outcome.Log = log.bytes()
	cut, _ := errors.AsType[*report.Error](errors.Join(fullAmong(disks, roomToGoOn), context.Cause(limited)))
	outcome.settle(cut, ended, job.Settings.Limits)
	if outcome.Report != nil {
		outcome.Report.Seconds = time.Since(started).Seconds()
	}
	return outcome, nil
}

// settle puts in the outcome what cut the job short, or how its process failed.
func (o *Outcome) settle(cut *report.Error, ended error, limits Limits) {
	failure := cut
	if failure == nil && (ended != nil || o.Report != nil && o.Report.Error != nil && o.Report.Error.Kind == report.ErrorInterrupted) {
		failure = &report.Error{Kind: report.ErrorMachine, Cause: "the job was ended from outside", Next: "Look whether the worker ran out of memory."}
		if exit, ok := errors.AsType[*exec.ExitError](ended); ok && exit.Exited() {
			failure = &report.Error{Kind: report.ErrorInternal, Cause: fmt.Sprintf("the job exited with status %d", exit.ExitCode()), Next: "Report it, with the log."}
		}
	}
	switch {
	case failure == nil:
		return
	// A full disk may have spoiled the artifacts. Otherwise a difference that was seen stands.
	case o.Report != nil && o.Report.Verdict == report.Unreproducible && failure.Kind != report.ErrorMachine:
		o.Report.Notes = append(o.Report.Notes, "the search for causes was cut short: "+failure.Cause)
	default:
		o.Report, o.Patch = Failed(failure), ""
	}
	o.Fingerprint = underLimits(o.Fingerprint, limits)
}

// lastLine keeps the last line that was written whole.
type lastLine struct{ whole, begun []byte }

func (l *lastLine) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if l.begun = append(l.begun, piece...); bytes.HasSuffix(piece, []byte("\n")) {
			l.whole, l.begun = l.begun, nil
		} else if len(l.begun) > report.MaxSize {
			return 0, io.ErrShortWrite
		}
	}
	return len(p), nil
}

// maxLog is how much of a log's end is kept.
const maxLog = 1 << 20

type tail struct{ data []byte }

func (t *tail) Write(p []byte) (int, error) {
	if t.data = append(t.data, p...); len(t.data) > 3*maxLog {
		t.data = append(t.data[:0], t.data[len(t.data)-2*maxLog:]...)
	}
	return len(p), nil
}

func (t *tail) bytes() []byte {
	if len(t.data) <= maxLog {
		return t.data
	}
	_, end, _ := bytes.Cut(t.data[len(t.data)-maxLog:], []byte("\n"))
	return append([]byte("(the start of the log is left out)\n"), end...)
}
