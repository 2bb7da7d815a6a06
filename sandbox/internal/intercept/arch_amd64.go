package intercept

import (
	seccomp "github.com/seccomp/libseccomp-golang"
	"golang.org/x/sys/unix"
)

const (
	nativeArch      = seccomp.ArchAMD64
	compatArch      = seccomp.ArchX86
	nativeAuditArch = unix.AUDIT_ARCH_X86_64
	compatAuditArch = unix.AUDIT_ARCH_I386

	// privateCalls is the upper half of the numbers that lie apart from the kernel's table, if any do.
	privateCalls = 0

	// syscallLen is the length of both "syscall" and "int $0x80".
	syscallLen = 2
	// compatCodeSegment is __USER32_CS.
	compatCodeSegment = 0x23
)

// multiplexed holds the calls behind i386's socketcall(2), by its first argument.
var multiplexed = []socketCall{
	1: {"socket", 3}, 2: {"bind", 3}, 3: {"connect", 3}, 4: {"listen", 2},
	11: {"sendto", 6}, 12: {"recvfrom", 6}, 15: {"getsockopt", 5}, 16: {"sendmsg", 3}, 17: {"recvmsg", 3}, 20: {"sendmmsg", 4},
}

// registers is the 64-bit layout, which a 64-bit tracer gets for every tracee.
type registers struct{ unix.PtraceRegs }

func (r *registers) argSlots(compat bool) [6]*uint64 {
	if compat {
		return [6]*uint64{&r.Rbx, &r.Rcx, &r.Rdx, &r.Rsi, &r.Rdi, &r.Rbp}
	}
	return [6]*uint64{&r.Rdi, &r.Rsi, &r.Rdx, &r.R10, &r.R8, &r.R9}
}

func (r *registers) args(compat bool) (args [6]uint64) {
	for i, slot := range r.argSlots(compat) {
		args[i] = *slot
	}
	return args
}

func (r *registers) setArgs(compat bool, args [6]uint64) {
	for i, slot := range r.argSlots(compat) {
		*slot = args[i]
	}
}

func (r *registers) setNumber(n int32) { r.Orig_rax = uint64(n) }

func (r *registers) result(compat bool) int64 {
	if small := int32(r.Rax); compat && small < 0 && small > -pageSize {
		return int64(small)
	}
	return int64(r.Rax)
}

func (r *registers) setResult(result int64) { r.Rax = uint64(result) }

// rewind makes the task issue its call again.
func (r *registers) rewind() {
	r.Rip -= syscallLen
	r.Rax = r.Orig_rax
}

func (r *registers) stack() uint64    { return r.Rsp }
func (r *registers) compatMode() bool { return r.Cs == compatCodeSegment }

// prepareExec returns code that calls execve with these, for a task that is still in an exec.
func (r *registers) prepareExec(path, argv, envp uint64) []uint64 {
	r.Rdi, r.Rsi, r.Rdx = path, argv, envp
	// The call's number cannot go into a register, where the result of this exec will.
	return []uint64{0xf4_050f_0000003b_b8} // mov $SYS_execve, %eax; syscall; hlt
}

func (r *registers) next() uint64 { return r.Rip }

func getRegisters(tid int) (regs registers, ok bool) {
	ok = ptraceInto(unix.PTRACE_GETREGS, tid, &regs)
	return regs, ok
}

func setRegisters(tid int, regs *registers) { ptraceInto(unix.PTRACE_SETREGS, tid, regs) }

// keepUninterrupted runs as a signal is delivered, and has a call restart that the signal must not fail.
func (s *Session) keepUninterrupted(t *task, _ unix.Signal) {
	regs, ok := getRegisters(t.tid)
	if !ok || int32(regs.Orig_rax) < 0 || regs.result(true) != -errRestartIfAsked {
		return
	}
	info, _ := getSyscallInfo(t.tid)
	if s.neverSleeps(t, info.arch, int32(regs.Orig_rax), regs.args(info.arch == compatAuditArch)) {
		regs.setResult(-errRestartAlways)
		setRegisters(t.tid, &regs)
	}
}
