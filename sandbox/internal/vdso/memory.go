package vdso

import (
	"io"
	"strconv"

	"golang.org/x/sys/unix"
)

// Memory is the address space of a process, read-only parts included.
type Memory struct{ fd int }

// Edit gives edit the memory of a task that the caller traces, by the one file that
// writes through a read-only mapping in a single call.
func Edit(tid int, edit func(Memory) error) error {
	fd, err := unix.Open("/proc/"+strconv.Itoa(tid)+"/mem", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return edit(Memory{fd})
}

// Read fills buf from addr.
func (m Memory) Read(addr uint64, buf []byte) error { return m.transfer(unix.Pread, addr, buf) }

// Write copies data to addr.
func (m Memory) Write(addr uint64, data []byte) error { return m.transfer(unix.Pwrite, addr, data) }

func (m Memory) transfer(call func(int, []byte, int64) (int, error), addr uint64, buf []byte) error {
	if len(buf) == 0 {
		return nil
	}
	n, err := call(m.fd, buf, int64(addr))
	if err == nil && n < len(buf) {
		return io.ErrUnexpectedEOF
	}
	return err
}
