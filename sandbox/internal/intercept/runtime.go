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
	const restart = 0x10000000 // SA_RESTART
	var action sigaction
	if err := setAction(unix.SIGURG, nil, &action); err != nil {
		return err
	}
	action.flags &^= restart
	return setAction(unix.SIGURG, &action, nil)
}

// dropChildSignals takes away the runtime's handler for SIGCHLD, which would run at every
// stop. The default action discards the signal, and leaves the children to be waited for.
func dropChildSignals() error { return setAction(unix.SIGCHLD, &sigaction{}, nil) }

// sigaction is the kernel's struct of that name.
type sigaction struct{ handler, flags, restorer, mask uint64 }

func setAction(signal unix.Signal, action, old *sigaction) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), unsafe.Sizeof(action.mask), 0, 0)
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
