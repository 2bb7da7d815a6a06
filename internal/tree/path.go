package tree

import (
	"os"
	"strings"
)

// Join is [path.Join] for a clean folder and one name, without the cost of cleaning.
func Join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

// Within returns a clean path relative to the clean folder dir, if it is dir or lies below it.
func Within(dir, path string) (string, bool) {
	switch {
	case path == dir:
		return ".", true
	case dir == ".":
		return path, true
	}
	return strings.CutPrefix(path, strings.TrimSuffix(dir, "/")+"/")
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
