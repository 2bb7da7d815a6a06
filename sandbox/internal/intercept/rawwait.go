package intercept

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// allowRawWaits lets the listener and the tracer sleep in raw system calls.
//
// Go's usual way to block takes the processor back after 10 ms and then polls
// every 20 µs for a while, on cores that the build needs. A raw call avoids that,
// but to the runtime it is running code, which must stop when a collection asks.
// The runtime asks with SIGURG, so that signal has to end the wait with EINTR and
// not restart it.
func allowRawWaits() error {
	const restart, maskSize = 0x10000000, 8 // SA_RESTART
	var action struct{ handler, flags, restorer, mask uint64 }
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGURG), 0, uintptr(unsafe.Pointer(&action)), maskSize, 0, 0)
	if errno == 0 {
		action.flags &^= restart
		_, _, errno = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGURG), uintptr(unsafe.Pointer(&action)), 0, maskSize, 0, 0)
	}
	if errno != 0 {
		return errno
	}
	return nil
}

// preemptionPoint follows an interrupted raw wait. The runtime stops a goroutine
// in the stack check that begins a function, and only one that calls another has it.
//
//go:noinline
func preemptionPoint() { nothing() }

//go:noinline
func nothing() {}
