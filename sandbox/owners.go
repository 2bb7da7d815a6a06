package sandbox

import (
	"math"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// ownerOf turns a file's stored user and group into those shown.
func (s *supervisor) ownerOf(from origin, id fileID, stored [2]uint32) [2]uint32 {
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
	for _, call := range pathCalls() {
		ref := call.paths[len(call.paths)-1]
		rule := intercept.Rule{Call: call.name}
		switch {
		case call.effect == chowns && noted:
			rule.Handle = func(c *intercept.Call) { s.noteOwner(c, ref) }
		case call.effect == chowns && (s.ids.faked() || s.Namespaces.User):
			rule.Handle = func(c *intercept.Call) { s.chown(c, ref) }
		case (call.effect == removes || call.effect == renames) && noted:
			rule.Handle = func(c *intercept.Call) { s.forgetOwner(c, ref) }
		default:
			continue
		}
		rules = append(rules, rule)
	}
	return rules
}

func (s *supervisor) chown(c *intercept.Call, ref pathRef) {
	for i, mapping := range []idMap{s.ids.user, s.ids.group} {
		switch id, given := idArg(c, ref.next()+i); {
		case !given || id == mapping.real:
		case id == mapping.fake:
			c.SetArg(ref.next()+i, uint64(mapping.real))
		case s.Namespaces.User:
			c.Fail(unix.EPERM) // the kernel's EINVAL for an unmapped id would stop fakeroot
		}
	}
}

// statOf describes the file that a call names.
func (s *supervisor) statOf(c *intercept.Call, ref pathRef) (stat unix.Stat_t, err error) {
	given, ok := ref.given(c)
	switch {
	case !ok:
		return stat, unix.EFAULT
	case s.chrooted || isOwnDescriptor(given):
		err = strict.Lstat(s.resolvedPath(c, ref), &stat)
	default:
		err = strict.OfFile("stat", unix.Fstatat(unix.AT_FDCWD, throughProc(c, ref, given), &stat, int(linkFlag(c, ref, given))))
	}
	return stat, err
}

func (s *supervisor) noteOwner(c *intercept.Call, ref pathRef) {
	stat, err := s.statOf(c, ref)
	if err != nil || stateOf(c.Process).changedIDs {
		return
	}
	id := fileID{stat.Dev, stat.Ino}
	plain := [2]uint32{s.ids.user.shown(stat.Uid), s.ids.group.shown(stat.Gid)}
	owner := s.ownerOf(changed, id, [2]uint32{stat.Uid, stat.Gid})
	for i := range owner {
		if wanted, given := idArg(c, ref.next()+i); given {
			owner[i] = wanted
		}
		// With no id to change, the kernel still checks the call, renews the file's ctime
		// and clears its set-id bits.
		c.SetArg(ref.next()+i, math.MaxUint32)
	}
	c.OnSuccess(func() {
		if s.givenAway[id] = owner; owner == plain {
			delete(s.givenAway, id)
		}
	})
}

// forgetOwner follows the removal or replacement of a file's last name, since the
// next new file may get the same inode.
func (s *supervisor) forgetOwner(c *intercept.Call, ref pathRef) {
	if len(s.givenAway) == 0 {
		return
	}
	stat, err := s.statOf(c, ref)
	id := fileID{stat.Dev, stat.Ino}
	if _, given := s.givenAway[id]; given && err == nil && (stat.Nlink == 1 || stat.Mode&unix.S_IFMT == unix.S_IFDIR) {
		c.OnSuccess(func() { delete(s.givenAway, id) })
	}
}
