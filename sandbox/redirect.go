package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// redirects stands in for mounts where there are none: the supervisor rewrites the
// paths of calls. Its zero value changes nothing.
type redirects struct {
	// moves is searched in order. One that leads to itself is an exception to a later one.
	moves []move
	// hidden holds the links that pass for their folders, by seen path, and hiddenBy the
	// reverse. The kernel finds what lies below one with no help.
	hidden, hiddenBy map[string]string
	// names holds the last name of each seen path, without which a relative path
	// cannot cross into it.
	names map[string]bool
	// faked identifies the host's files that are replaced. Inode 0 stands for a whole
	// device, since those of /proc and /sys do not last.
	faked map[fileID]bool
	// linked marks that the command has made a symbolic link to a moved path.
	linked bool
}

type move struct{ seen, host string }

type fileID struct{ device, inode uint64 }

// redirect makes the view out of files in the folder private.
func (v *view) redirect(private string, binds []Bind, files fileSet) error {
	v.names, v.faked = map[string]bool{"..": true}, map[fileID]bool{}
	v.hidden, v.hiddenBy = map[string]string{}, map[string]string{}
	for _, bind := range binds {
		v.hidden[bind.To], v.hiddenBy[bind.From], v.names[filepath.Base(bind.To)] = bind.From, bind.To, true
	}
	add := func(seen, host string) {
		v.moves = append(v.moves, move{seen, host})
		v.names[filepath.Base(seen)] = true
		if seen != host && v.system.Holds(seen) {
			v.system.Starts = nil
		}
	}
	for _, path := range v.shown {
		add(path, path)
	}
	for dir := range v.private {
		// A socket's path must fit in 108 bytes, so the name is short.
		host := filepath.Join(private, dir[1:2])
		if err := os.Mkdir(host, 0o700); err != nil {
			return err
		}
		if err := unix.Chmod(host, 0o1777); err != nil {
			return err
		}
		if err := standIn(v.shown, dir, host); err != nil {
			return err
		}
		add(dir, host)
		v.writable = append(v.writable, host)
	}
	written, err := files.write(private)
	if err != nil {
		return err
	}
	for i, root := range files.roots() {
		var stat unix.Stat_t
		if strict.Stat(root, &stat) == nil {
			if (folders{"/proc", "/sys"}).contain(root) {
				stat.Ino = 0
			}
			v.faked[fileID{stat.Dev, stat.Ino}] = true
		}
		add(root, written[i])
		if target, err := filepath.EvalSymlinks(root); err == nil && target != root {
			add(target, written[i])
		}
	}
	return nil
}

// standIn lists in host the folders that are shown in dir, as their mount points would be.
// A getcwd that climbs through ".." looks for them there.
func standIn(shown []string, dir, host string) error {
	for _, path := range shown {
		if info, err := os.Lstat(path); err == nil && info.IsDir() && filepath.Dir(path) == dir {
			if err := os.MkdirAll(filepath.Join(host, info.Name()), 0o700); err != nil {
				return err
			}
		}
	}
	return nil
}

// host turns a seen path into the host's.
func (r *redirects) host(path string) string {
	if folder, ok := r.hidden[path]; ok {
		return folder
	}
	for _, m := range r.moves {
		if rest, ok := tree.Below(m.seen, path); ok {
			if m.host == m.seen {
				break
			}
			return m.host + rest
		}
	}
	return path
}

// seen undoes host.
func (r *redirects) seen(path string) string {
	for _, m := range r.moves {
		if rest, ok := tree.Below(m.host, path); ok && m.host != m.seen {
			return m.seen + rest
		}
	}
	for end := len(path); end > 0 && len(r.hiddenBy) > 0; end = strings.LastIndexByte(path[:end], '/') {
		if link, ok := r.hiddenBy[path[:end]]; ok {
			return link + path[end:]
		}
	}
	return path
}

func (r *redirects) mayCross(relative string) bool {
	for name := range strings.SplitSeq(relative, "/") {
		if r.names[name] {
			return true
		}
	}
	return false
}

