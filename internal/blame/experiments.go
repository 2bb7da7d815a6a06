package blame

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/variations"
)

// need is what a replay is for.
type need int

const (
	// spare replays look for a second leak where the first may well explain all.
	spare need = iota
	// optional ones prove what the bytes and the trace already suggest.
	optional
	// needed ones find a cause that would otherwise take rebuilds.
	needed
)

const (
	// mostCheap bounds the cheap replays of a diagnosis, and mostKept the bytes of their results.
	mostCheap = 1500
	mostKept  = 256 << 20
	// The slower optional ones, and all spare ones, get a share of the build's time, but at least
	// that of so many quick steps.
	proofShare, leastProof = 0.25, 40
	spareShare, leastSpare = 0.1, 10
)

// experiments runs replays within a budget, and each only once.
type experiments struct {
	bench *replay.Bench
	// quick is the time below which a step costs little more than the sandbox's start.
	quick    time.Duration
	machines map[string]*replay.Machine
	results  map[[sha256.Size]byte]*replay.Result
	remade   map[string]outcome
	kept     int
	// cheap counts the cheap replays, spent is the time of the others, and builds counts the runs of the whole command.
	cheap, builds int
	spent         map[need]time.Duration
	// failures counts the replays that could not run, as opposed to those that were too slow.
	failures int
	// beforeWait is called before anything slow.
	beforeWait func()

	plans  map[step]*plan
	making map[*provenance.Content]bool
	prints map[int]*provenance.Content
	// onlyInside marks the processes that cannot be replayed without their callers, and needsAll those
	// that cannot without all their children, as configure.
	onlyInside, needsAll map[int]bool
	innocent             map[guilt]bool
}

func newExperiments(bench *replay.Bench) experiments {
	return experiments{
		bench: bench, quick: quickIn(bench.Graph), machines: map[string]*replay.Machine{}, results: map[[sha256.Size]byte]*replay.Result{}, spent: map[need]time.Duration{},
		plans: map[step]*plan{}, making: map[*provenance.Content]bool{}, prints: map[int]*provenance.Content{},
		remade: map[string]outcome{}, onlyInside: map[int]bool{}, needsAll: map[int]bool{}, innocent: map[guilt]bool{},
	}
}

// quickIn goes by how long the build's trivial programs took, so that a busy machine, where all is
// slow, gives the same findings as an idle one.
func quickIn(g *provenance.Graph) time.Duration {
	const least, most, trivials = 150 * time.Millisecond, 3 * time.Second, 100
	times := []time.Duration{0}
	for id := range g.Nodes {
		if !g.Nodes[id].Forked && g.Nodes[id].In == nil && g.Nodes[id].Is(toolchain.Copier) {
			times = append(times, g.Took(id))
		}
	}
	slices.Sort(times)
	return min(max(trivials*times[len(times)/2], least), most)
}

func (s *search) isCheap(cost time.Duration) bool { return cost < max(s.quick, s.Took(0)/100) }

// affords tells whether the budget allows a replay.
func (s *search) affords(cost time.Duration, whole bool, need need) bool {
	switch {
	case whole:
		return need == needed && s.builds < s.MaxBuilds
	case need == spare:
		return s.spent[need]+cost < max(leastSpare*s.quick, time.Duration(spareShare*float64(s.Took(0))))
	case s.isCheap(cost):
		return s.cheap < mostCheap
	case need == needed:
		return s.spent[need]+cost < max(leastProof*s.quick, time.Duration(s.MaxBuilds)*s.Took(0)/2)
	}
	return s.spent[need]+cost < max(leastProof*s.quick, time.Duration(proofShare*float64(s.Took(0))))
}

// run returns nil if the replay failed or was too slow to try.
func (s *search) run(to replay.Step, second []string, t trial, cost time.Duration, need need) *replay.Result {
	second = slices.Sorted(slices.Values(second))
	if slices.Contains(second, clues.Random) {
		second, to.Seed = bisect.Without(second, []string{clues.Random}), uint64(max(t.seed, 1))
		if to.Seed == 1 {
			to.Seed = max(s.Telling, 1)
		}
	}
	s.vary(&to, second)
	if t.change != nil {
		t.change(&to)
	}
	key := keyOf(to, second, t.round)
	result, known := s.results[key]
	whole := to.Process == 0 && len(to.StandIns) == 0
	if !known && (s.stopped() || !s.affords(cost, whole, need)) {
		return nil
	}
	if !known {
		result = s.replay(to, cost, need)
		if s.keep(key, result); whole && result != nil {
			s.builds++
			s.Lab.RanWhole(second, result.Trace.End.Sub(result.Trace.Start), result.ExitCode)
		}
	}
	if result == nil {
		s.failures++
	}
	return result
}

