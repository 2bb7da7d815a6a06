package intercept

import (
	"slices"

	seccomp "github.com/seccomp/libseccomp-golang"
	"golang.org/x/sys/unix"
)

const (
	nativeArch      = seccomp.ArchAMD64
	compatArch      = seccomp.ArchX86
	nativeAuditArch = unix.AUDIT_ARCH_X86_64
	compatAuditArch = unix.AUDIT_ARCH_I386

	// lastKnownCall is the highest number in Linux 6.1, on both architectures.
	lastKnownCall = 450

	// syscallLen is the length of both "syscall" and "int $0x80".
	syscallLen = 2
	// compatCodeSegment is __USER32_CS.
	compatCodeSegment = 0x23
	// scratchZone is far from anything that the kernel hands out, so that scratch
	// memory leaves a process's other addresses as they would have been.
	scratchZone = 0x3000_0000_0000
	pageSize    = 4096
)

type socketCall struct {
	name string
	args int
}

// multiplexed holds the calls behind i386's socketcall(2), by its first argument.
var multiplexed = [...]socketCall{
	1: {"socket", 3}, 2: {"bind", 3}, 3: {"connect", 3}, 4: {"listen", 2},
	11: {"sendto", 6}, 12: {"recvfrom", 6}, 15: {"getsockopt", 5}, 16: {"sendmsg", 3}, 17: {"recvmsg", 3}, 20: {"sendmmsg", 4},
}

func isMultiplexed(name string) bool {
	return slices.ContainsFunc(multiplexed[:], func(call socketCall) bool { return call.name == name })
}

func mmapCall(compat bool) string {
	if compat {
		return "mmap2"
	}
	return "mmap"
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

// number is the call under way, or -1.
func (r *registers) number() int32     { return int32(r.Orig_rax) }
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

func getRegisters(tid int) (regs registers, ok bool) {
	ok = ptraceInto(unix.PTRACE_GETREGS, tid, &regs)
	return regs, ok
}

func setRegisters(tid int, regs *registers) { ptraceInto(unix.PTRACE_SETREGS, tid, regs) }
