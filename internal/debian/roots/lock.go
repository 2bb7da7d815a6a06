package roots

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	shared    = unix.LOCK_SH
	exclusive = unix.LOCK_EX
)

// lock waits for a lock on the file, which lasts until that is closed or the process ends.
func lock(ctx context.Context, path string, kind int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	// A call that blocks could not be interrupted.
	for err = unix.EWOULDBLOCK; err == unix.EWOULDBLOCK; {
		if err = unix.Flock(int(file.Fd()), kind|unix.LOCK_NB); err == nil {
			return file, nil
		}
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil, errors.Join(err, file.Close())
}
