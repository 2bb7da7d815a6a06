package debian

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/sandrepro/sandrepro/report"
)

func toolFailure(program string, status int, output string) *report.Error {
	const logLines = 25
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return &report.Error{
		Cause: fmt.Sprintf("%s exited with status %d", program, status),
		Log:   lines[max(0, len(lines)-logLines):],
	}
}

// runOnHost runs a program outside the sandbox, and returns the end of its
// complaints in the error.
func runOnHost(ctx context.Context, dir string, stdout io.Writer, args ...string) error {
	var output bytes.Buffer
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir, command.Stdout, command.Stderr = dir, stdout, &output
	// mmdebstrap has mounts to undo, so it is asked to stop and given time.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = time.Minute
	err := command.Run()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return toolFailure(args[0], exit.ExitCode(), output.String())
	}
	if errors.Is(err, exec.ErrNotFound) {
		return &report.Error{Cause: args[0] + " is not on PATH", Next: "Install it."}
	}
	return err
}

// explain rewords the failure of a program, and keeps its log. Other errors stay as they are.
func explain(err error, cause, next string) error {
	if failure, ok := errors.AsType[*report.Error](err); ok && failure.Log != nil {
		return &report.Error{Cause: cause, Next: next, Log: failure.Log}
	}
	return err
}
