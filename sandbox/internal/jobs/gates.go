// Package jobs decides the races of a command: which of two processes that run side by
// side gets first to a file that they share.
//
// A process is stopped only at a gate, which is a call that another process may be racing
// for, so the work between gates stays parallel. What the waits may cost is bounded for
// each file, and in all for those that turn out to have had no rival.
package jobs

import (
	"maps"
	"math"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

const (
	// A wait ends after one of these, though others are still busy. The short one is for
	// gates at which a race is unlikely.
	longPatience, shortPatience, strictPatience = 2 * time.Second, 200 * time.Millisecond, time.Minute
	// timeInAll bounds the time for which any job of a run waits, however many files are raced for.
	timeInAll = 10 * time.Second
	// The first to write a file, or to end, show the order as well as all would.
	waitsPerFile, exitsPerProgram = 32, 8
	// printsPerJob bounds the looks at a process that writes much.
	printsPerJob = 4
)

// allowance is what the waits of one kind may still cost.
type allowance struct {
	waits          int
	time, patience time.Duration
}

func newAllowance(waits int, patience time.Duration) allowance {
	return allowance{waits, patience + patience/2, patience}
}

// Queue holds the processes of one run. Like handlers, its methods never run at once.
type Queue struct {
	order spec.JobOrder
	root  Job
	tick  int
	live  map[*Job]bool
	// waiting is in order of arrival.
	waiting  []*wait
	watching bool
	clock    clock
	// released is when the last wait ended.
	released time.Duration

	// gates goes by a file's path or a pipe's name.
	gates map[string]*gate
	// exited counts the waits at an exit, by program.
	exited map[string]int
	// contested holds the names of the files at which every open waits: true if the
	// first writer got by before that was known.
	contested map[string]bool
	// These pay for the waits at gates that nobody else has come to yet.
	appends, overwrites, exits, racedExits allowance
}

// gate is something that jobs may race for.
type gate struct {
	// writer is the last that came to write it.
	writer *Job
	// raced marks that jobs have come side by side, and jumped that one went on out of turn before.
	raced, jumped bool
	passed        []*Job
	own           allowance
}

// NewQueue returns a queue with no process.
func NewQueue(policy spec.Jobs) *Queue {
	q := &Queue{order: policy.Order, live: map[*Job]bool{}, gates: map[string]*gate{}, exited: map[string]int{}, contested: map[string]bool{}}
	q.appends, q.overwrites = newAllowance(math.MaxInt, longPatience), newAllowance(math.MaxInt, shortPatience)
	q.exits, q.racedExits = q.overwrites, newAllowance(4*waitsPerFile, longPatience)
	for _, name := range policy.Contested {
		q.contested[name] = false
	}
	return q
}

// Born takes in a process. The command itself, and an orphan, have no parent.
func (q *Queue) Born(process *intercept.Process, parent *Job) *Job {
	if q.order == spec.AnyOrder {
		return nil
	}
	if parent == nil {
		parent = &q.root
	}
	q.tick++
	parent.children++
	j := &Job{process: process, parent: parent, depth: parent.depth + 1, born: q.tick}
	q.live[j] = true
	return j
}

// Ended lets a process go.
func (q *Queue) Ended(j *Job) {
	if j != nil {
		q.tick++
		j.ended = q.tick
		j.parent.children--
		delete(q.live, j)
		q.waiting = slices.DeleteFunc(q.waiting, func(w *wait) bool { return w.job == j })
	}
}

// Contested is [spec.Trace.Contested].
func (q *Queue) Contested() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(q.contested)), func(name string) bool { return !q.contested[name] })
}

func (q *Queue) gateAt(path string) *gate {
	if q.gates[path] == nil {
		q.gates[path] = &gate{own: newAllowance(waitsPerFile, longPatience)}
	}
	return q.gates[path]
}

// Minds tells whether an open is of any interest, before its path is worked out.
func (q *Queue) Minds(given string, flags uint64) bool {
	_, contested := q.contested[filepath.Base(given)]
	return contested || flags&(unix.O_APPEND|unix.O_TRUNC) != 0 || q.order == spec.OneByOne
}

