package sandbox

import (
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

const maxStatSize = 256

// From asm/stat.h and linux/stat.h.
var (
	nativeStat = statLayout{
		size: 144, device: field{0, 8}, inode: field{8, 8}, uid: field{28, 4}, gid: field{32, 4},
		settable: []int{72, 88}, fixed: []int{104}, secondsSize: 8,
	}
	compatStat = statLayout{
		size: 64, device: field{0, 4}, inode: field{4, 4}, uid: field{12, 2}, gid: field{14, 2},
		settable: []int{32, 40}, fixed: []int{48}, secondsSize: 4,
	}
	compatStat64 = statLayout{
		size: 96, device: field{0, 8}, inode: field{88, 8}, uid: field{24, 4}, gid: field{28, 4},
		settable: []int{64, 72}, fixed: []int{80}, secondsSize: 4,
	}
	extendedStat = statLayout{
		size: maxStatSize, device: field{136, 8}, splitDevice: true, inode: field{32, 8}, uid: field{20, 4}, gid: field{24, 4},
		settable: []int{64, 112}, fixed: []int{96, 80}, secondsSize: 8,
	}
)

// statLayoutOf returns the structure that a call fills in, and its address.
func statLayoutOf(c *intercept.Call, ref pathRef) (*statLayout, uint64) {
	addr := c.Args[ref.next()]
	switch {
	case c.Name == "statx":
		return &extendedStat, c.Args[4]
	case !c.Compat:
		return &nativeStat, addr
	case strings.HasSuffix(c.Name, "64"):
		return &compatStat64, addr
	default:
		return &compatStat, addr
	}
}

// rawStat fills buf as the native call c would for path.
func rawStat(c *intercept.Call, path string, flags uint64, buf []byte) (errno unix.Errno) {
	name := append(append(make([]byte, 0, 256), path...), 0)
	here := unix.AT_FDCWD
	if c.Name == "statx" {
		// ctime tells whether the run has changed the file. The kernel may return more than was asked.
		_, _, errno = unix.RawSyscall6(unix.SYS_STATX, uintptr(here), uintptr(unsafe.Pointer(&name[0])),
			uintptr(flags), uintptr(c.Args[3]|unix.STATX_CTIME), uintptr(unsafe.Pointer(&buf[0])), 0)
	} else {
		_, _, errno = unix.RawSyscall6(unix.SYS_NEWFSTATAT, uintptr(here), uintptr(unsafe.Pointer(&name[0])),
			uintptr(unsafe.Pointer(&buf[0])), uintptr(flags), 0, 0)
	}
	return errno
}
