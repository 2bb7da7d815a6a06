package check

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/guard"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// pair is a first build and a second.
type pair struct{ first, second *build.Build }

func newBuild(name string, plan *variations.Plan, second ...string) *build.Build {
	return &build.Build{Setup: build.Setup{Name: name, Second: second}, Values: plan.Values(second...)}
}

func (j *job) newPair(suffix string) pair {
	p := pair{newBuild("first"+suffix, j.plan), newBuild("second"+suffix, j.plan, j.plan.Varied()...)}
	// The first build pays for tracing reads, and the second for its faked clock and ids.
	p.first.Record, p.second.Record = sandbox.RecordReads, sandbox.RecordWrites
	p.first.KeepLog, p.second.KeepLog = j.Keep != "", j.Keep != ""
	return p
}

// firstPair builds the pair for the verdict. If only a bolder value breaks the build, it goes on without that.
func (j *job) firstPair(ctx context.Context) (pair, error) {
	for {
		p, err := j.buildPair(ctx, "")
		if failure, ok := errors.AsType[*report.Error](err); !ok || !j.soften(failure.Variations) {
			return p, err
		}
		if err := errors.Join(p.first.Remove(), p.second.Remove()); err != nil {
			return p, err
		}
	}
}

// buildPair runs both sides. If it returns no error, both succeeded.
func (j *job) buildPair(ctx context.Context, suffix string) (pair, error) {
	p := j.newPair(suffix)
	for again := true; again; again = j.reveal(p) && j.rebuildsLeft() >= 2 {
		if err := j.buildAll(ctx, p.first, p.second); err != nil {
			return p, err
		}
	}
	if p.first.Failed() || p.second.Failed() {
		return p, j.diagnose(ctx, p)
	}
	return p, nil
}

// reveal lets later builds see what a failed one missed, and tells whether that is anything new.
func (j *job) reveal(p pair) bool {
	const most = 8 // bounds the retries of a build that fails for some other reason
	missed := slices.Concat(p.first.Missed(j.scratch), p.second.Missed(j.scratch))
	missed = slices.Compact(slices.Sorted(slices.Values(bisect.Without(missed, j.revealed))))
	missed = missed[:min(len(missed), most-len(j.revealed))]
	j.revealed = append(j.revealed, missed...)
	return len(missed) > 0
}

// rebuildsLeft is how many builds a diagnosis that starts now may take.
func (j *job) rebuildsLeft() int {
	if j.MaxBuilds == 0 {
		return 26 // enough to single out two causes
	}
	return max(0, j.MaxBuilds-len(j.report.Builds))
}

// buildAll runs builds side by side where it can. A build that fails is no error.
func (j *job) buildAll(ctx context.Context, builds ...*build.Build) error {
	host := j.request.Host
	inTurn := j.Serial || len(builds) == 1 || !host.Mounts && sharePath(builds)
	group, running := errgroup.WithContext(ctx)
	if inTurn {
		group.SetLimit(1)
	}
	for i, b := range builds {
		b.Readable, b.Cores = j.revealed, nil
		// With a core each and none to spare, the scheduler would keep waking one build's
		// supervisor behind the other build, while its own core stood idle.
		if !inTurn && len(builds) == host.CPUs {
			b.Cores = []int{i}
		}
		group.Go(func() error { return guard.Call(func() error { return j.build(running, b) }) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if slices.ContainsFunc(builds, func(b *build.Build) bool { return b.Again }) {
		j.note("the build makes namespaces, so it was started again in a sandbox that allows them")
		return j.buildAll(ctx, builds...)
	}
	if !inTurn && (j.Network || !host.OwnLoopback) && slices.ContainsFunc(builds, (*build.Build).Clashed) {
		j.Serial = true
		j.note("the builds wanted the same port, so they were run again in turn; --serial does that at once")
		return j.buildAll(ctx, builds...)
	}
	return nil
}

// build runs one build and adds it to the report, in which the first stands before the
// second whichever ended sooner.
func (j *job) build(ctx context.Context, b *build.Build) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	err := j.builder.Run(ctx, b)
	if b.Trace != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		if b.Name == "first" && len(j.report.Builds) == 1 {
			j.report.Builds = []report.Build{b.Entry(), j.report.Builds[0]}
		} else {
			j.report.Builds = append(j.report.Builds, b.Entry())
		}
	}
	return err
}

// sharePath tells whether two of the builds see their tree or home at one path.
func sharePath(builds []*build.Build) bool {
	paths := map[string]bool{}
	for _, b := range builds {
		paths[b.Values.BuildPath], paths[b.Values.Home] = true, true
	}
	return len(paths) < 2*len(builds)
}
