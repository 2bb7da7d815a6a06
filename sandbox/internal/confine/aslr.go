package confine

import (
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	addrNoRandomize  = 0x40000
	queryPersonality = 0xffffffff
)

// personality sets the calling thread's and returns the one before.
func personality(value uintptr) (uintptr, error) {
	previous, _, errno := unix.RawSyscall(unix.SYS_PERSONALITY, value, 0, 0)
	if errno != 0 {
		return 0, os.NewSyscallError("personality", errno)
	}
	return previous, nil
}

// DisableASLR does so for what the calling thread starts, and returns the personality before.
func DisableASLR() (uintptr, error) {
	current, err := personality(queryPersonality)
	if err != nil {
		return 0, err
	}
	return personality(current | addrNoRandomize)
}

// ProbeASLR tells whether randomisation can be turned off, and whether it is on.
func ProbeASLR() (canDisable, on bool) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before, err := DisableASLR()
	if err == nil {
		_, err = personality(before)
	}
	setting, _ := os.ReadFile("/proc/sys/kernel/randomize_va_space") // on, unless it says otherwise
	return err == nil, before&addrNoRandomize == 0 && strings.TrimSpace(string(setting)) != "0"
}
