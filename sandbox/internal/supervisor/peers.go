package supervisor

import (
	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// peerRules cover the calls that tell of another process's or an IPC object's user. A
// server such as dbus-daemon or ssh-agent turns away a client that is not who it is itself.
func (s *supervisor) peerRules() (rules []intercept.Rule) {
	option := func(name uint64) [][]intercept.Cond {
		return [][]intercept.Cond{{intercept.Is(1, unix.SOL_SOCKET), intercept.Is(2, name)}}
	}
	if s.Policy.User != nil {
		rules = append(rules, intercept.Rule{Call: "getsockopt", Stop: true, When: option(unix.SO_PEERGROUPS), Handle: s.peerGroups})
	}
	if !s.ids.faked() {
		return rules
	}
	// Each structure begins with a struct ipc64_perm: a key, the owner's ids and the creator's.
	for name, command := range map[string]uint{"shmctl": 1, "msgctl": 1, "semctl": 2} {
		rules = append(rules,
			intercept.Rule{Call: name, Stop: true, When: [][]intercept.Cond{{intercept.Is(command, unix.IPC_STAT)}}, Handle: func(c *intercept.Call) {
				c.OnSuccess(func() { s.showIDs(c, c.Args[command+1]+4); s.showIDs(c, c.Args[command+1]+12) })
			}},
			intercept.Rule{Call: name, Stop: true, When: [][]intercept.Cond{{intercept.Is(command, unix.IPC_SET)}}, Handle: func(c *intercept.Call) {
				s.lendRealIDs(c, c.Args[command+1]+4)
			}})
	}
	return append(rules,
		intercept.Rule{Call: "getsockopt", Stop: true, When: option(unix.SO_PEERCRED), Handle: func(c *intercept.Call) {
			c.OnSuccess(func() {
				if size := make([]byte, 4); c.Read(c.Args[4], size) && abi.At(0, 4).Get(size) >= unix.SizeofUcred {
					s.showIDs(c, c.Args[3]+ucredIDs)
				}
			})
		}},
		intercept.Rule{Call: "sendmsg", Stop: true, Handle: func(c *intercept.Call) { s.lendRealIDs(c, credentialsIn(c)) }},
		intercept.Rule{Call: "recvmsg", Stop: true, Handle: func(c *intercept.Call) {
			if credentialRoom(c) {
				c.OnSuccess(func() { s.showIDs(c, credentialsIn(c)) })
			}
		}})
}

// ucredIDs is where the user and group lie in a struct ucred.
const ucredIDs = 4

// mapIDs changes the user and the group that follows it at addr, and returns their bytes from before.
func (s *supervisor) mapIDs(c *intercept.Call, addr uint64, through func(idMap, uint32) uint32) []byte {
	before, after := make([]byte, 8), make([]byte, 8)
	if addr == 0 || stateOf(c.Process).changedIDs || !c.Read(addr, before) {
		return nil
	}
	for i, mapping := range []idMap{s.ids.user, s.ids.group} {
		id := abi.At(4*i, 4)
		id.Put(after, uint64(through(mapping, uint32(id.Get(before)))))
	}
	c.Write(addr, after)
	return before
}

func (s *supervisor) showIDs(c *intercept.Call, addr uint64) { s.mapIDs(c, addr, idMap.shown) }

// lendRealIDs puts the real ids at addr while the kernel looks, since it accepts no others.
func (s *supervisor) lendRealIDs(c *intercept.Call, addr uint64) {
	if given := s.mapIDs(c, addr, idMap.stored); given != nil {
		c.OnExit(func(result int64) int64 { c.Write(addr, given); return result })
	}
}

func (s *supervisor) peerGroups(c *intercept.Call) {
	size := make([]byte, 4)
	if p := stateOf(c.Process); p.changedIDs || p.changedGroups || !c.Read(c.Args[4], size) {
		return
	}
	room := abi.At(0, 4).Get(size)
	c.OnExit(func(result int64) int64 {
		if result < 0 && result != -int64(unix.ERANGE) {
			return result
		}
		abi.At(0, 4).Put(size, 4)
		if c.Write(c.Args[4], size); room < 4 {
			return -int64(unix.ERANGE)
		}
		abi.At(0, 4).Put(size, uint64(s.ids.group.fake))
		c.Write(c.Args[3], size)
		return 0
	})
}

// controlOf is the place of the control messages in the call's struct msghdr.
func controlOf(c *intercept.Call) (start, size uint64) {
	return c.Pair(c.Args[1] + uint64(4*c.WordSize()))
}

func credentialRoom(c *intercept.Call) bool {
	_, size := controlOf(c)
	return size >= unix.SizeofUcred
}

// credentialsIn is the address of the ids in the call's SCM_CREDENTIALS message, or 0.
func credentialsIn(c *intercept.Call) uint64 {
	word := uint64(c.WordSize())
	head := make([]byte, word+8) // struct cmsghdr: length, level and type
	start, size := controlOf(c)
	for at := uint64(0); at+uint64(len(head))+unix.SizeofUcred <= size && c.Read(start+at, head); {
		if abi.At(int(word), 4).Get(head) == unix.SOL_SOCKET && abi.At(int(word)+4, 4).Get(head) == unix.SCM_CREDENTIALS {
			return start + at + uint64(len(head)) + ucredIDs
		}
		length := c.Word(head)
		if length < uint64(len(head)) || length > size {
			break
		}
		at += (length + word - 1) / word * word
	}
	return 0
}
