package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// CopyFile copies a file with its holes, a link or a bare folder, and makes the
// folders above it. It replaces nothing.
func CopyFile(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	switch info.Mode().Type() {
	case fs.ModeDir:
		return os.MkdirAll(to, 0o777)
	case fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case 0:
		source, err := os.Open(from)
		if err != nil {
			return err
		}
		defer source.Close()
		target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
		if err != nil {
			return err
		}
		return errors.Join(new(copying).content(int(source.Fd()), int(target.Fd()), info.Size(), true, true), target.Close())
	}
	return nil // A pipe or a socket has nothing to keep.
}
