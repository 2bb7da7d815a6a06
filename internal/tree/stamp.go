package tree

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// Stamp changes whenever a file is written or replaced, and no program can set it back.
type Stamp struct {
	Inode uint64
	CTime int64
}

func stampOf(stat *unix.Stat_t) Stamp { return Stamp{stat.Ino, stat.Ctim.Nano()} }

// AwaitTick returns once a change below dir would get a later [Stamp] than any
// before the call, and returns the earliest such. Most file systems read a clock that moves every few milliseconds.
func AwaitTick(dir string) (now Stamp, err error) {
	touch := func() (Stamp, error) {
		var stat unix.Stat_t
		err := errors.Join(unix.Utimes(dir, nil), unix.Stat(dir, &stat))
		return stampOf(&stat), err
	}
	// The coarsest clock in use, FAT's, moves every two seconds.
	deadline := time.Now().Add(2 * time.Second)
	first, err := touch()
	for err == nil && time.Now().Before(deadline) {
		if now, err = touch(); now != first {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return now, err
}
