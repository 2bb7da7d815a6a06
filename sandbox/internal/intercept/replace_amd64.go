package intercept

import (
	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// Replace makes a new program execute another at once, with the same arguments and
// environment. It is false for a 32-bit program, and for one that has been killed.
func (img *Image) Replace(path string) bool {
	regs, ok := getRegisters(img.TID)
	var argc [8]byte
	if !ok || img.Compat || !img.Read(regs.Rsp, argc[:]) {
		return false
	}
	// Nothing lies below the stack pointer yet.
	regs.Rdi, regs.Rsi = regs.Rsp-unix.PathMax, regs.Rsp+8
	regs.Rdx = regs.Rsi + 8*(img.Word(argc[:])+1)
	// The call's number cannot go into a register, where the result of this exec will.
	const code = 0xf4_050f_0000003b_b8 // mov $SYS_execve, %eax; syscall; hlt
	if !img.Write(regs.Rdi, append([]byte(path), 0)) {
		return false
	}
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_POKETEXT, uintptr(img.TID), uintptr(regs.Rip), code, 0, 0); errno != 0 {
		strict.Check("ptrace", errno, unix.ESRCH, unix.EIO) // both follow a kill
		return false
	}
	setRegisters(img.TID, &regs)
	return true
}
