package workspace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox"
)

// runGathered is [sandbox.Run] with both streams sent to Stdout through [gather]. Nothing
// outlives a sandbox, so nothing can keep that pipe open.
func runGathered(ctx context.Context, policy sandbox.Policy, command sandbox.Command) (*sandbox.Trace, error) {
	pipe, finish, err := gather(cmp.Or(command.Stdout, io.Discard))
	if err != nil {
		return nil, err
	}
	command.Stdout, command.Stderr = pipe, pipe
	trace, err := sandbox.Run(ctx, policy, command)
	return trace, errors.Join(err, finish())
}

// gather returns a pipe whose content goes to log, and a function that closes it and
// waits for the rest. A build writes a few bytes at a time, and waking up for each would
// take its core away, so the pipe is left to fill for a moment after a short read.
func gather(log io.Writer) (pipe *os.File, finish func() error, err error) {
	const room = 1 << 20
	var ends [2]int
	// Both ends block: the runtime's poller would wake up at each write.
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, nil, os.NewSyscallError("pipe", err)
	}
	from, pipe := os.NewFile(uintptr(ends[0]), "output"), os.NewFile(uintptr(ends[1]), "output")
	_, tooSmall := unix.FcntlInt(from.Fd(), unix.F_SETPIPE_SZ, room)
	ended, done := make(chan struct{}), make(chan error)
	go func() {
		var err error
		for buf := make([]byte, 64<<10); err == nil; {
			var n int
			if n, err = from.Read(buf); n > 0 {
				_, _ = log.Write(buf[:n]) // a log keeps its own errors, and the build must not block
			}
			if n < 1<<10 && tooSmall == nil {
				awaitOutput(ends[0], ended)
			}
		}
		if err == io.EOF {
			err = nil
		}
		done <- errors.Join(err, from.Close())
	}()
	return pipe, func() error {
		close(ended)
		return errors.Join(pipe.Close(), <-done)
	}, nil
}

// awaitOutput looks at the pipe ten times a second. A read that blocked would set the
// runtime polling every 20 µs for a while.
func awaitOutput(pipe int, ended <-chan struct{}) {
	for ready := 0; ready == 0; {
		select {
		case <-ended:
			return
		case <-time.After(100 * time.Millisecond):
			ready, _ = unix.Poll([]unix.PollFd{{Fd: int32(pipe), Events: unix.POLLIN}}, 0) // after an error the read tells
		}
	}
}
