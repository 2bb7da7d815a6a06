package variations

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox"
)

// Confirm runs the probe of each varied variation in the sandbox, on both sides, with
// the environment that builds inherit and a folder for the sandbox's own files. In the
// plan that it returns, only those whose probe saw two values are varied. The error
// says why any is not: equal builds then prove less than was asked.
func (p *Plan) Confirm(ctx context.Context, env []string, scratch string) (*Plan, error) {
	confirmed, err := p.confirmOnce(ctx, env, scratch)
	// Jobs wait for their turn only so long, which a machine that stalls may outlast.
	if _, unseen := errors.AsType[*UnseenError](err); unseen {
		return p.confirmOnce(ctx, env, scratch)
	}
	return confirmed, err
}

func (p *Plan) confirmOnce(ctx context.Context, env []string, scratch string) (*Plan, error) {
	first, err := p.observe(ctx, p.Values(), env, scratch)
	var second []string
	if err == nil {
		second, err = p.observe(ctx, p.Values(p.Varied()...), env, scratch)
	}
	confirmed := *p
	var unseen []string
	for i := range confirmed.statuses {
		status := &confirmed.statuses[i]
		switch {
		case !status.Varied:
		case err != nil:
			status.Varied, status.Limit = false, "the sandbox could not be probed"
		case p.choices[i].probe != "" && first[i] == second[i]:
			status.Varied, status.Limit = false, fmt.Sprintf("a probe in the sandbox saw %.60q on both sides", first[i])
			unseen = append(unseen, status.Name)
		}
	}
	if len(unseen) > 0 {
		err = &UnseenError{unseen}
	}
	return &confirmed, err
}

// UnseenError lists the variations that had no effect in a sandbox that ran.
type UnseenError struct{ Names []string }

func (e *UnseenError) Error() string {
	return fmt.Sprintf("%s had no effect in the sandbox: see \"sandrepro variations\" for what a probe saw, or go without by --skip %s",
		strings.Join(e.Names, " and "), strings.Join(e.Names, ","))
}

// observe returns what each variation's probe prints, in the order of the table.
func (p *Plan) observe(ctx context.Context, values Values, env []string, scratch string) ([]string, error) {
	const separator = "\n--\n"
	lines := []string{"PATH=/usr/bin:/bin:$PATH"}
	for i, c := range p.choices {
		if p.statuses[i].Varied && c.probe != "" {
			lines = append(lines, c.probe)
		}
		lines = append(lines, "printf '"+separator+"'")
	}
	script, setting := strings.Join(lines, "\n"), values.Setting(env)
	policy := setting.Policy
	// Recording changes how calls are intercepted, and builds are recorded.
	policy.Root, policy.Scratch, policy.Record = p.root, scratch, sandbox.RecordWrites
	var output, complaints strings.Builder
	command := sandbox.Command{Args: []string{"/bin/sh", "-c", script}, Env: setting.Env, Dir: "/", Stdout: &output, Stderr: &complaints}
	trace, err := sandbox.Run(ctx, policy, command)
	if err != nil {
		return nil, fmt.Errorf("the sandbox cannot run here: %w", err)
	}
	seen := strings.Split(output.String(), separator)
	if len(seen) != len(table)+1 {
		return nil, fmt.Errorf("the sandbox cannot run here: /bin/sh ended in it with status %d and said %q", trace.ExitCode, complaints.String())
	}
	for i := range seen {
		seen[i] = strings.TrimSpace(seen[i])
	}
	return seen, nil
}
