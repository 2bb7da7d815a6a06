package intercept

import (
	"encoding/binary"
	"math"
	"unsafe"

	seccomp "github.com/seccomp/libseccomp-golang"
	"golang.org/x/sys/unix"
)

const (
	nativeArch      = seccomp.ArchARM64
	compatArch      = seccomp.ArchARM
	nativeAuditArch = unix.AUDIT_ARCH_AARCH64
	compatAuditArch = unix.AUDIT_ARCH_ARM

	// privateCalls is the upper half of the numbers of 32-bit Arm's set_tls and cacheflush.
	privateCalls = 0xf

	// These are "svc #0", and thumbState is the bit of cpsr that chooses the last.
	nativeCall, armCall, thumbCall = 0xd4000001, 0xef000000, 0xdf00
	thumbState                     = 1 << 5

	// Register sets, from linux/elf.h.
	generalSet, callNumberSet = 1, 0x404

	// Places in a task's general set.
	nativeNumber, nativeSP, nativePC, nativeCount             = 8, 31, 32, 34
	compatNumber, compatSP, compatPC, compatCPSR, compatCount = 7, 13, 15, 16, 18
)

// multiplexed is empty, since 32-bit Arm has no socketcall(2).
var multiplexed []socketCall

// registers is a task's general set, whose words are as wide as the task's own.
type registers struct {
	words  [nativeCount]uint64
	compat bool
	// number replaces the call under way, if renumbered. The kernel keeps that apart from the
	// register that the task put it in, from which a restart takes it again.
	number     int32
	renumbered bool
}

func (r *registers) args(bool) [6]uint64 { return [6]uint64(r.words[:]) }

func (r *registers) setArgs(_ bool, args [6]uint64) { copy(r.words[:], args[:]) }

func (r *registers) setNumber(n int32) { r.number, r.renumbered = n, true }

func (r *registers) result(bool) int64 {
	if small := int32(r.words[0]); r.compat && small < 0 && small > -pageSize {
		return int64(small)
	}
	return int64(r.words[0])
}

func (r *registers) setResult(result int64) { r.words[0] = uint64(result) }

// rewind makes the task issue the call again at whose entry it had these registers.
func (r *registers) rewind() {
	_, size := r.callInstruction()
	*r.pick(nativePC, compatPC) -= size
	r.setNumber(-1) // or the kernel might take the first argument for a result that asks for a restart
}

func (r *registers) callInstruction() (code uint32, size uint64) {
	switch {
	case !r.compat:
		return nativeCall, 4
	case r.words[compatCPSR]&thumbState != 0:
		return thumbCall, 2
	default:
		return armCall, 4
	}
}

func (r *registers) pick(native, compat int) *uint64 {
	if r.compat {
		return &r.words[compat]
	}
	return &r.words[native]
}

func (r *registers) stack() uint64    { return *r.pick(nativeSP, compatSP) }
func (r *registers) next() uint64     { return *r.pick(nativePC, compatPC) }
func (r *registers) compatMode() bool { return r.compat }

// prepareExec returns code that calls execve with these, for a task that is still in an exec.
func (r *registers) prepareExec(path, argv, envp uint64) []uint64 {
	// The path cannot go into x0, where the result of this exec will.
	r.words[1], r.words[2], r.words[3], r.words[nativeNumber] = argv, envp, path, unix.SYS_EXECVE
	return []uint64{nativeCall<<32 | 0xaa0303e0, 0} // mov x0, x3; svc #0; udf #0
}

func getRegisters(tid int) (regs registers, ok bool) {
	size, ok := transferSet(unix.PTRACE_GETREGSET, tid, generalSet, &regs.words)
	if regs.compat = size == 4*compatCount; regs.compat {
		for i, word := range *(*[compatCount]uint32)(unsafe.Pointer(new(regs.words))) {
			regs.words[i] = uint64(word)
		}
	}
	return regs, ok
}

func setRegisters(tid int, regs *registers) {
	if regs.compat {
		var words [compatCount]uint32
		for i := range words {
			words[i] = uint32(regs.words[i])
		}
		transferSet(unix.PTRACE_SETREGSET, tid, generalSet, &words)
	} else {
		transferSet(unix.PTRACE_SETREGSET, tid, generalSet, &regs.words)
	}
	if regs.renumbered {
		transferSet(unix.PTRACE_SETREGSET, tid, callNumberSet, &regs.number)
	}
}

func transferSet[T any](request, tid int, set uintptr, data *T) (size uint64, ok bool) {
	vector := unix.Iovec{Base: (*byte)(unsafe.Pointer(data)), Len: uint64(unsafe.Sizeof(*data))}
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(tid), set, uintptr(unsafe.Pointer(&vector)), 0, 0)
	return vector.Len, reached(errno)
}

// keepUninterrupted runs as a signal is delivered, and has a call restart that the signal must not fail.
//
// The kernel has already put the task back on the call's instruction, and holds the result where no
// tracer can change it. So all signals are blocked, which puts this one back in its queue, until
// [task.admitSignals] finds the task there again.
func (s *Session) keepUninterrupted(t *task, signal unix.Signal) {
	if t.admitting || t.ownMask != nil || signal == unix.SIGSTOP {
		return
	}
	regs, ok := getRegisters(t.tid)
	code, size := regs.callInstruction()
	var text [4]byte
	if !ok || !(Memory{TID: t.tid}).Read(regs.next(), text[:size]) || binary.LittleEndian.Uint32(text[:]) != code {
		return
	}
	arch := uint32(nativeAuditArch)
	if regs.compat {
		arch = compatAuditArch
	}
	var own uint64
	if s.neverSleeps(t, arch, int32(*regs.pick(nativeNumber, compatNumber)), regs.args(regs.compat)) &&
		ptraceInto(unix.PTRACE_GETSIGMASK, t.tid, &own) && ptraceInto(unix.PTRACE_SETSIGMASK, t.tid, new(uint64(math.MaxUint64))) {
		t.ownMask = &own
	}
}