func (s *search) replay(to replay.Step, cost time.Duration, need need) *replay.Result {
	if cost > time.Second || s.bench.Count%100 == 99 {
		s.beforeWait()
	}
	start := time.Now()
	result, err := s.bench.Run(s.ctx, to)
	if need != spare && s.isCheap(cost) && time.Since(start) < 4*max(cost, s.quick) {
		s.cheap++
	} else {
		s.spent[need] += time.Since(start)
	}
	if !errors.Is(err, replay.ErrNoResult) {
		s.err = cmp.Or(s.err, err)
	}
	return result
}

// replayForLine runs what package source asks for.
func (s *search) replayForLine(_ context.Context, to replay.Step) (*replay.Result, error) {
	var cost time.Duration
	if to.Args == nil {
		for id := range s.Family(to.Process, func(id int) bool { _, ok := to.StandIns[id]; return ok }) {
			own := s.Took(id)
			for _, child := range s.Nodes[id].Children {
				own -= s.Took(child)
			}
			cost += max(own, 0)
		}
	}
	if s.affords(cost, false, optional) {
		if result := s.replay(to, cost, optional); result != nil {
			return result, nil
		}
	}
	return nil, replay.ErrNoResult
}

// vary puts a replay on the machine that has some variations on their second side.
func (s *search) vary(to *replay.Step, second []string) {
	if len(second) == 0 {
		return
	}
	name := strings.Join(second, " ")
	if s.machines[name] == nil {
		s.machines[name] = s.Lab.Machine(second)
	}
	to.Machine, to.Held = s.machines[name], s.heldVariables(to.Process, s.machines[name])
	times, modes := slices.Contains(second, variations.Time), slices.Contains(second, variations.Umask)
	if times || modes {
		to.Looks = func(seen string) (replay.Look, bool) { return s.secondLook(seen, times, modes) }
	}
}

// secondLook returns a file's time or mode as the second build saw it, where that is another.
func (s *search) secondLook(seen string, times, modes bool) (look replay.Look, differs bool) {
	second := s.Second
	own, err := os.Lstat(s.Real(seen))
	other, missing := os.Lstat(second.Real(s.In(second, seen)))
	if err != nil || missing != nil {
		return look, false
	}
	if written := other.ModTime(); times && !written.Equal(own.ModTime()) {
		// The disk has the real time for what was written meanwhile.
		if look.MTime = written; s.At(seen) != nil && !written.After(second.Trace.End) && written.After(second.Trace.Start.Add(-time.Second)) {
			look.MTime = written.Add(second.Trace.ClockShift)
		} else if s.At(seen) == nil && other.IsDir() && !written.After(second.Trace.End) {
			look.MTime = written.Add(second.Trace.ClockShift)
		}
	}
	if modes && other.Mode() != own.Mode() {
		look.Mode = other.Mode().Perm()
	}
	return look, look != replay.Look{}
}

func keyOf(to replay.Step, second []string, round int) [sha256.Size]byte {
	key := sha256.New()
	fmt.Fprintf(key, "%d %q %d %t %t %d %q %q %x\n", to.Process, second, to.Seed, to.Ticking, to.Steady && len(to.Files) > 0, round, to.Args, to.Env, sha256.Sum256(to.Stdin))
	for _, seen := range slices.Sorted(maps.Keys(to.Files)) {
		fmt.Fprintf(key, "%q %t %x\n", seen, to.Files[seen].Exists, sha256.Sum256(to.Files[seen].Data))
	}
	for _, id := range slices.Sorted(maps.Keys(to.StandIns)) {
		fmt.Fprintf(key, "%d %d %q\n", id, to.StandIns[id].ExitCode, to.StandIns[id].Stdout)
	}
	return [sha256.Size]byte(key.Sum(nil))
}

func (e *experiments) keep(key [sha256.Size]byte, result *replay.Result) {
	if e.kept > mostKept {
		clear(e.results)
		clear(e.remade)
		e.kept = 0
	}
	if e.results[key] = result; result != nil {
		e.kept += len(result.Stdout) + len(result.Stderr)
		for _, file := range result.Files {
			e.kept += len(file.Data)
		}
	}
}
