// Package progress shows what a long job is doing: live lines on a terminal, and
// plain lines with a heartbeat in a CI log.
//
// All methods may be called from several goroutines at once.
package progress

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/sandrepro/sandrepro/report"
)

// Display shows the tasks that are running.
type Display struct {
	verbose bool
	// isLog is false on a terminal, which shows each task by its last line and keeps none.
	isLog bool
	stop  func()

	mu     sync.Mutex
	screen screen
	tasks  []*Task
}

// A screen is a way to show tasks. The display calls it under its lock.
type screen interface {

	// print shows a line for good.
	print(line string)
	// refresh is called with the running tasks, at each interval and when one ends.
	refresh(tasks []*Task)
	interval() time.Duration
}

// New returns a display on w, which is usually standard error. Close it before
// anything else is written there. A verbose one streams the logs.
func New(w io.Writer, verbose bool) *Display {
	if file, ok := terminal(w); ok {
		return start(&live{to: w, color: Color(w), size: func() (int, int, error) { return term.GetSize(int(file.Fd())) }}, verbose)
	}
	return start(&plain{to: w, last: time.Now()}, verbose)
}

func start(s screen, verbose bool) *Display {
	d := &Display{verbose: verbose, screen: s}
	_, d.isLog = s.(*plain)
	done := make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() { d.tick(done) })
	d.stop = sync.OnceFunc(func() { close(done); ticking.Wait() })
	return d
}

func (d *Display) tick(done <-chan struct{}) {
	ticker := time.NewTicker(d.screen.interval())
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
			d.mu.Lock()
			d.screen.refresh(d.tasks)
			d.mu.Unlock()
		}
	}
}

// Close takes the live lines off the terminal. It may be called more than once.
func (d *Display) Close() {
	d.stop()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tasks = nil
	d.screen.refresh(nil)
}

// Aside lets write print on the same terminal, above the live lines.
func (d *Display) Aside(write func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.screen.refresh(nil)
	write()
}

// Start shows a task that runs a command, such as "first build". Its start and
// its end each get a line in a CI log.
func (d *Display) Start(name string) *Task { return d.add(name, true) }

// Step shows a task that is usually brief, such as "comparing". A CI log hears
// of it only if it lasts until a heartbeat.
func (d *Display) Step(name string) *Task { return d.add(name, false) }

func (d *Display) add(name string, logged bool) *Task {
	task := &Task{display: d, name: report.Printable(name), logged: logged && d.isLog, began: time.Now()}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tasks = append(d.tasks, task)
	if task.logged {
		d.screen.print(task.name + ": started")
	}
	return task
}

// Task is one thing that is being done.
type Task struct {
	display *Display
	name    string
	logged  bool
	began   time.Time
	// latest is the last line of the log that is not blank, under the display's lock.
	latest string
}

// Done ends the task. The outcome is a word or two, such as "done" or "failed".
// Only the first call counts.
func (t *Task) Done(outcome string) {
	d := t.display
	d.mu.Lock()
	defer d.mu.Unlock()
	i := slices.Index(d.tasks, t)
	if i < 0 {
		return
	}
	d.tasks = slices.Delete(d.tasks, i, i+1)
	if t.logged {
		d.screen.print(fmt.Sprintf("%s: %s (%s)", t.name, report.Printable(outcome), report.Duration(time.Since(t.began))))
	}
	d.screen.refresh(d.tasks)
}

// Write takes one line of the task's log, which is masked already.
func (t *Task) Write(p []byte) (int, error) {
	d, line := t.display, string(p)
	d.mu.Lock()
	defer d.mu.Unlock()
	if strings.TrimSpace(line) != "" {
		t.latest = line
	}
	if d.verbose {
		// With the name in front, no line of a build starts like a CI runner's command.
		d.screen.print(t.name + " | " + report.LogLine(line))
	}
	return len(p), nil
}

// Color tells whether text for w should be coloured: w is a terminal, and the
// user has not set NO_COLOR.
func Color(w io.Writer) bool {
	_, ok := terminal(w)
	return ok && os.Getenv("NO_COLOR") == ""
}

// terminal tells whether w is a terminal that obeys escapes.
func terminal(w io.Writer) (*os.File, bool) {
	file, ok := w.(*os.File)
	return file, ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
