package debian

import (
	"context"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/report"
)

// runOnHost runs a brief program outside the sandbox.
func runOnHost(ctx context.Context, args ...string) error {
	return build.Watch{}.OnHost(ctx, args[0]+" command", build.Program{Args: args})
}

// explain rewords the failure of a program that a wrong source or setting is behind.
func explain(err error, cause, next string) error {
	return build.Reworded(err, report.Error{Kind: report.ErrorSetup, Cause: cause, Next: next})
}
