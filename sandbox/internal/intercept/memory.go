package intercept

import (
	"bytes"
	"encoding/binary"
	"io"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// pageSize is that of the smallest pages.
const pageSize = 4096

// Memory is the address space of a task that is held in a call or a stop.
type Memory struct {
	// TID is the task's thread id.
	TID int
	// Compat marks a 32-bit task, or a 32-bit call.
	Compat bool
}

// transfer copies up to the first unmapped page and returns how much that was.
func (m Memory) transfer(call uintptr, addr uint64, buf []byte) int {
	if len(buf) == 0 {
		return 0
	}
	local := unix.Iovec{Base: &buf[0], Len: uint64(len(buf))}
	remote := unix.RemoteIovec{Base: uintptr(addr), Len: len(buf)}
	n, _, errno := unix.RawSyscall6(call, uintptr(m.TID),
		uintptr(unsafe.Pointer(&local)), 1, uintptr(unsafe.Pointer(&remote)), 1, 0)
	switch errno {
	case 0:
		return int(n)
	case unix.EFAULT, unix.ESRCH:
		return 0
	default:
		return m.transferByFile(call == unix.SYS_PROCESS_VM_WRITEV, addr, buf)
	}
}

// transferByFile is the slower way, for a profile such as Docker 20.10's, which forbids the other.
func (m Memory) transferByFile(write bool, addr uint64, buf []byte) (n int) {
	MustEdit(m.TID, func(file MemoryFile) (err error) {
		if write {
			n, err = unix.Pwrite(int(file), buf, int64(addr))
		} else {
			n, err = unix.Pread(int(file), buf, int64(addr))
		}
		strict.Check("access to /proc/PID/mem", err, unix.EIO, unix.EINVAL, unix.EOVERFLOW) // each a bad address
		return nil
	})
	return max(n, 0)
}

// Read fills buf from addr, and tells whether it could.
func (m Memory) Read(addr uint64, buf []byte) bool {
	return m.transfer(unix.SYS_PROCESS_VM_READV, addr, buf) == len(buf)
}

// Write copies data to addr, and tells whether it could.
func (m Memory) Write(addr uint64, data []byte) bool {
	return m.transfer(unix.SYS_PROCESS_VM_WRITEV, addr, data) == len(data)
}

// path reads a string of less than PATH_MAX bytes.
func (m Memory) path(addr uint64, buf *[unix.PathMax]byte) (string, bool) {
	// Most paths are short, and the cost grows with the pages touched.
	const usual = 256
	for have, want := 0, min(usual, int(pageSize-addr%pageSize)); have < len(buf); have, want = want, len(buf) {
		n := m.transfer(unix.SYS_PROCESS_VM_READV, addr+uint64(have), buf[have:want])
		if end := bytes.IndexByte(buf[have:have+n], 0); end >= 0 {
			return string(buf[:have+end]), true
		}
		if have+n < want {
			break
		}
	}
	return "", false
}

// WordSize is the size of the task's pointers and longs.
func (m Memory) WordSize() int {
	if m.Compat {
		return 4
	}
	return 8
}

// Word decodes the pointer or long at the start of b.
func (m Memory) Word(b []byte) uint64 {
	if m.Compat {
		return uint64(binary.NativeEndian.Uint32(b))
	}
	return binary.NativeEndian.Uint64(b)
}

// Pair reads two pointers or longs, such as a struct iovec. Unreadable ones are zero.
func (m Memory) Pair(addr uint64) (first, second uint64) {
	buf := make([]byte, 2*m.WordSize())
	if !m.Read(addr, buf) {
		return 0, 0
	}
	return m.Word(buf), m.Word(buf[m.WordSize():])
}

// AppendWord encodes a pointer or long.
func (m Memory) AppendWord(b []byte, word uint64) []byte {
	if m.Compat {
		return binary.NativeEndian.AppendUint32(b, uint32(word))
	}
	return binary.NativeEndian.AppendUint64(b, word)
}

// wordReader reads an array of words of unknown length. Unreadable ones are zero.
type wordReader struct {
	Memory
	addr     uint64 // of the next word
	buf      [2048]byte
	at, size int
}

func (r *wordReader) next() uint64 {
	if r.size-r.at < r.WordSize() {
		r.at, r.size = 0, r.transfer(unix.SYS_PROCESS_VM_READV, r.addr, r.buf[:])
		if r.size < r.WordSize() {
			return 0
		}
	}
	word := r.Word(r.buf[r.at:])
	r.at += r.WordSize()
	r.addr += uint64(r.WordSize())
	return word
}

// MemoryFile is /proc/PID/mem, which reaches read-only pages too.
type MemoryFile int

// Edit opens a held task's. The file is not kept, since it would go on showing the memory from before an exec.
func Edit(tid int, edit func(MemoryFile) error) error {
	fd, err := unix.Open("/proc/"+strconv.Itoa(tid)+"/mem", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return edit(MemoryFile(fd))
}

// MustEdit ends the run if that fails, unless the task has been killed.
func MustEdit(tid int, edit func(MemoryFile) error) {
	if err := Edit(tid, edit); err != nil {
		if strict.Watchable(tid); strict.ReadLink("/proc/"+strconv.Itoa(tid)+"/exe") != "" {
			strict.Check("use of /proc/PID/mem", err)
		}
	}
}

// Read fills buf from addr.
func (f MemoryFile) Read(addr uint64, buf []byte) error { return f.whole(unix.Pread, addr, buf) }

// Write copies data to addr.
func (f MemoryFile) Write(addr uint64, data []byte) error { return f.whole(unix.Pwrite, addr, data) }

func (f MemoryFile) whole(call func(int, []byte, int64) (int, error), addr uint64, buf []byte) error {
	n, err := call(int(f), buf, int64(addr))
	if err == nil && n < len(buf) {
		return io.ErrUnexpectedEOF
	}
	return err
}
