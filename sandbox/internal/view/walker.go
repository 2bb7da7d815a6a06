package view

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// Walker resolves paths as the kernel would for a task.
type Walker struct {
	PID, TID int
	Root     string
	Follow   bool
	// KeepDescriptor ends the walk at a descriptor's link, whose file needs no path.
	KeepDescriptor bool
	// Host and Seen turn the walk's paths into the supervisor's and back. They are nil where those are the same.
	Host, Seen func(string) string
}

func through(turn func(string) string, path string) string {
	if turn == nil {
		return path
	}
	return turn(path)
}

// Resolve walks path from the resolved folder base. Both, like the result, are seen paths.
func (w Walker) Resolve(base, path string) string {
	const maxLinks = 40 // MAXSYMLINKS
	root := strings.TrimSuffix(w.Root, "/")
	done := strings.TrimSuffix(base, "/")
	for links, more := 0, true; more; {
		var name string
		name, path, more = strings.Cut(path, "/")
		next, target := done+"/"+name, ""
		host := through(w.Host, next)
		switch {
		case name == "" || name == "." || name == ".." && done == root:
			continue
		case name == "..":
			next = done[:max(0, strings.LastIndexByte(done, '/'))]
		case !more && !w.Follow || links >= maxLinks:
		case host == "/proc/self":
			next = done + "/" + strconv.Itoa(w.PID)
		case host == "/proc/thread-self":
			next = done + "/" + strconv.Itoa(w.TID)
		default:
			target = strict.ReadLink(host)
		}
		if target == "" {
			done = next
			continue
		}
		start := root
		if strings.HasPrefix(host, "/proc/") && !strings.HasPrefix(host, ownMounts) {
			if w.KeepDescriptor && !more && strings.HasSuffix(done, "/fd") {
				return next
			}
			if strings.Contains(target, ":") && !filepath.IsAbs(target) {
				return target
			}
			target, start = through(w.Seen, target), "" // such a link tells the supervisor the whole path
		}
		if links++; filepath.IsAbs(target) {
			done = start
		}
		if more {
			target += "/" + path
		}
		path, more = target, true
	}
	if done == "" {
		return "/"
	}
	return done
}

// IsOwnDescriptor tells whether a path means something else in each process.
func IsOwnDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/fd") || strings.HasPrefix(path, "/dev/std") ||
		strings.HasPrefix(path, "/proc/self") || strings.HasPrefix(path, "/proc/thread-self")
}
