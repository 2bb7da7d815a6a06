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
	// View is left empty for a walk over the host's paths.
	View Redirects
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
		switch {
		case name == "" || name == "." || name == ".." && done == root:
			continue
		case name == "..":
			next = done[:max(0, strings.LastIndexByte(done, '/'))]
		case !more && !w.Follow || links >= maxLinks:
		case next == "/proc/self":
			next = "/proc/" + strconv.Itoa(w.PID)
		case next == "/proc/thread-self":
			next = "/proc/" + strconv.Itoa(w.TID)
		default:
			target = strict.ReadLink(w.View.Host(next))
		}
		if target == "" {
			done = next
			continue
		}
		if strings.HasPrefix(next, "/proc/") {
			if w.KeepDescriptor && !more && strings.HasSuffix(done, "/fd") {
				return next
			}
			if strings.Contains(target, ":") && !filepath.IsAbs(target) {
				return target
			}
			target = w.View.Seen(target)
		}
		if links++; filepath.IsAbs(target) {
			done = root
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
