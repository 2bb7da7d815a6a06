package supervisor

import (
	"math"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// ownerOf turns a file's stored user and group into those shown.
func (s *supervisor) ownerOf(from origin, id abi.FileID, stored [2]uint32) [2]uint32 {
	if given, ok := s.givenAway[id]; ok {
		return given
	}
	if from != system {
		return [2]uint32{s.ids.user.shown(stored[0]), s.ids.group.shown(stored[1])}
	}
	return stored
}

// ownerRules follow chown. Where root is shown as another user, or another user as
// root, the build expects it to work, but giving a file away would lock the build
// out of it or fail. There the new owner is only noted, for as long as the file lasts.
func (s *supervisor) ownerRules() (rules []intercept.Rule) {
	noted := s.ids.faked() && (s.ids.user.real == 0 || s.ids.user.fake == 0)
	for _, call := range abi.PathCalls() {
		ref := call.Paths[len(call.Paths)-1]
		rule := intercept.Rule{Call: call.Name}
		switch {
		case call.Effect == abi.Chowns && s.Policy.Nesting:
			rule.Handle = func(c *intercept.Call) { s.chownNested(c, ref) }
		case call.Effect == abi.Chowns && noted:
			rule.Handle = func(c *intercept.Call) { s.noteOwner(c, ref) }
		case call.Effect == abi.Chowns && (s.ids.faked() || s.Namespaces.User):
			rule.Handle = func(c *intercept.Call) { s.chown(c, ref) }
		case (call.Effect == abi.Removes || call.Effect == abi.Renames) && (noted || s.Policy.Nesting || s.Policy.FileSystem.CountInodes):
			rule.Handle = func(c *intercept.Call) { s.forget(c, ref) }
		default:
			continue
		}
		rules = append(rules, rule)
	}
	return rules
}

func (s *supervisor) chown(c *intercept.Call, ref abi.PathRef) {
	for i, mapping := range []idMap{s.ids.user, s.ids.group} {
		switch id, given := idArg(c, ref.Next()+i); {
		case !given || id == mapping.real:
		case id == mapping.fake:
			c.SetArg(ref.Next()+i, uint64(mapping.real))
		case s.Namespaces.User:
			c.Fail(unix.EPERM) // the kernel's EINVAL for an unmapped id would stop fakeroot
		}
	}
}

// statOf describes the file that a call names.
func (s *supervisor) statOf(c *intercept.Call, ref abi.PathRef) (stat unix.Stat_t, err error) {
	given, ok := ref.Given(c)
	if !ok {
		return stat, unix.EFAULT
	}
	err = unix.Fstatat(unix.AT_FDCWD, s.reachable(c, ref), &stat, int(linkFlag(c, ref, given)))
	return stat, strict.OfFile("stat", err)
}

func (s *supervisor) noteOwner(c *intercept.Call, ref abi.PathRef) {
	stat, err := s.statOf(c, ref)
	if err != nil || stateOf(c.Process).changedIDs {
		return
	}
	id := abi.FileID{Device: stat.Dev, Inode: stat.Ino}
	plain := [2]uint32{s.ids.user.shown(stat.Uid), s.ids.group.shown(stat.Gid)}
	owner := s.ownerOf(changed, id, [2]uint32{stat.Uid, stat.Gid})
	for i := range owner {
		if wanted, given := idArg(c, ref.Next()+i); given {
			owner[i] = wanted
		}
		// With no id to change, the kernel still checks the call, renews the file's ctime
		// and clears its set-id bits.
		c.SetArg(ref.Next()+i, math.MaxUint32)
	}
	c.OnSuccess(func() {
		if s.givenAway[id] = owner; owner == plain {
			delete(s.givenAway, id)
		}
	})
}

// forget follows the removal or replacement of a file's last name, since the
// next new file may get the same inode.
func (s *supervisor) forget(c *intercept.Call, ref abi.PathRef) {
	if len(s.givenAway) == 0 && !s.disk.CountInodes {
		return
	}
	stat, err := s.statOf(c, ref)
	id := abi.FileID{Device: stat.Dev, Inode: stat.Ino}
	if _, given := s.givenAway[id]; (given || s.disk.Counted(id)) && err == nil && (stat.Nlink == 1 || stat.Mode&unix.S_IFMT == unix.S_IFDIR) {
		c.OnSuccess(func() { delete(s.givenAway, id); s.disk.Forget(id) })
	}
}
