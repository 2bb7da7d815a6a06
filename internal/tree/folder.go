package tree

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// folder is an open directory. Its path serves only in messages.
type folder struct {
	*os.File
	fd int
}

// cwd is where absolute paths are opened from.
func cwd() folder { return folder{fd: unix.AT_FDCWD} }

func (f folder) path(name string) string {
	if f.File == nil {
		return name
	}
	return filepath.Join(f.Name(), name)
}

// fail names the file in an error, if there is one.
func (f folder) fail(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: f.path(name), Err: err}
}

func (f folder) open(name string) (folder, error) {
	fd, err := unix.Openat(f.fd, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return folder{}, f.fail("open", name, err)
	}
	return folder{os.NewFile(uintptr(fd), f.path(name)), fd}, nil
}

// close drops the error, which for a directory tells of nothing lost.
func (f folder) close() { _ = f.Close() }
