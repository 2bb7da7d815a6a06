// Package probe looks for the leaks that two builds miss. A pair gives each fact two values
// and each draw two throws, so before a pass the cheap steps of the project's own run
// again: under third values, and with fresh chance.
//
// A step that comes out otherwise is only a suspect, since a later one may sort or drop
// what it wrote. The caller settles that with a whole build.
package probe

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/variations"
)

// Suspect is a build that may come out unlike the first: one with a third value, or else with a seed.
type Suspect struct {
	Third []variations.Third
	// Second names the variations that are on their second side in it.
	Second []string
	// Seed is for its policy's rehearsal. Telling is a [replay.Step.Seed] with which the
	// step comes out otherwise than with none.
	Seed, Telling uint64
	// Output, if set, is the file that the seed changes. A seed does not hold the order of threads, so
	// a build in which this file comes out as in the first has not tried the suspect.
	Output string
}

// Prober probes the first build of a pair that agrees.
type Prober struct {
	// Flow leads to the artifacts.
	Flow    provenance.Flow
	Bench   *replay.Bench
	Plan    *variations.Plan
	Machine func(variations.Values) *replay.Machine
	// Effort multiplies the number of probes. It is at least 1.
	Effort int

	// replays and allowance are what is left to spend.
	replays   int
	allowance time.Duration
	suspects  []Suspect
}

// The bounds for an effort of 1. The standard tools have a share of their own, since a large
// build runs them by the hundred and they are seldom to blame.
const (
	mostReplays, processesPerReplay = 60, 50
	mostToolSteps                   = 3
	leastAllowance, buildShare      = 4 * time.Second, 20
)

// Suspects runs the probes. It returns each suspect once, and on an error those so far.
func (p *Prober) Suspects(ctx context.Context) ([]Suspect, error) {
	steps := chooseSteps(p.Flow, p.Bench.Own.Env)
	if tools := slices.IndexFunc(steps, func(s *step) bool { return s.interest < computes }); tools >= 0 {
		steps = steps[:min(len(steps), tools+p.Effort*mostToolSteps)]
	}
	if len(steps) == 0 {
		return nil, nil
	}
	p.replays = p.Effort * (mostReplays + len(p.Flow.Nodes)/processesPerReplay)
	p.allowance = time.Duration(p.Effort) * max(leastAllowance, p.Flow.Last(0).CPU/buildShare)
	// The first round has the likeliest values, so every step gets that before any gets more.
	rounds := p.Plan.Thirds(ctx)
	first := min(1, len(rounds))
	err := errors.Join(p.tryThirds(ctx, steps, rounds[:first]), p.tryChance(ctx, steps), p.tryThirds(ctx, steps, rounds[first:]))
	return p.suspects, err
}

// afford takes a step's next replay from what is left, and sees that it has a base to compare with.
func (p *Prober) afford(ctx context.Context, s *step) (ok bool, err error) {
	if p.replays <= 0 || p.allowance <= 0 || s.base != nil && len(s.base) == 0 {
		return false, nil
	}
	if s.base == nil {
		s.base, err = p.run(ctx, s, p.Plan.Values(), 0)
		if s.base == nil {
			s.base = outputs{}
		}
	}
	return err == nil && len(s.base) > 0, err
}

