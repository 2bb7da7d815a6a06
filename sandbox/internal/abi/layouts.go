package abi

import (
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// MaxStatSize is the size of the largest structure.
const MaxStatSize = 256

// From asm/stat.h and linux/stat.h.
var (
	compatStat = StatLayout{
		Size: 64, device: Field{0, 4}, inode: Field{4, 4}, UID: Field{12, 2}, GID: Field{14, 2},
		Mode: Field{8, 2}, Links: Field{10, 2}, Bytes: Field{20, 4}, Blocks: Field{28, 4}, Chunk: Field{24, 4},
		Settable: []int{32, 40}, Fixed: []int{48}, secondsSize: 4,
	}
	extendedStat = StatLayout{
		Size: MaxStatSize, device: Field{136, 8}, splitDevice: true, inode: Field{32, 8}, UID: Field{20, 4}, GID: Field{24, 4},
		Mode: Field{28, 2}, Links: Field{16, 4}, Bytes: Field{40, 8}, Blocks: Field{48, 8}, Chunk: Field{4, 4},
		Settable: []int{64, 112}, Fixed: []int{96, 80}, secondsSize: 8,
	}
)

// StatLayoutOf returns the structure that a call fills in, and its address.
func StatLayoutOf(c *intercept.Call, ref PathRef) (*StatLayout, uint64) {
	addr := c.Args[ref.Next()]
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

// RawStat fills buf as the native call c would for path.
func RawStat(c *intercept.Call, path string, flags uint64, buf []byte) (errno unix.Errno) {
	name := append(append(make([]byte, 0, 256), path...), 0)
	here := unix.AT_FDCWD
	if c.Name == "statx" {
		// Amending needs them all. The kernel may return more than was asked.
		_, _, errno = unix.RawSyscall6(unix.SYS_STATX, uintptr(here), uintptr(unsafe.Pointer(&name[0])),
			uintptr(flags), uintptr(c.Args[3]|unix.STATX_BASIC_STATS), uintptr(unsafe.Pointer(&buf[0])), 0)
	} else {
		_, _, errno = unix.RawSyscall6(unix.SYS_NEWFSTATAT, uintptr(here), uintptr(unsafe.Pointer(&name[0])),
			uintptr(unsafe.Pointer(&buf[0])), uintptr(flags), 0, 0)
	}
	return errno
}

// IDSize is the width of a call's ids: a 32-bit program has the 16-bit calls under the plain names.
func IDSize(c *intercept.Call) int {
	if c.Compat && !strings.HasSuffix(c.Name, "32") && c.Name != "fchownat" {
		return 2
	}
	return 4
}

// TimeSize is the width of each half of a call's timespec.
func TimeSize(c *intercept.Call) int {
	if c.Compat && !strings.HasSuffix(c.Name, "64") && c.Name != "futex_waitv" {
		return 4
	}
	return 8
}
