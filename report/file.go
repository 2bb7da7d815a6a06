package report

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// CheckPath tells whether [WriteFile] can write to path, so that a mistake shows
// before the builds and not after them. It changes nothing on disk.
func CheckPath(path string) error {
	if _, err := FormatOf(path); err != nil {
		return err
	}
	return writeError(path, writable(path))
}

func writable(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() || strings.HasSuffix(path, "/") {
		return unix.EISDIR
	}
	// A missing file, and each missing folder above it, is made in the nearest that exists.
	for errors.Is(err, fs.ErrNotExist) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
		_, err = os.Stat(path)
	}
	if err != nil {
		return err
	}
	// Root passes the test of access in /proc and /sys, where no file can be made.
	var system unix.Statfs_t
	if unix.Statfs(path, &system) == nil && (system.Type == unix.PROC_SUPER_MAGIC || system.Type == unix.SYSFS_MAGIC) {
		return unix.EROFS
	}
	return unix.Access(path, unix.W_OK)
}

// WriteFile writes the report to path, in the format that its name asks for, and
// makes the folders above it.
func WriteFile(path string, r *Report) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	var content bytes.Buffer
	if err := format.Write(&content, r); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return writeError(path, err)
	}
	return writeError(path, replace(path, content.Bytes()))
}

// replace puts content at path by a rename, so that a full disk or another check
// with the same path never leaves half a report.
func replace(path string, content []byte) error {
	info, err := os.Lstat(path)
	if err == nil && (!info.Mode().IsRegular() || unix.Access(filepath.Dir(path), unix.W_OK) != nil) {
		// A link or a pipe is meant to be written through, and a closed folder has to be.
		return os.WriteFile(path, content, 0o666)
	}
	mode := fs.FileMode(0o666)
	if err == nil {
		mode = info.Mode().Perm()
	}
	draft := filepath.Join(filepath.Dir(path), ".sandrepro-"+rand.Text())
	defer os.Remove(draft)
	if err := os.WriteFile(draft, content, mode); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		err = errno
	}
	return fmt.Errorf("cannot write the report %s: %w: choose another path", path, err)
}