func (p *Prober) tryThirds(ctx context.Context, steps []*step, rounds [][]variations.Third) error {
	for _, round := range rounds {
		for _, s := range steps {
			if err := p.tryRound(ctx, s, round); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Prober) tryRound(ctx context.Context, s *step, round []variations.Third) error {
	if ok, err := p.afford(ctx, s); !ok {
		return err
	}
	got, err := p.run(ctx, s, p.Plan.Values().With(round...), 0)
	if len(s.base.changedIn(got)) == 0 {
		return err
	}
	for _, third := range round {
		if len(round) > 1 {
			if got, err = p.run(ctx, s, p.Plan.Values().With(third), 0); err != nil {
				return err
			}
		}
		changed := s.base.changedIn(got)
		if len(changed) == 0 {
			continue
		}
		// What changes on the second side too has been seen to reach no artifact.
		second, err := p.run(ctx, s, p.Plan.Values(third.Variation), 0)
		if err != nil {
			return err
		}
		if harmless := s.base.changedIn(second); slices.ContainsFunc(changed, func(name string) bool { return !slices.Contains(harmless, name) }) {
			p.suspect(Suspect{Third: []variations.Third{third}})
		}
	}
	return nil
}

func (p *Prober) suspect(s Suspect) {
	same := func(a, b variations.Third) bool { return a.Variation == b.Variation && a.Value == b.Value }
	if !slices.ContainsFunc(p.suspects, func(old Suspect) bool { return old.Seed == s.Seed && slices.EqualFunc(old.Third, s.Third, same) }) {
		p.suspects = append(p.suspects, s)
	}
}

func (p *Prober) tryChance(ctx context.Context, steps []*step) error {
	for _, s := range steps {
		if err := p.draw(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// draw looks for an output with few outcomes. One that is new each time would have
// shown in the pair, if it reached an artifact.
func (p *Prober) draw(ctx context.Context, s *step) error {
	var results []outputs
	for seed := range uint64(p.Effort * s.draws) {
		if ok, err := p.afford(ctx, s); !ok {
			return err
		}
		if results == nil {
			results = append(results, s.base)
		}
		got, err := p.run(ctx, s, p.Plan.Values(), seed+1)
		if got == nil {
			return err
		}
		results = append(results, got)
		for _, name := range slices.Sorted(maps.Keys(s.base)) {
			if found, err := p.suspectSeeds(ctx, s, results, name); found || err != nil {
				return err
			}
		}
	}
	return nil
}

// suspectSeeds takes the seeds that change one output, if its results so far show any.
func (p *Prober) suspectSeeds(ctx context.Context, s *step, results []outputs, name string) (found bool, err error) {
	seeds := seedsUnlike(p.Flow.Read(name).Sum, results, name)
	suspect := Suspect{Telling: uint64(max(0, slices.IndexFunc(results, func(got outputs) bool { return got[name] != s.base[name] })))}
	if len(seeds) == 1 {
		suspect.Output = name
	}
	found = len(seeds) > 0
	for _, seed := range seeds {
		suspect.Seed = seed + 1 // a bench adds one to each seed
		// On a busy machine the threads may have decided, and not the seed. A better one is then sought too.
		again, err := p.run(ctx, s, p.Plan.Values(), seed)
		if err != nil {
			return false, err
		}
		if p.suspect(suspect); again != nil && again[name] != results[seed][name] {
			results[seed], found = again, false
		}
	}
	return found, nil
}

// seedsUnlike returns nothing until an output has been seen both to change and to repeat itself.
// Then it returns a seed that gives another than the build's own or, if that is gone, two seeds.
func seedsUnlike(built digest, results []outputs, name string) []uint64 {
	var outcomes []digest
	var seeds []uint64
	for seed, result := range results {
		if !slices.Contains(outcomes, result[name]) {
			outcomes, seeds = append(outcomes, result[name]), append(seeds, uint64(seed))
		}
	}
	if len(outcomes) == 1 || len(outcomes) == len(results) {
		return nil
	}
	switch slices.Index(outcomes, built) {
	case -1:
		return seeds[:2]
	case 0:
		return seeds[1:2]
	}
	return seeds[:1]
}

type digest = [sha256.Size]byte

// outputs holds, by path, what a replay wrote of all that flows to an artifact. Standard
// output has the path of its file, or none.
type outputs map[string]digest

// changedIn lists what came out otherwise in another replay. One that failed shows nothing.
func (o outputs) changedIn(other outputs) (names []string) {
	for name, sum := range o {
		if other != nil && other[name] != sum {
			names = append(names, name)
		}
	}
	return names
}

// run replays a step, and returns nil if it fails.
func (p *Prober) run(ctx context.Context, s *step, values variations.Values, seed uint64) (outputs, error) {
	p.replays, p.allowance = p.replays-1, p.allowance-s.cost
	result, err := p.Bench.Run(ctx, replay.Step{Process: s.process, Machine: p.machine(values), Seed: seed})
	if errors.Is(err, replay.ErrNoResult) || err == nil && result.ExitCode != p.Flow.Last(s.process).ExitCode {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	got := outputs{}
	if out := p.Flow.Nodes[s.process].Out; p.Flow.Contents[out] {
		got[out.Final()] = sha256.Sum256(result.Stdout)
	}
	for content := range p.Flow.Contents {
		if file, ok := result.Files[content.Path]; ok {
			got[content.Path] = file.Sum
		}
	}
	return got, nil
}

// machine lets a probe change nothing outside the build, since nobody asked for that.
func (p *Prober) machine(values variations.Values) *replay.Machine {
	m := *p.Machine(values)
	m.Policy.Readable = slices.Concat(m.Policy.Readable, m.Policy.Writable)
	m.Policy.Network, m.Policy.Writable = false, nil
	return &m
}
