// Package replay runs one recorded step of a build again: a process with all that it started.
// It does so in the build's finished folders, on another machine or with other inputs if
// asked, and then puts the folders back as they were.
package replay

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/bounded"
	"github.com/sandrepro/sandrepro/sandbox"
)

// Machine shows a finished build's folders as some build would see its own.
type Machine struct {
	// Dir and Home are where the tree and the home are seen.
	Dir, Home string
	// Env is what the whole command would start with.
	Env    []string
	Policy sandbox.Policy
	// Ahead is how far its clock is from that of the recorded build.
	Ahead time.Duration
	Run   func(context.Context, sandbox.Policy, sandbox.Command) (*sandbox.Trace, error)
}

// Bench replays the steps of one build, one at a time. The caller must call Close.
type Bench struct {
	// Graph is that of the build, which was traced with its reads.
	Graph *provenance.Graph
	// Own is the machine on which it ran.
	Own *Machine
	// Source is the tree that it was copied from.
	Source string
	// Folders lists those that must come to no harm, as the build saw them. They are copied
	// into Scratch before the first replay.
	Folders []string
	Scratch string
	// Count is the number of replays so far.
	Count int

	backup backup
}

// Step says what to run, and what to change about it. All paths are as the recorded build saw them.
type Step struct {
	// Process indexes the graph's nodes.
	Process int
	// Machine is the build's own if it is nil.
	Machine *Machine
	// Held names variables that keep their values on any machine, since the build set them itself.
	Held []string
	// Seed decides what it draws at random, and Ticking lets the clock go on. Otherwise it stands
	// at the instant at which the step began. So two replays differ only in what was asked for.
	Seed    uint64
	Ticking bool

	// Args, if set, replaces the arguments. Env holds variables to set.
	Args, Env []string
	Stdin     []byte
	// Files are put in place first. One that does not exist is removed.
	Files map[string]provenance.File
	// Steady gives those one time and one mode on every machine. Otherwise they are as if the
	// machine had just written them.
	Steady bool
	// Looks, if set, may give other modes and times to the files that the step looked at.
	Looks func(seen string) (Look, bool)
	// StandIns holds the processes of the step that do not run, and what each prints instead.
	// What they wrote stays as the build left it.
	StandIns map[int]Output
}

// Output is what a process printed, and its status.
type Output struct {
	Stdout   []byte
	ExitCode int
}

// Result is what a replay did.
type Result struct {
	Output
	// Stderr is empty if the step had one file for both streams.
	Stderr []byte
	// Files holds what it wrote and left behind, by the paths of the recorded build.
	Files map[string]provenance.File
	// Trace has the paths of the step's machine.
	Trace *sandbox.Trace
}

// ErrNoResult is the error for a step that cannot start, hangs or prints without end.
// The bench is none the worse for it.
var ErrNoResult = errors.New("the step cannot be run again")

// Run replays a step. One that fails is no error: see its ExitCode.
func (b *Bench) Run(ctx context.Context, step Step) (result *Result, err error) {
	if err := b.protect(ctx, step); err != nil {
		return nil, err
	}
	step.Machine = cmp.Or(step.Machine, b.Own)
	r := &run{Bench: b, Step: step, touched: map[string]bool{}}
	r.live = slices.Collect(b.Graph.Family(step.Process, func(id int) bool { _, ok := step.StandIns[id]; return ok }))
	defer func() {
		if failed := errors.Join(r.restoreLooks(), b.restore(context.WithoutCancel(ctx), r.touched)); failed != nil {
			result, err = nil, failed
		}
	}()
	if err := r.prepare(); err != nil {
		return nil, errors.Join(ErrNoResult, err)
	}
	b.Count++
	return r.execute(ctx)
}

// run is one replay.
type run struct {
	*Bench
	Step
	// live holds the processes that run again.
	live     []int
	standIns []sandbox.StandIn
	// touched holds the paths that must be restored, and for each whether all below it must too.
	touched map[string]bool
	looks   []formerLook
}

func (r *run) execute(ctx context.Context) (*Result, error) {
	g, n := r.Graph, &r.Graph.Nodes[r.Process]
	policy := r.Machine.Policy
	policy.Record, policy.Cores = sandbox.RecordChanges, nil
	policy.TimeStart = g.Trace.Start.Add(g.Trace.ClockShift + n.Began + r.Machine.Ahead).Round(0)
	policy.Rehearsal = sandbox.Rehearsal{Seed: r.Seed + 1, Frozen: !r.Ticking, StandIns: r.standIns, Before: map[string]int{}}
	// With these counts, the step draws what it would in a whole build with the same seed.
	for i := range g.Nodes[:r.Process] {
		if earlier := &g.Nodes[i]; !earlier.Forked {
			policy.Rehearsal.Before[path.Base(earlier.Program)]++
		}
	}
	stdout, stderr := bounded.Buffer{Limit: provenance.MaxData}, bounded.Buffer{Limit: provenance.MaxData}
	command := r.command()
	command.Stdout, command.Stderr = &stdout, &stderr
	if n.Err != nil && n.Err == n.Out {
		command.Stderr = &stdout
	}
	if r.Stdin != nil {
		command.Stdin = bytes.NewReader(r.Stdin)
	}
	const patience, slack = 4, 10 * time.Second
	limited, cancel := context.WithTimeout(ctx, patience*g.Took(r.Process)+slack)
	defer cancel()
	trace, err := r.Machine.Run(limited, policy, command)
	if trace == nil && !errors.As(err, new(*sandbox.StartError)) && limited.Err() == nil {
		// Nobody knows what it changed.
		for folder := range r.backup.copies {
			r.touched[folder] = true
		}
	}
	written := r.noteChanges(trace)
	if err != nil || stdout.Full || stderr.Full {
		return nil, cmp.Or(ctx.Err(), errors.Join(ErrNoResult, err))
	}
	result := &Result{Output{stdout.Data, trace.ExitCode}, stderr.Data, map[string]provenance.File{}, trace}
	for _, seen := range written {
		if file := g.Read(seen); file.Exists {
			result.Files[seen] = file
		}
	}
	return result, nil
}

// noteChanges adds what a replay changed to what must be restored, and returns the paths at
// which its files may lie.
func (r *run) noteChanges(trace *sandbox.Trace) (written []string) {
	if trace == nil {
		return nil
	}
	there := &provenance.Build{Dir: r.Machine.Dir, Home: r.Machine.Home, Tmp: r.Graph.Tmp, Trace: trace, Real: r.Graph.Real}
	recorded := func(file int32) string { return there.In(r.Graph.Build, trace.Files[file]) }
	for _, process := range trace.Processes {
		for _, access := range process.Accesses {
			if access.Kind == sandbox.Read || access.Kind == sandbox.Listed {
				continue
			}
			seen, renamed := recorded(access.File), access.Kind == sandbox.Renamed
			r.touched[seen] = r.touched[seen] || renamed
			if renamed && access.From >= 0 {
				r.touched[recorded(access.From)] = true
			}
		}
	}
	for _, final := range provenance.New(there).Finals() {
		if seen := there.In(r.Graph.Build, final); !strings.HasPrefix(seen, r.Graph.Home+"/.") { // where the caches are
			written = append(written, seen)
		}
	}
	return written
}