// Open is the gate before a file of the command's own is opened.
func (q *Queue) Open(c *intercept.Call, j *Job, path string, flags uint64) {
	if c.Stopped() {
		return
	}
	g, name := q.gateAt(path), filepath.Base(path)
	if flags&(unix.O_APPEND|unix.O_TRUNC) != 0 {
		if _, known := q.contested[name]; !known && g.writer != nil && overlap(g.writer, j) {
			q.contested[name] = g.jumped
		}
		g.writer = j
	}
	_, g.raced = q.contested[name]
	guess := &q.overwrites
	if flags&unix.O_APPEND != 0 {
		guess = &q.appends
	}
	q.await(c, &wait{job: j, gate: g, guess: guess})
}

// Print is the gate before a write to the standard output. own tells whether that is a
// file or a pipe that matters.
func (q *Queue) Print(c *intercept.Call, j *Job, own func(pid int, name string) bool) {
	if c.Stopped() || j.prints == printsPerJob {
		return
	}
	j.prints++
	expecting := q.mayGetCompany(c, j)
	if !expecting && !q.hasCompany(j) {
		return
	}
	output := j.stream(1)
	if !own(j.process.PID, output) {
		return
	}
	q.findPipelines(j.parent) // while both ends are open
	shared := expecting && j.parent.stream(1) == output
	for other := range q.live {
		if mine, _ := branches(j, other); !shared && mine != nil {
			shared = other.stream(1) == output
		}
	}
	if g := q.gateAt(output); shared {
		j.prints, g.raced = printsPerJob, true
		q.await(c, &wait{job: j, gate: g})
	}
}

// Exit is the gate before a process ends, for parents that take results as they come.
// Threads would run on past the exit handlers meanwhile, so a process with any is let go.
func (q *Queue) Exit(c *intercept.Call, j *Job, program string) {
	if c.Stopped() || c.Process.Threaded() {
		return
	}
	// Where jobs race, what their parent starts next follows from which of them ends.
	if len(q.contested) > 0 && q.hasCompany(j) {
		q.await(c, &wait{job: j, gate: new(gate), guess: &q.racedExits})
		return
	}
	// One program's exits must not use up the allowance.
	if (q.exited[program] < exitsPerProgram || q.order == spec.OneByOne) && (j.parent.children > 1 || q.mayGetCompany(c, j)) {
		if q.await(c, &wait{job: j, gate: new(gate), guess: &q.exits}); j.waits > 0 {
			q.exited[program]++
		}
	}
}

// hasCompany tells whether any process lives that is neither above nor below j.
func (q *Queue) hasCompany(j *Job) bool {
	for ; j.parent != nil; j = j.parent {
		if j.parent.children > 1 || j.ended != 0 {
			return true
		}
	}
	return false
}

// mayGetCompany tells whether j's parent may be about to start a job that would go before it.
func (q *Queue) mayGetCompany(c *intercept.Call, j *Job) bool {
	return q.mindsParent(j.parent) && (j.parent.activity() == running || c.OthersWait())
}

// isThorough tells whether a job waits for all others to come to rest, and not for its elders
// alone. That makes the order the same in every run. In the order of birth it is put off
// until a race is known, so that most builds do not pay for it.
func (q *Queue) isThorough() bool { return q.order != spec.OldestFirst || len(q.contested) > 0 }

// mindsParent tells whether jobs wait for an ancestor to come to rest. It may start one that goes
// before them, and what it starts next may depend on how many have ended since it last looked.
func (q *Queue) mindsParent(parent *Job) bool {
	return q.isThorough() && q.live[parent] && !parent.restless
}

func (g *gate) pass(j *Job) {
	if len(g.passed) < 2*waitsPerFile {
		g.passed = append(g.passed, j)
	}
}

// turnsOf counts how often a job and its descendants have been through the gate.
func (g *gate) turnsOf(branch *Job) (turns int) {
	for _, j := range g.passed {
		if j.depth >= branch.depth && isAbove(branch, j) {
			turns++
		}
	}
	return turns
}
