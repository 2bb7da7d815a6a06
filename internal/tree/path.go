package tree

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Join is [path.Join] for a clean folder and one name, without the cost of cleaning.
func Join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

// Below returns what follows the clean folder dir in a path: nothing, or a slash and more.
func Below(dir, path string) (string, bool) {
	if dir == "/" {
		return path, strings.HasPrefix(path, "/")
	}
	rest, ok := strings.CutPrefix(path, dir)
	return rest, ok && (rest == "" || rest[0] == '/')
}

// Within returns a clean path relative to the clean folder dir, if it is dir or lies below it.
func Within(dir, path string) (string, bool) {
	switch {
	case path == dir:
		return ".", true
	case dir == ".":
		return path, true
	}
	if rest, ok := Below(dir, path); ok {
		return rest[1:], true
	}
	return path, false
}

// Exists tells whether anything is at a path, if only a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Reachable tells whether a path leads to something, with links followed.
func Reachable(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// From returns the clean path that a name stands for in the folder dir.
func From(dir, name string) string {
	if filepath.IsAbs(name) {
		dir = "/"
	}
	return filepath.Join(dir, name)
}

// Resolve returns an absolute path with no links in it.
func Resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// IsFull tells whether the disk of a path has no inode left, or fewer than room bytes that the caller may use.
func IsFull(path string, room uint64) bool {
	var stat unix.Statfs_t
	if unix.Statfs(path, &stat) != nil || stat.Blocks == 0 {
		return false
	}
	free := stat.Bavail
	if os.Geteuid() == 0 {
		free = stat.Bfree
	}
	return free*uint64(stat.Bsize) < room || stat.Files > 0 && stat.Ffree == 0
}
