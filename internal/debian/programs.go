package debian

import (
	"context"
	"errors"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/report"
)

// runOnHost runs a brief program outside the sandbox.
func runOnHost(ctx context.Context, args ...string) error {
	return build.Watch{}.OnHost(ctx, args[0]+" command", build.Program{Args: args})
}

// exited returns the failure of a program that ran, or nil for any other error.
func exited(err error) *report.Error {
	if failure, ok := errors.AsType[*report.Error](err); ok && failure.Build != "" {
		return failure
	}
	return nil
}

// explain rewords the failure of a program, and keeps its log. Other errors stay as they are.
func explain(err error, cause, next string) error {
	if failure := exited(err); failure != nil {
		return &report.Error{Cause: cause, Next: next, Log: failure.Log}
	}
	return err
}
