package detour

// #include "stubs.h"
import "C"

// Stub answers a system call inside the process, where it can.
type Stub string

const (
	// ID returns a [Detour]'s Value.
	ID Stub = "id"
	// Stat answers a stat that fails, or finds a file on one of the plain mounts.
	Stat Stub = "stat"
	// Path answers a call that only reads, if its path has one of the plain starts
	// and holds no "..". In a folder that is only searched it opens nothing.
	Path Stub = "path"
	// Open answers an open for reading, unless the file may be named status or loginuid.
	Open Stub = "open"
)

const (
	// ErrorsOnly has [Path] decline a call that succeeds.
	ErrorsOnly = C.ERRORS_ONLY
	// FollowLinks has [Path] answer an open that meets a symbolic link.
	FollowLinks = C.FOLLOW_LINKS
	// AsIs has [Path] answer a stat in spite of ErrorsOnly, if it met no link or its
	// descriptor came from Path. That stands in for the mounts of [Stat].
	AsIs = C.AS_IS
)

// Serves tells whether the stub can stand in for a call.
func (s Stub) Serves(call string) bool {
	switch call {
	case "getuid", "geteuid", "getgid", "getegid":
		return s == ID
	case "fstat", "newfstatat":
		return s == Stat || s == Path
	case "openat":
		return s == Open || s == Path
	case "readlink", "access", "faccessat2":
		return s == Path
	}
	return false
}

// Detour leads one place in a program, where it makes a system call, through a stub.
type Detour struct {
	// After is the address that the call returns to, and Number the call's.
	After  uint64
	Number int32
	Stub   Stub
	Value  uint32
}
