package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/sandbox"
)

// open refuses all that can be known to be wrong before a build, and makes the workspace.
func (j *job) open(ctx context.Context) error {
	if err := j.Validate(); err != nil {
		return err
	}
	if len(j.Command) == 0 {
		return errors.New("there is no build command: give one after --, or set command in sandrepro.toml")
	}
	abilities := sandbox.Probe()
	if abilities.Unusable != nil {
		return fmt.Errorf("the sandbox cannot run here: %w", abilities.Unusable)
	}
	if j.Root != "" && !abilities.Mounts {
		return errors.New("a root of its own needs mount namespaces, which this machine forbids: run the check inside that root instead")
	}
	if err := checkKeep(j.Keep); err != nil {
		return err
	}
	defer j.Progress.Step("listing the source").Done("done")
	space, err := workspace.Open(ctx, workspace.Options{
		Source: j.Source, Include: j.Include, Artifacts: j.Artifacts, Packaged: j.Packaged, Whole: j.Whole,
		Omit: keptBefore(j.Keep), Env: j.Env, Mounts: abilities.Mounts, Network: j.Network, Writable: j.Writable,
	})
	if err != nil {
		return err
	}
	j.space, j.opened = space, time.Now()
	j.report.Project = filepath.Base(space.Source())
	j.report.SourcePrefix = sourcePrefix(space.Source())
	return nil
}

// close hands over what the caller wants of the builds, and removes them.
func (j *job) close() error {
	j.judged.first.dropInquiry()
	err := j.handOver()
	// Scratch space that will not go is swept by the next check, and spoils no verdict.
	if leftover := j.space.Close(); leftover != nil {
		j.note("scratch space was left behind: " + leftover.Error())
	}
	return err
}

func (j *job) note(text string) {
	if !slices.Contains(j.report.Notes, text) {
		j.report.Notes = append(j.report.Notes, text)
	}
}

// sourcePrefix is the source's path below the top of its git work tree, if it has one.
func sourcePrefix(source string) string {
	for top := source; top != "/"; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			if top == source {
				break
			}
			return source[len(top)+1:] + "/"
		}
	}
	return ""
}
