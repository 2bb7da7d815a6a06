package fix

import (
	"context"
	"path/filepath"
	"strconv"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/edit"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
)

// trial is a check of the source with some edits.
type trial struct {
	tree   *edit.Tree
	report *report.Report
	// kept is the folder with the artifacts of the first and the second build.
	kept string
}

// laboratory is a [checker], but in tests.
type laboratory interface {
	// check calls try, unless that is nil, for each finding whose step it can replay.
	check(ctx context.Context, edited *edit.Tree, try func(report.Finding, check.Replay)) *trial
	// harm says what a trial changed beside the leaks of the one before it, if anything.
	harm(ctx context.Context, before, after *trial, edits []*attempt) (string, error)
}

// checker runs real checks.
type checker struct {
	spec     check.Spec
	hooks    check.Hooks
	observer check.Observer
	scratch  string
	count    int
}

func (c *checker) check(ctx context.Context, edited *edit.Tree, try func(report.Finding, check.Replay)) *trial {
	spec, hooks := c.spec, c.hooks
	c.count, hooks.Try = c.count+1, try
	spec.Patch, spec.Keep = rules.Diff(edited), filepath.Join(c.scratch, strconv.Itoa(c.count))
	return &trial{tree: edited, report: hooks.Run(ctx, spec, c.observer), kept: spec.Keep}
}

// discard frees the disk early. What will not go is removed with the scratch folder.
func (t *trial) discard() {
	if t.kept != "" {
		_ = tree.Remove(t.kept)
	}
}