// misleads tells whether the kernel would follow a link, given by its host path, to
// another file than the command means.
func (r *redirects) misleads(link, target string) bool {
	dir := filepath.Dir(link)
	if filepath.IsAbs(target) {
		dir = "/"
	}
	return r.host(filepath.Join(r.seen(dir), target)) != filepath.Join(dir, target)
}

func (s *supervisor) redirectRules() []intercept.Rule {
	if len(s.view.moves) == 0 {
		return nil
	}
	rules := []intercept.Rule{{Call: "getcwd", Handle: s.getcwd}}
	for _, call := range pathCalls() {
		first := call.paths[0]
		if first.path == none {
			continue
		}
		rule := intercept.Rule{Call: call.name, Handle: func(c *intercept.Call) { s.redirectCall(c, call) }}
		if call.effect == stats && first.flags != none {
			rule.When = [][]intercept.Cond{{intercept.Masked(uint(first.flags), unix.AT_EMPTY_PATH, 0)}} // not fstat
		}
		rules = append(rules, rule)
	}
	return rules
}

func (s *supervisor) redirectCall(c *intercept.Call, call pathCall) {
	for _, ref := range call.paths {
		if given, _ := c.Path(ref.path); given != "" {
			if host := s.redirected(c, ref, given, call.effect == opens); host != given {
				c.SetPath(ref.path, host)
			} else if call.effect != opens { // those are noted if they are for reading
				s.tallyPath(c, given)
			}
		}
	}
	switch call.effect {
	case makesLink:
		target, _ := c.Path(0)
		s.view.linked = s.view.linked || s.view.misleads(s.resolvedPath(c, call.paths[0]), target)
	case readsLink:
		s.readProcLink(c, call.paths[0])
	default:
	}
}

// redirected returns the path that the kernel is to get in place of given.
func (s *supervisor) redirected(c *intercept.Call, ref pathRef, given string, opening bool) string {
	v := s.view
	// Following links costs a call for each name, so it is done only on suspicion.
	byLink := v.linked || isOwnDescriptor(given)
	if !byLink && opening {
		var stat unix.Stat_t
		byLink = strict.Stat(throughProc(c, ref, given), &stat) == nil && (v.faked[fileID{stat.Dev, stat.Ino}] || v.faked[fileID{stat.Dev, 0}])
	}
	if !byLink && !filepath.IsAbs(given) && !v.mayCross(given) || s.rootOf(c.TID) != "/" {
		return given
	}
	base := s.baseOf(c, ref, given)
	if base == "" {
		return given
	}
	// Changing the start alone keeps what a final slash or dot means to the kernel.
	simple := v.host(given)
	host, reached := v.host(filepath.Join(v.seen(base), given)), filepath.Join(base, simple)
	if byLink || (host != reached || simple != given) && slices.Contains(strings.Split(given, "/"), "..") {
		walk := s.walkerFor(c, ref.follows(c))
		walk.keepDescriptor = true
		reached = walk.resolve(base, simple)
		walk.view = &v.redirects
		host = v.host(walk.resolve(v.seen(base), given))
	}
	switch {
	case host == reached:
		return simple
	case strings.HasSuffix(given, "/") || strings.HasSuffix(given, "/."):
		return host + "/"
	default:
		return host
	}
}

// getcwd and readProcLink keep the private folder's name out of the command's sight.
func (s *supervisor) getcwd(c *intercept.Call) {
	host := descriptorPath(c.TID, unix.AT_FDCWD)
	switch seen := s.view.seen(host); {
	case seen == host:
	case uint64(len(seen)) >= c.Args[1]:
		c.Fail(unix.ERANGE)
	default:
		c.ReturnWith(int64(len(seen)+1), c.Args[0], append([]byte(seen), 0))
	}
}

func (s *supervisor) readProcLink(c *intercept.Call, ref pathRef) {
	given, _ := c.Path(ref.path)
	if !strings.HasPrefix(given, "/proc/") && !strings.HasPrefix(given, "/dev/fd/") {
		return
	}
	host := strict.ReadLink(s.resolvedPath(c, ref))
	if seen, room := s.view.seen(host), c.Int(ref.path+2); seen != host && room > 0 {
		seen = seen[:min(len(seen), room)]
		c.ReturnWith(int64(len(seen)), c.Args[ref.path+1], []byte(seen))
	}
}
