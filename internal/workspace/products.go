package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/makefile"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// products is what one run of make or ninja could make. Its paths are as that run spells them.
type products struct {
	// files holds each file that has a rule, and tells whether the run's goals need it.
	files map[string]bool
	// cleaned holds the patterns of what `make clean` removes, or what ninja's log says it made.
	cleaned []string
	// unknown is the makefile, if make would not say.
	unknown string
}

// question is a run of make that is asked for its products.
type question struct {
	process  *sandbox.Process
	makefile string
	// clean is set for the first run that read these makefiles.
	clean  bool
	answer *products
}

// findProducts returns the products of each run. It asks each make again, with the same
// arguments and environment, in the tree as the build left it. That is read-only meanwhile.
func (b *Build) findProducts(ctx context.Context, runs []makeRun) ([]products, error) {
	found, seen := make([]products, len(runs)), map[string]bool{}
	var questions []question
	for i, run := range runs {
		found[i] = b.ninjaProducts(run)
		if !slices.Contains(makePrograms(), path.Base(run.process.Program)) {
			continue
		}
		// configure tries make on files that it then removes.
		if first := slices.IndexFunc(run.read, b.mayBeMakefile); first >= 0 {
			makefiles := run.dir + "\x00" + strings.Join(run.read, "\x00")
			questions, seen[makefiles] = append(questions, question{run.process, run.read[first], !seen[makefiles], &found[i]}), true
		}
	}
	if questions == nil {
		return found, nil
	}
	policy := b.policy
	policy.Readable = slices.Concat(policy.Readable, policy.Writable)
	policy.Network, policy.Writable, policy.Cores, policy.Record = false, nil, nil, sandbox.RecordNothing
	leave, err := b.enter(ctx, &policy)
	if err != nil {
		return nil, err
	}
	b.protectTree(&policy)
	// A sandbox takes longer to start than most makes do to answer, and an answer may be a megabyte.
	const largestBatch = 32
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for batch := range slices.Chunk(questions, min(largestBatch, 1+(len(questions)-1)/runtime.NumCPU())) {
		group.Go(func() error { b.answer(ctx, policy, batch); return nil })
	}
	return found, errors.Join(group.Wait(), leave())
}

// mayBeMakefile is true for text that is still there. Before its makefile, make may
// open its locale, its libraries and a jobserver's FIFO.
func (b *Build) mayBeMakefile(seen string) bool {
	dir, name := path.Split(b.RealPath(seen))
	return tree.Exists(dir+name) && !strings.Contains(tree.Head(dir, name, 512), "\x00")
}

// answer puts both questions in one sandbox, though a makefile may turn out to have no "clean".
func (b *Build) answer(ctx context.Context, policy sandbox.Policy, questions []question) {
	var makes []makeCall
	for _, q := range questions {
		if makes = append(makes, makeCall{q.process, makefile.DatabaseFlags()}); q.clean {
			makes = append(makes, makeCall{q.process, makefile.CleanFlags()})
		}
	}
	outputs := b.runMakes(ctx, policy, makes)
	for _, q := range questions {
		db, ok := makefile.Parse(outputs[0])
		if !ok {
			q.answer.unknown = q.makefile
		}
		if q.answer.files, outputs = db.Products, outputs[1:]; !q.clean {
			continue
		}
		if db.Cleans {
			q.answer.cleaned = makefile.Removed(outputs[0])
		}
		outputs = outputs[1:]
	}
}

// makeCall is a run of make, with flags to go ahead of its own.
type makeCall struct {
	process *sandbox.Process
	flags   []string
}

// runMakes returns what each make prints. That is nothing if it
// cannot be run or is stopped, and no more of such an error matters.
func (b *Build) runMakes(ctx context.Context, policy sandbox.Policy, makes []makeCall) []string {
	end := rand.Text()
	var script, output strings.Builder
	for _, m := range makes {
		script.WriteString("(" + report.ShellWords([]string{"cd", m.process.Dir}) + " || exit\n")
		// As arguments of env(1), secrets would show in the list of processes.
		for _, entry := range append(slices.Clone(m.process.Env), "LANGUAGE=C") {
			script.WriteString(report.ShellWords([]string{"command", "export", entry}) + "\n")
		}
		script.WriteString(report.ShellWords(slices.Concat([]string{"exec", m.process.Program}, m.flags, m.process.Args[1:])) + ") </dev/null; echo " + end + "\n")
	}
	// Of the host's /tmp the sandbox shows what a command and its environment name, so
	// this one has the build's, though it uses neither.
	_, _ = sandbox.Run(ctx, policy, sandbox.Command{
		Args: append([]string{"/usr/bin/env", "-i", "/bin/sh", "-s", "--"}, b.command.Args...), Env: b.command.Env, Dir: "/",
		Stdin: strings.NewReader(script.String()), Stdout: &output, Stderr: &output,
	})
	outputs := make([]string, len(makes))
	copy(outputs, strings.Split(output.String(), end))
	return outputs
}

// ninjaProducts reads the log that an earlier build left, if the run used one.
func (b *Build) ninjaProducts(run makeRun) products {
	found := products{files: map[string]bool{}}
	if slices.Contains(run.read, path.Join(run.dir, ".ninja_log")) {
		for line := range strings.Lines(tree.Head(b.source.top, b.named(run.dir, ".ninja_log"), maxScript)) {
			// The fields are start, end, mtime, output and the command's hash.
			if fields := strings.Split(line, "\t"); len(fields) == 5 {
				found.files[fields[3]], found.cleaned = true, append(found.cleaned, fields[3])
			}
		}
	}
	return found
}
