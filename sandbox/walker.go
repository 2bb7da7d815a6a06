package sandbox

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// walker resolves paths as the kernel would for a task.
type walker struct {
	pid, tid int
	root     string
	follow   bool
	// keepDescriptor ends the walk at a descriptor's link, whose file needs no path.
	keepDescriptor bool
	view           *redirects
}

// walkerFor walks the host's paths, as the kernel does for the call's task.
func (s *supervisor) walkerFor(c *intercept.Call, follow bool) walker {
	return walker{pid: c.Process.PID, tid: c.TID, root: s.rootOf(c.TID), follow: follow, view: &redirects{}}
}

// resolve walks path from the resolved folder base. Both, like the result, are seen paths.
func (w walker) resolve(base, path string) string {
	const maxLinks = 40 // MAXSYMLINKS
	root := strings.TrimSuffix(w.root, "/")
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
		case !more && !w.follow || links >= maxLinks:
		case next == "/proc/self":
			next = "/proc/" + strconv.Itoa(w.pid)
		case next == "/proc/thread-self":
			next = "/proc/" + strconv.Itoa(w.tid)
		default:
			target = strict.ReadLink(w.view.host(next))
		}
		if target == "" {
			done = next
			continue
		}
		if strings.HasPrefix(next, "/proc/") {
			if w.keepDescriptor && !more && strings.HasSuffix(done, "/fd") {
				return next
			}
			if strings.Contains(target, ":") && !filepath.IsAbs(target) {
				return target
			}
			target = w.view.seen(target)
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
