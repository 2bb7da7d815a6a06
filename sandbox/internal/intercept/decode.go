package intercept

import (
	"slices"

	seccomp "github.com/seccomp/libseccomp-golang"
	"golang.org/x/sys/unix"
)

type callNumber struct {
	compat bool
	nr     int32
}

// known is what a call's number stands for. Its route may be nil.
type known struct {
	name  string
	route *route
}

func archOf(compat bool) seccomp.ScmpArch {
	if compat {
		return compatArch
	}
	return nativeArch
}

func (s *Session) lookUp(number callNumber) known {
	k, ok := s.numbers[number]
	if !ok {
		k.name, _ = seccomp.ScmpSyscall(number.nr).GetNameByArch(archOf(number.compat)) // unknown calls have no route
		if number.nr == unix.SYS_FCHMODAT2 {
			k.name = fchmodat2
		}
		k.route = s.routes[k.name]
		s.numbers[number] = k
	}
	return k
}

// numberOf is the number of a call that both architectures have.
func numberOf(name string, compat bool) int32 {
	number, err := seccomp.GetSyscallFromNameByArch(name, archOf(compat))
	if err != nil {
		panic(err)
	}
	return int32(number)
}

// decode fills in call and returns its route, or nil if no handler wants it.
func (s *Session) decode(call *Call, t *task, arch uint32, nr int32, args [6]uint64) *route {
	compat := arch == compatAuditArch
	k := s.lookUp(callNumber{compat, nr})
	*call = Call{Memory: Memory{t.tid, compat}, Name: k.name, Number: nr, Args: args, Process: t.process, session: s}
	if compat {
		for i := range args {
			call.Args[i] = uint64(uint32(args[i]))
		}
	}
	r := k.route
	if k.name == "socketcall" && call.unpackSocketcall() {
		r = s.routes[call.Name]
	}
	if r == nil || r.filterOnly() {
		return nil
	}
	return r
}

type socketCall struct {
	name string
	args int
}

func isMultiplexed(name string) bool {
	return slices.ContainsFunc(multiplexed, func(call socketCall) bool { return call.name == name })
}

func (c *Call) unpackSocketcall() bool {
	if c.Args[0] >= uint64(len(multiplexed)) {
		return false
	}
	inner := multiplexed[c.Args[0]]
	words := wordReader{Memory: c.Memory, addr: c.Args[1]}
	c.Name, c.Args, c.viaSocketcall = inner.name, [6]uint64{}, true
	for i := range inner.args {
		c.Args[i] = words.next()
	}
	return true
}
