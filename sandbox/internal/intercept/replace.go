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
	if !ok || img.Compat || !img.Read(regs.stack(), argc[:]) {
		return false
	}
	// Nothing lies below the stack pointer yet.
	name, argv := regs.stack()-unix.PathMax, regs.stack()+8
	if !img.Write(name, append([]byte(path), 0)) {
		return false
	}
	for i, code := range regs.prepareExec(name, argv, argv+8*(img.Word(argc[:])+1)) {
		if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_POKETEXT, uintptr(img.TID), uintptr(regs.next())+8*uintptr(i), uintptr(code), 0, 0); errno != 0 {
			strict.Check("ptrace", errno, unix.ESRCH, unix.EIO) // both follow a kill
			return false
		}
	}
	setRegisters(img.TID, &regs)
	return true
}
