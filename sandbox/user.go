package sandbox

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// ids is the caller's user and group, and those shown in their place.
type ids struct {
	user, group idSwap
	// ownFiles remembers, for files older than the run, whether they are the user's.
	ownFiles map[fileID]bool
}

// idSwap exchanges two ids. Going both ways keeps a file that is given to the real
// id, as by root's "install -o root", apart from those that the user merely made.
type idSwap struct{ real, fake uint32 }

func (w idSwap) shown(id uint32) uint32 {
	switch id {
	case w.real:
		return w.fake
	case w.fake:
		return w.real
	default:
		return id
	}
}

// shownIn swaps each of the tab-separated ids in text.
func (w idSwap) shownIn(text string) string {
	words := strings.Split(text, "\t")
	for i, word := range words {
		if id, err := strconv.ParseUint(word, 10, 32); err == nil {
			words[i] = strconv.FormatUint(uint64(w.shown(uint32(id))), 10)
		}
	}
	return strings.Join(words, "\t")
}

func newIDs(user *User) ids {
	uid, gid := uint32(os.Geteuid()), uint32(os.Getegid())
	i := ids{user: idSwap{uid, uid}, group: idSwap{gid, gid}, ownFiles: map[fileID]bool{}}
	if user != nil {
		i.user.fake, i.group.fake = uint32(user.UID), uint32(user.GID)
	}
	return i
}

func (i *ids) faked() bool { return i.user.real != i.user.fake || i.group.real != i.group.fake }

// isOwnFile tells a file of the user's from one of the system's, which has the same
// owner where the caller is root.
func (s *supervisor) isOwnFile(c *intercept.Call, ref pathRef, id fileID) bool {
	own, known := s.ids.ownFiles[id]
	if !known {
		path := s.lexicalPath(c, ref)
		system := folders{"/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/var", "/boot", "/run", "/dev", "/proc", "/sys"}
		own = s.view.isTraced(path) || path != "/" && !system.contain(path)
		s.ids.ownFiles[id] = own
	}
	return own
}

func (s *supervisor) idRules() (rules []intercept.Rule) {
	add := func(handle func(*intercept.Call), names ...string) {
		for _, name := range names {
			rules = append(rules, intercept.Rule{Call: name, Handle: handle}, intercept.Rule{Call: name + "32", Handle: handle})
		}
	}
	if s.Policy.User != nil {
		add(s.getGroups, "getgroups")
	}
	if s.ids.faked() || s.Namespaces.User {
		add(func(c *intercept.Call) { s.chown(c, 1) }, "chown", "lchown", "fchown")
		rules = append(rules, intercept.Rule{Call: "fchownat", Handle: func(c *intercept.Call) { s.chown(c, 2) }})
	}
	for letter, swap := range map[string]idSwap{"u": s.ids.user, "g": s.ids.group} {
		if swap.real != swap.fake {
			add(func(c *intercept.Call) { getID(c, swap, 0) }, "get"+letter+"id", "gete"+letter+"id")
			add(func(c *intercept.Call) { getID(c, swap, 3) }, "getres"+letter+"id")
		}
		// The supervisor stats with its own rights, so it must know who has given them up.
		if s.ids.faked() || !s.Policy.TimeStart.IsZero() {
			for count, form := range []string{"set", "setre", "setres"} {
				add(func(c *intercept.Call) { setIDs(c, swap, count+1) }, form+letter+"id")
			}
		}
	}
	return rules
}

// getID returns the id, or writes it through this many pointers.
func getID(c *intercept.Call, swap idSwap, pointers int) {
	p := stateOf(c.Process)
	if p.changedIDs {
		return
	}
	p.observed |= SawIDs
	if pointers == 0 {
		c.Return(int64(swap.fake))
	}
	for _, addr := range c.Args[:pointers] {
		c.ReturnWith(0, addr, encodeID(c, swap.fake))
	}
}

func encodeID(c *intercept.Call, id uint32) []byte {
	buf := make([]byte, idSize(c))
	field{0, len(buf)}.put(buf, uint64(id))
	return buf
}

func (s *supervisor) getGroups(c *intercept.Call) {
	switch room := c.Int(0); {
	case room < 0 || stateOf(c.Process).changedIDs:
	case room == 0:
		c.Return(1)
	default:
		c.ReturnWith(1, c.Args[1], encodeID(c, s.ids.group.fake))
	}
}

// idArg reads an id, unless it is the -1 that leaves things as they are.
func idArg(c *intercept.Call, arg int) (uint32, bool) {
	unset := uint64(1)<<(8*idSize(c)) - 1
	return uint32(c.Args[arg] & unset), c.Args[arg]&unset != unset
}

// setIDs lets a process become the user that it seems to be already, as make's
// children do. Becoming any other is up to the kernel.
func setIDs(c *intercept.Call, swap idSwap, count int) {
	p := stateOf(c.Process)
	for arg := range count {
		if id, given := idArg(c, arg); given && id != swap.fake && id != swap.real && os.Geteuid() == 0 {
			p.changedIDs = true
		} else if given && id != swap.fake {
			return
		}
	}
	if !p.changedIDs {
		c.Return(0)
	}
}

// chown takes the user from this argument and the group from the next.
func (s *supervisor) chown(c *intercept.Call, first int) {
	for i, swap := range []idSwap{s.ids.user, s.ids.group} {
		id, given := idArg(c, first+i)
		stored := swap.shown(id)
		switch {
		case !given:
		case s.ids.user.real != 0 && stored != swap.real && s.ids.user.fake == 0:
			c.Return(0) // whoever seems to be root expects it to work
		case s.Namespaces.User && stored != swap.real:
			c.Fail(unix.EPERM) // the kernel's EINVAL for an unmapped id would stop fakeroot
		case stored != id:
			c.SetArg(first+i, uint64(stored))
		}
	}
}
