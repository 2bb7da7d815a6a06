package confine

import (
	"fmt"
	"sync"

	"golang.org/x/sys/unix"
)

// Kernel is the table of what kernels from Linux 5.10 on differ in. Each entry is probed,
// since distributions port features back and profiles take them away.
type Kernel struct {
	// Landlock is its ABI, or 0 before the second (5.19): the first forbids every rename
	// between folders. Without it the supervisor alone confines writes.
	Landlock int
	// KillableWait (5.19) keeps a signal from taking back a call that the listener has received.
	// Without it the listener asks whether a call still stands, and leaves listings to the tracer.
	KillableWait bool
	// MountSetattr (5.12) makes a whole tree of mounts read-only. Without it only the top one is.
	MountSetattr bool
}

// ThisKernel probes the running one, by calls that are too bad to have an effect.
var ThisKernel = sync.OnceValue(func() (k Kernel) {
	if abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno == 0 && abi >= 2 {
		k.Landlock = int(abi)
	}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, 0)
	k.KillableWait = errno == unix.EFAULT
	_, _, errno = unix.Syscall6(unix.SYS_MOUNT_SETATTR, 0, 0, 0, 0, 0, 0)
	k.MountSetattr = errno == unix.EINVAL
	return k
})

// KernelRelease is the running kernel's, or empty.
func KernelRelease() string {
	var name unix.Utsname
	_ = unix.Uname(&name) // it serves only messages
	return unix.ByteSliceToString(name.Release[:])
}

// TooOld refuses a release before Linux 5.10. What those lack has no stand-in, and shows only in mid-run.
func TooOld(release string) error {
	var major, minor int
	if _, err := fmt.Sscanf(release, "%d.%d", &major, &minor); err == nil && (major < 5 || major == 5 && minor < 10) {
		return fmt.Errorf("this kernel, Linux %s, cannot let a supervisor answer for it: use Linux 5.10 or later", release)
	}
	return nil
}
