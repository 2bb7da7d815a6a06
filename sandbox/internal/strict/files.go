package strict

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// OfFile passes on an error that tells of a file, which the command is going to get as
// well. One that tells of this process or its profile ends the run.
func OfFile(call string, err error) error {
	var errno unix.Errno
	if err != nil && errors.As(err, &errno) {
		switch errno {
		case unix.EPERM, unix.ENOSYS, unix.EMFILE, unix.ENFILE, unix.ENOMEM:
			Check(call, err)
		default:
		}
	}
	return err
}

// Stat is [unix.Stat] under [OfFile].
func Stat(path string, stat *unix.Stat_t) error { return OfFile("stat", unix.Stat(path, stat)) }

// Lstat is [unix.Lstat] under [OfFile].
func Lstat(path string, stat *unix.Stat_t) error { return OfFile("stat", unix.Lstat(path, stat)) }

// Exists tells whether a path leads to a file.
func Exists(path string) bool { return Stat(path, new(unix.Stat_t)) == nil }

// Open is [unix.Open] under [OfFile], for a descriptor that no program inherits.
func Open(path string, flags int) (int, error) {
	fd, err := unix.Open(path, flags|unix.O_CLOEXEC, 0)
	return fd, OfFile("open", err)
}

// ReadFile is [os.ReadFile] under [OfFile].
func ReadFile(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	return content, OfFile("read", err)
}

// ReadLink returns nothing for what is not a link.
func ReadLink(path string) string {
	var buf [unix.PathMax]byte
	n, err := unix.Readlink(path, buf[:])
	if OfFile("readlink", err) != nil {
		return ""
	}
	return string(buf[:n])
}
