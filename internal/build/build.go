package build

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// Setup is how a build is run. The caller gives Name and Second, and [Builder.Run] the rest.
type Setup struct {
	// Name is "first", "second", or says what a later build is for.
	Name string
	// Second names the variations that are on their second side.
	Second []string
	// Tree is where the copy lies, and Dir where the command sees it.
	Tree, Dir string
	// Home and Tmp are HOME and TMPDIR, as the command sees them.
	Home, Tmp string
	Command   []string
	Env       variations.Env
	Policy    sandbox.Policy
}

// Build is one run of the command, in its own copy of the source.
type Build struct {
	Setup
	// Values is the machine that it sees. The paths and the umask have defaults.
	Values variations.Values
	// StartAt, if set, overrides the instant at which the clock starts.
	StartAt time.Time
	// Seed, if set, decides what it draws at random. That needs [sandbox.RecordReads].
	Seed uint64
	// Record, Cores and Readable go into the policy.
	Record   sandbox.Detail
	Cores    []int
	Readable []string
	// Without lists the files of the source that are taken out of the copy.
	Without []string
	// Limit, if set, replaces the recipe's timeout.
	Limit time.Duration
	// KeepLog asks for LogFile, which holds the whole log, masked, until the builder is closed.
	KeepLog bool

	// [Builder.Run] fills in all that follows.
	Outcome
	Copy    *workspace.Copy
	LogFile string
	// Failure says why it failed, if it did. DiskFull tells that another build would fare no better.
	Failure  *report.Error
	DiskFull bool
	// Again tells that it was refused namespaces of its own, which all later builds get.
	Again bool
}

// Run copies the source and runs the command in the copy. A build that fails is no
// error, but has a Failure. It may be run again.
func (r *Builder) Run(ctx context.Context, b *Build) (err error) {
	b.Outcome, b.Failure = Outcome{}, nil
	if err := b.Remove(); err != nil {
		return err
	}
	if err := r.setUp(ctx, b); err != nil {
		return err
	}
	var kept io.Writer
	if b.KeepLog {
		file, err := os.CreateTemp(r.Space.Dir(), "log")
		if err != nil {
			return err
		}
		defer file.Close()
		kept, b.LogFile = file, file.Name()
	}
	watch := r.Watch
	watch.Timeout = cmp.Or(b.Limit, watch.Timeout)
	b.Outcome, err = watch.watch(ctx, b.Name, kept, func(ctx context.Context, output io.Writer) (*sandbox.Trace, error) {
		return b.Copy.Run(ctx, b.Policy, b.command(output))
	})
	if errors.Is(err, workspace.ErrPath) {
		return err
	} else if err != nil {
		return Classed(b.explainStart(err), report.ErrorMachine)
	}
	if r.learnNesting(b); b.Failed() {
		b.diagnose()
	}
	if b.Record == sandbox.RecordReads {
		return r.checkSourceUnused(b)
	}
	return nil
}

// setUp makes a build's folders, and from them its environment and policy.
func (r *Builder) setUp(ctx context.Context, b *Build) (err error) {
	layout := r.layout(b.Values)
	if b.Copy, err = r.Space.NewCopy(ctx, layout); err != nil {
		return err
	}
	b.Tree, b.Dir, b.Home, b.Tmp, b.Command = b.Copy.Real.Tree, b.Copy.Seen.Tree, b.Copy.Seen.Home, b.Copy.Seen.Tmp, slices.Clone(r.Command)
	for _, name := range b.Without {
		if err := tree.Remove(filepath.Join(b.Tree, name)); err != nil {
			return err
		}
	}
	if err := r.sourcePaths(b.Tree).checkCommand(r.Command); err != nil {
		return err
	}
	if r.confine(b, r.redirected(b.Tree, b.Dir, layout)); r.Adjust != nil {
		return r.Adjust(&b.Setup)
	}
	return nil
}

// redirected is the environment with the source's paths turned to a copy, which is seen at dir.
func (r *Builder) redirected(copied, dir string, layout workspace.Layout) []string {
	env := r.sourcePaths(copied).redirect(slices.Clone(r.Inherited), dir)
	// A source inside a git work tree is copied with all of that.
	if below := strings.TrimPrefix(dir, layout.Tree); below != "" && below != dir {
		top := sourcePaths{[]string{strings.TrimSuffix(r.origin, below)}, strings.TrimSuffix(copied, below)}
		env = top.redirect(env, layout.Tree)
	}
	return env
}

func (r *Builder) layout(values variations.Values) workspace.Layout {
	return workspace.Layout{
		Tree:  cmp.Or(values.BuildPath, filepath.Join(r.Space.Dir(), "build", filepath.Base(r.origin))),
		Home:  cmp.Or(values.Home, filepath.Join(r.Space.Dir(), "home")),
		Umask: *cmp.Or(values.Umask, new(fs.FileMode(0o022))),
		Clock: cmp.Or(values.TimeStart, r.opened).Add(values.ClockShift),
		Clone: values.Clone,
	}
}

func (b *Build) command(output io.Writer) sandbox.Command {
	return sandbox.Command{Args: b.Command, Env: b.Env, Stdout: output, Stderr: output}
}

// Path says where an artifact is now.
func (b *Build) Path(artifact string) string {
	if b.Copy == nil {
		return filepath.Join(b.Tree, artifact)
	}
	return b.Copy.Path(artifact)
}

// ClockStart is what the clock of a build, which has run, read as it began.
func (b *Build) ClockStart() time.Time { return b.Trace.Start.Add(b.Trace.ClockShift).Round(0) }

// Entry is the build, which started, as a report lists it.
func (b *Build) Entry() report.Build {
	return report.Build{Name: b.Name, Seconds: b.Took().Seconds(), ExitCode: b.Trace.ExitCode, Varied: b.Second}
}

// Remove frees the disk space of a build, if it has any.
func (b *Build) Remove() error {
	if b.Copy == nil {
		return nil
	}
	return b.Copy.Remove()
}
