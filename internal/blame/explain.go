// Package blame turns the differences between two builds into findings: a cause, the process
// in which it was born, and the line of source to edit.
//
// Package decode names the causes that the bytes show. From each leak a search then goes back
// through the graph of the trace (package provenance), and replays the steps on its way:
//
//   - origins.go looks for the guilty step, whose output a known cause changes by itself.
//   - causes.go finds the cause first, where the bytes do not show it.
//   - rebuild.go builds everything again, for what no replay could settle.
//
// Package source finds each guilty step's line, and findings.go groups the leaks by it.
package blame

import (
	"context"
	"slices"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/blame/decode"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/blame/source"
	"github.com/sandrepro/sandrepro/internal/guard"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/report"
)

// Input is all that is known of a pair of builds that differ. Their folders stay until [Explain] returns.
type Input struct {
	decode.Input
	// Source is the tree that both builds were copied from, and Root their root folder, if not the host's.
	Source, Root string
	// Differences holds the artifacts that count and differ.
	Differences *diffing.Result
	// Seen gives an artifact's path in the first build's trace, and Name is its inverse.
	Seen func(artifact string) string
	Name func(seen string) (string, bool)
	Lab  Lab
	// MaxBuilds is the most further runs of the whole command.
	MaxBuilds int
	// Telling, if set, is a seed that a probe has seen to change a step. It is tried first.
	Telling uint64
	// Thorough asks for a rebuild where it would be assumed that a difference follows from a
	// leak beside it. That matters only if the leak may be accepted.
	Thorough bool
	// Found, if set, hears of the new findings whenever the search is about to take a while.
	// Later ones of the same cause and line may have more places.
	Found func(...report.Finding)
	// Tried, if set, gets each finding at the end, with a way to try edits on it.
	Tried func(report.Finding, Try)
}

// Lab runs experiments. Each names the variations that are as in the second build, and all
// else is as in the first.
type Lab interface {
	Bench(*provenance.Graph) *replay.Bench
	Machine(second []string) *replay.Machine
	// RanWhole hears of a replay that was a run of the whole command.
	RanWhole(second []string, took time.Duration, exitCode int)
	// Rebuild builds side by side where it can, and compares the first build with each.
	// One that fails has nil.
	Rebuild(ctx context.Context, seconds ...[]string) ([]*diffing.Result, error)
}

// diagnosis is one call of [Explain].
type diagnosis struct {
	*search
	finder  *source.Finder
	groups  groups
	rebuilt map[string][]decode.Leak
	// known holds the causes found so far in each artifact.
	known map[string][]string
}

// Explain returns a finding for each cause and line, the best located first. Every differing file
// is in at least one. With an error, it returns those that have a cause so far.
func Explain(ctx context.Context, in Input) ([]report.Finding, error) {
	leaks := decode.Scan(&in.Input, in.Varied, in.Differences.Files)
	d := &diagnosis{known: map[string][]string{}, rebuilt: map[string][]decode.Leak{}}
	d.groups.reset(leaks)
	err := guard.Call(func() error {
		d.search = newSearch(ctx, &in)
		defer d.bench.Close()
		d.finder, d.beforeWait = source.New(d.Graph, in.Source, d.replayForLine), d.announce
		return d.run(leaks)
	})
	// Where the search was cut short, it has not failed to find a cause.
	return slices.DeleteFunc(d.groups.findings(), func(f report.Finding) bool { return err != nil && f.Variation == report.Unknown }), err
}

func (d *diagnosis) run(leaks []decode.Leak) error {
	var guessed []func()
	for _, t := range d.targets(pointers(leaks, func(l *decode.Leak) bool { return l.Cause != "" })) {
		switch found := d.culpritsOf(t); {
		case d.stopped():
			return d.err
		case slices.ContainsFunc(found, (*culprit).isProven):
			d.record(t, found)
			d.recordAdditions(t, found)
		case t.doubtful:
			t.reopen()
		default:
			guessed = append(guessed, func() { d.recordGuess(t, found) })
		}
	}
	for _, record := range guessed {
		record()
	}
	open := pointers(leaks, func(l *decode.Leak) bool { return l.Cause == "" && l.Follows == "" })
	// Text says most about where to look, and noise often follows from it.
	slices.SortStableFunc(open, func(a, b *decode.Leak) int { return int(a.Shape - b.Shape) })
	for _, t := range d.targets(open) {
		if d.settle(t); d.stopped() {
			return d.err
		}
	}
	d.offerTrials()
	return d.err
}

func pointers(leaks []decode.Leak, keep func(*decode.Leak) bool) (kept []*decode.Leak) {
	for i := range leaks {
		if keep(&leaks[i]) {
			kept = append(kept, &leaks[i])
		}
	}
	return kept
}
