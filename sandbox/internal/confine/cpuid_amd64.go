package confine

import (
	"golang.org/x/sys/unix"
)

// TrapsCPUID tells whether the processor and the kernel can make cpuid fault: Intel's do, and
// newer ones of AMD's from Linux 6.17, if a hypervisor passes that on.
func TrapsCPUID() bool {
	const archSetCPUID, allow = 0x1012, 1
	_, _, errno := unix.RawSyscall(unix.SYS_ARCH_PRCTL, archSetCPUID, allow, 0)
	return errno == 0
}
