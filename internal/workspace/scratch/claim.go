package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
)

const claimPrefix = "claim-"

// claim is a folder of the space that was moved out of it.
type claim struct {
	// identity tells the folder from another that has since taken its path.
	identity string
	path     string
	// made is the outermost parent that was made for it, or path itself.
	made string
}

// Lend moves a folder of the space to a path, making its parents. If an empty folder
// is there, it gets the contents. The function returned undoes that. If it is never
// called, what was lent is removed with the space.
func (s *Space) Lend(dir, path string) (undo func() error, err error) {
	if missing(path) {
		return func() error { return takeBack(path, dir) }, s.lend(dir, path)
	}
	// A link could lead anywhere.
	resolved, _ := filepath.EvalSymlinks(path)
	if entries, err := os.ReadDir(path); err != nil || len(entries) > 0 || resolved != path {
		return nil, &fs.PathError{Op: "use", Path: path, Err: fs.ErrExist}
	}
	return func() error { return moveContents(path, dir, takeBack) }, moveContents(dir, path, s.lend)
}

func moveContents(from, to string, move func(from, to string) error) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		err = errors.Join(err, move(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
	}
	return err
}

func (s *Space) lend(dir, path string) error {
	c := claim{identity: identify(dir), path: path, made: path}
	for missing(filepath.Dir(c.made)) {
		c.made = filepath.Dir(c.made)
	}
	record, err := os.CreateTemp(s.Dir, claimPrefix)
	if err != nil {
		return err
	}
	_, err = record.WriteString(strings.Join([]string{c.identity, c.path, c.made}, "\x00"))
	if err = errors.Join(err, record.Close()); err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err != nil {
		return err
	}
	return os.Rename(dir, path)
}

func takeBack(path, dir string) error {
	// A folder must be writable to change parents, and the build may have locked it.
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		_ = os.Chmod(path, info.Mode()|0o700)
	}
	return os.Rename(path, dir)
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// identify adds the birth time to the inode number, which is reused at once.
func identify(path string) string {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_INO|unix.STATX_BTIME, &stat) != nil {
		return ""
	}
	return fmt.Sprint(stat.Dev_major, stat.Dev_minor, stat.Ino, stat.Btime.Sec, stat.Btime.Nsec)
}

func (s *Space) removeClaims() error {
	var err error
	entries, _ := os.ReadDir(s.Dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), claimPrefix) {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(s.Dir, entry.Name()))
		if fields := strings.Split(string(text), "\x00"); len(fields) == 3 {
			err = errors.Join(err, claim{fields[0], fields[1], fields[2]}.remove())
		}
	}
	return err
}

func (c claim) remove() error {
	if c.identity != "" && identify(c.path) == c.identity {
		if err := tree.Remove(c.path); err != nil {
			return err
		}
	}
	// A parent that is not empty has found another use.
	for dir := filepath.Dir(c.path); len(dir) >= len(c.made) && unix.Rmdir(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}
