package build

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// applyPatch makes a patched copy the source. Patching each build's own copy instead
// would have the edits pass for what the build wrote.
func (r *Builder) applyPatch(ctx context.Context) error {
	copied, err := r.Space.NewCopy(ctx, r.layout(variations.Values{}))
	if err != nil {
		return err
	}
	// With no repository and no settings, paths start at the source and the bytes go in as they are.
	git := exec.CommandContext(ctx, "git", "apply", "--whitespace=nowarn")
	git.Env = []string{"GIT_DIR=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	git.Dir, git.Stdin = copied.Real.Tree, strings.NewReader(r.Patch)
	if output, err := git.CombinedOutput(); err != nil {
		return &report.Error{
			Cause:   fmt.Sprintf("git could not apply the patch: %v", err),
			Details: lastLines(string(output), logLines),
			Next:    "Give a unified diff of the source as it is now, with paths that start with a/ and b/.",
		}
	}
	options := r.Options
	options.Source = copied.Real.Tree
	patched, err := workspace.Open(ctx, options)
	if err == nil {
		r.unpatched, r.Space = r.Space, patched
	}
	return err
}
