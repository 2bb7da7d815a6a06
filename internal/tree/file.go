package tree

import (
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// WriteFile writes a file, and makes its folder first.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

// Open opens a file at a path of any length below root. It never waits on a FIFO.
func Open(root, path string) (*os.File, error) {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	return dir.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
}

// Head returns up to the first n bytes of a file below root, and none if it cannot be read.
func Head(root, path string, n int64) string {
	file, err := Open(root, path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, n))
	return string(head)
}

// AwaitTick returns once a change below dir would get a later [Stamp] than any
// before the call. Most file systems read a clock that moves every few milliseconds.
func AwaitTick(dir string) error {
	touch := func() (Stamp, error) {
		var stat unix.Stat_t
		err := errors.Join(unix.Utimes(dir, nil), unix.Stat(dir, &stat))
		return stampOf(&stat), err
	}
	// The coarsest clock in use, FAT's, moves every two seconds.
	deadline := time.Now().Add(2 * time.Second)
	first, err := touch()
	for err == nil && time.Now().Before(deadline) {
		var now Stamp
		if now, err = touch(); now != first {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return err
}

// Equal tells whether the files at one path below two roots can be read and have the same bytes.
func Equal(firstRoot, secondRoot, path string) bool {
	digest := func(root string) string {
		file, err := Open(root, path)
		if err != nil {
			return root
		}
		defer func() { _ = file.Close() }()
		hash := sha256.New()
		if _, err := io.Copy(hash, file); err != nil {
			return root
		}
		return string(hash.Sum(nil))
	}
	return digest(firstRoot) == digest(secondRoot)
}
