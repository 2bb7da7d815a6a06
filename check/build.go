package check

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// Build is one run of the command, in its own copy of the source.
type Build struct {
	// Name is "first", "second", or says what a later build is for.
	Name string
	// Second names the variations that are on their second side.
	Second []string
	// Tree is where the copy lies, and Dir where the command sees it.
	Tree, Dir string
	Command   []string
	Env       variations.Env
	Policy    sandbox.Policy

	values variations.Values
	// startAt, if set, overrides the instant at which the clock starts.
	startAt time.Time
	record  sandbox.Detail
	// without lists the files of the source that are taken out of the copy.
	without []string
	copy    *workspace.Build
	// audited marks the build whose inquiry a pass is going to need.
	audited bool
	inquiry *inquiry
	// logFile holds the whole log, if it is to be kept.
	logFile string
	outcome
}

// pair is a first build and a second.
type pair struct{ first, second *Build }

func (j *job) newPair(suffix string) pair {
	varied := j.plan.Varied()
	// The first build pays for tracing reads, and the second for its faked clock and ids.
	return pair{
		&Build{Name: "first" + suffix, values: j.plan.Values(), record: sandbox.RecordReads},
		&Build{Name: "second" + suffix, Second: varied, values: j.plan.Values(varied...), record: sandbox.RecordWrites},
	}
}

// buildPair runs both sides. If it returns no error, both succeeded.
func (j *job) buildPair(ctx context.Context, suffix string) (pair, error) {
	p := j.newPair(suffix)
	p.first.audited = suffix == ""
	if err := j.buildAll(ctx, p.first, p.second); err != nil {
		return p, err
	}
	for j.reveal(p) && j.rebuildsLeft() >= 2 {
		if err := j.buildAll(ctx, p.first, p.second); err != nil {
			return p, err
		}
	}
	if err := j.checkSourceUnused(p.first); err != nil {
		return p, err
	}
	if p.first.failed() || p.second.failed() {
		return p, j.diagnose(ctx, p)
	}
	return p, nil
}

// buildAll runs builds side by side where it can. A build that fails is no error.
func (j *job) buildAll(ctx context.Context, builds ...*Build) error {
	if j.Serial || len(builds) == 1 || !j.request.Host.Mounts && sharePath(builds) {
		return j.buildInTurn(ctx, builds)
	}
	group, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var running sync.WaitGroup
	for i, b := range builds {
		// With a core each and none to spare, the scheduler would keep waking one build's
		// supervisor behind the other build, while its own core stood idle.
		var cores []int
		if len(builds) == j.request.Host.CPUs {
			cores = []int{i}
		}
		running.Go(func() {
			if err := j.build(group, b, cores...); err != nil {
				stop(err)
			} else if b.audited && !b.failed() && j.request.Host.Mounts { // without them it may move the folders
				j.inquire(ctx, b)
			}
		})
	}
	running.Wait()
	if err := context.Cause(group); err != nil {
		return err
	}
	if (j.Network || !j.request.Host.OwnLoopback) && slices.ContainsFunc(builds, (*Build).clashed) {
		j.Serial = true
		j.note("the builds wanted the same port, so they were run again in turn; --serial does that at once")
		return j.buildInTurn(ctx, builds)
	}
	return nil
}

func (j *job) buildInTurn(ctx context.Context, builds []*Build) error {
	for _, b := range builds {
		if err := j.build(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

// sharePath tells whether two of the builds see their tree or home at one path.
func sharePath(builds []*Build) bool {
	paths := map[string]bool{}
	for _, b := range builds {
		paths[b.values.BuildPath], paths[b.values.Home] = true, true
	}
	return len(paths) < 2*len(builds)
}

// build copies the source and runs the command in the copy. It may be called again.
func (j *job) build(ctx context.Context, b *Build, cores ...int) error {
	if err := b.remove(); err != nil {
		return err
	}
	if err := j.furnish(ctx, b); err != nil {
		return err
	}
	b.Policy.Cores = cores
	log, err := j.openLog(b)
	if err != nil {
		return err
	}
	run := func(ctx context.Context, output io.Writer) (*sandbox.Trace, error) {
		return b.copy.Run(ctx, b.Policy, sandbox.Command{Args: b.Command, Env: b.Env, Stdout: output, Stderr: output})
	}
	b.outcome, err = watch(ctx, j.Options, b.Name, log, run)
	if b.trace != nil {
		j.list(b.entry(b.Name, b.Second))
	}
	return errors.Join(b.explainStart(err), log.Close())
}

// furnish makes a build's folders, and from them its environment and policy.
func (j *job) furnish(ctx context.Context, b *Build) (err error) {
	checkout := j.opened
	if !b.values.TimeStart.IsZero() {
		checkout = b.values.TimeStart
	}
	step := j.Progress.Step("copying the source")
	b.copy, err = j.space.NewBuild(ctx, workspace.Layout{
		Tree: b.values.BuildPath, Home: b.values.Home, Umask: *b.values.Umask, Clock: checkout.Add(b.values.ClockShift),
	})
	step.Done("done")
	if err != nil {
		return err
	}
	b.Tree, b.Dir, b.Command = b.copy.Real.Tree, b.copy.Seen.Tree, slices.Clone(j.Command)
	for _, name := range b.without {
		if err := tree.Remove(filepath.Join(b.Tree, name)); err != nil {
			return err
		}
	}
	source := j.sourcePaths(b.Tree)
	if err := source.checkCommand(j.Command); err != nil {
		return err
	}
	env := source.redirect(inherit(j.Env), b.Dir)
	// A source inside a git work tree is copied with all of that.
	if below := strings.TrimPrefix(b.Dir, b.values.BuildPath); below != "" && below != b.Dir {
		top := sourcePaths{[]string{strings.TrimSuffix(j.space.Source(), below)}, strings.TrimSuffix(b.Tree, below)}
		env = top.redirect(env, b.values.BuildPath)
	}
	setting := b.values.Setting(env)
	b.Env, b.Policy = setting.Env, j.confine(setting.Policy)
	b.Policy.Record = b.record
	if !b.startAt.IsZero() {
		b.Policy.TimeStart = b.startAt
	}
	if j.Adjust != nil {
		return j.Adjust(b)
	}
	return nil
}

// confine adds what a build may touch beside its own folders.
func (j *job) confine(policy sandbox.Policy) sandbox.Policy {
	policy.Network, policy.Root = j.Network, j.Root
	policy.Writable = slices.Concat(policy.Writable, j.Writable)
	// The source is listed so that a build which strays into it is seen to.
	policy.Readable = slices.Concat(policy.Readable, j.revealed, []string{j.space.Source()})
	return policy
}

// remove frees the disk space of a build, if it has any.
func (b *Build) remove() error {
	b.dropInquiry()
	if b.copy == nil {
		return nil
	}
	return b.copy.Remove()
}
