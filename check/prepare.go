package check

import (
	"context"
	"fmt"
	"io"

	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// prepare runs the user's command that fetches dependencies. It sees the host as it
// is, but for a kernel and a host name by which its output can be known.
func (j *job) prepare(ctx context.Context) error {
	if j.Prepare == "" {
		return nil
	}
	command := []string{"/bin/sh", "-c", j.Prepare}
	if err := j.sourcePaths("").checkCommand(command); err != nil {
		return err
	}
	first := j.plan.Values()
	setting := variations.Values{Name: first.Name, Uname: first.Uname}.Setting(inherit(j.Env))
	policy := j.confine(setting.Policy)
	policy.Record = sandbox.RecordReads
	b := &Build{Name: "--prepare command"}
	var err error
	b.outcome, err = watch(ctx, j.Options, b.Name, io.Discard, func(ctx context.Context, output io.Writer) (trace *sandbox.Trace, err error) {
		b.copy, trace, err = j.space.Prepare(ctx, policy, sandbox.Command{Args: command, Env: setting.Env, Stdout: output, Stderr: output})
		return trace, err
	})
	if err != nil {
		return fmt.Errorf("--prepare: %w", err)
	}
	b.Tree, b.Dir = b.copy.Real.Tree, b.copy.Seen.Tree
	if b.failed() {
		failure, _ := j.failure(b)
		return failure
	}
	j.prepared = b
	return nil
}
