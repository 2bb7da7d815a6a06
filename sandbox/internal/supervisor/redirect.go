package supervisor

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
)

func (s *supervisor) redirectRules() []intercept.Rule {
	if !s.view.Redirecting() {
		return nil
	}
	rules := []intercept.Rule{{Call: "getcwd", Handle: s.getcwd}}
	for _, call := range abi.PathCalls() {
		first := call.Paths[0]
		if first.Path == abi.None {
			continue
		}
		rule := intercept.Rule{Call: call.Name, Handle: func(c *intercept.Call) { s.redirectCall(c, call) }}
		if call.Effect == abi.Stats && first.Flags != abi.None {
			rule.When = [][]intercept.Cond{{intercept.Masked(uint(first.Flags), unix.AT_EMPTY_PATH, 0)}} // not fstat
		}
		rules = append(rules, rule)
	}
	return rules
}

func (s *supervisor) redirectCall(c *intercept.Call, call abi.PathCall) {
	for _, ref := range call.Paths {
		// A program behind a shown link is replaced once it is loaded, as an interpreter has to be.
		if given, _ := c.Path(ref.Path); given != "" && (call.Effect != abi.Executes || s.view.Instead(given) == "") {
			if host := s.redirected(c, ref, given, call.Effect == abi.Opens); host != given {
				c.SetPath(ref.Path, host)
			} else if call.Effect != abi.Opens { // those are noted if they are for reading
				s.detours.TallyPath(c, &stateOf(c.Process).detours, given)
			}
		}
	}
	switch call.Effect {
	case abi.MakesLink:
		target, _ := c.Path(0)
		s.view.Linked = s.view.Linked || s.view.Misleads(s.resolvedPath(c, call.Paths[0]), target)
	case abi.ReadsLink:
		s.readProcLink(c, call.Paths[0])
	default:
	}
}

// redirected returns the path that the kernel is to get in place of given.
func (s *supervisor) redirected(c *intercept.Call, ref abi.PathRef, given string, opening bool) string {
	v := s.view
	// Following links costs a call for each name, so it is done only on suspicion.
	byLink := v.Linked || view.IsOwnDescriptor(given)
	if !byLink && opening {
		var stat unix.Stat_t
		byLink = strict.Stat(throughProc(c, ref, given), &stat) == nil && v.Replaces(&stat)
	}
	if !byLink && !filepath.IsAbs(given) && !v.MayCross(given) || s.rootOf(c.TID) != "/" {
		return given
	}
	base := s.baseOf(c, ref, given)
	if base == "" {
		return given
	}
	// Changing the start alone keeps what a final slash or dot means to the kernel.
	simple := v.Host(given)
	host, reached := v.Host(filepath.Join(v.Seen(base), given)), filepath.Join(base, simple)
	if byLink || (host != reached || simple != given) && slices.Contains(strings.Split(given, "/"), "..") {
		walk := s.walkerFor(c, ref.Follows(c))
		walk.KeepDescriptor = true
		reached = walk.Resolve(base, simple)
		walk.Host, walk.Seen = v.Host, v.Seen
		host = v.Host(walk.Resolve(v.Seen(base), given))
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
	host := abi.DescriptorPath(c.TID, unix.AT_FDCWD)
	switch seen := s.view.Seen(host); {
	case seen == host:
	case uint64(len(seen)) >= c.Args[1]:
		c.Fail(unix.ERANGE)
	default:
		c.ReturnWith(int64(len(seen)+1), c.Args[0], append([]byte(seen), 0))
	}
}

func (s *supervisor) readProcLink(c *intercept.Call, ref abi.PathRef) {
	given, _ := c.Path(ref.Path)
	if !strings.HasPrefix(given, "/proc/") && !strings.HasPrefix(given, "/dev/fd/") {
		return
	}
	host := strict.ReadLink(s.resolvedPath(c, ref))
	if seen, room := s.view.Seen(host), c.Int(ref.Path+2); seen != host && room > 0 {
		seen = seen[:min(len(seen), room)]
		c.ReturnWith(int64(len(seen)), c.Args[ref.Path+1], []byte(seen))
	}
}
