package intercept

import (
	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// Once armed, cpuid raises SIGSEGV, which the tracer answers. An exec disarms it. It is armed where
// a program sets its thread pointer, which each does once, and glibc only after its own 43 questions.
const (
	archSetFS, archSetCPUID = 0x1002, 0x1012
	cpuidInstruction        = "\x0f\xa2"
)

// TrapCPUID has identify answer the cpuid instruction with eax, ebx, ecx and edx.
func TrapCPUID(identify func(leaf, sub uint32) [4]uint32) Trap {
	return Trap{Rules: armingRules(), Faulted: func(tid int) bool { return emulate(tid, identify) }}
}

func armingRules() []Rule {
	return []Rule{
		{Call: "arch_prctl", Stop: true, When: [][]Cond{{Is(0, archSetFS)}}, Handle: func(c *Call) {
			// The register is set by hand, so that the one call does both jobs.
			if addr := c.Args[1]; !c.Compat && addr < 1<<47-pageSize {
				c.arm(func(r *registers) { r.Fs_base = addr })
			}
		}},
		{Call: "set_thread_area", Stop: true, Handle: func(c *Call) {
			if c.Compat && !c.Process.armed {
				c.arm((*registers).rewind)
			}
		}},
	}
}

func (c *Call) arm(then func(*registers)) {
	c.Replace("arch_prctl", archSetCPUID, 0)
	c.afterwards, c.Process.armed = then, true
	c.OnExit(func(result int64) int64 {
		strict.Check("arch_prctl", unix.Errno(-result))
		return result
	})
}

func emulate(tid int, identify func(leaf, sub uint32) [4]uint32) bool {
	const sentByKernel = 0x80 // SI_KERNEL
	var info unix.Siginfo
	var text [len(cpuidInstruction)]byte
	regs, ok := getRegisters(tid)
	if !ok || !ptraceInto(unix.PTRACE_GETSIGINFO, tid, &info) || info.Code != sentByKernel ||
		!(Memory{TID: tid}).Read(regs.Rip, text[:]) || string(text[:]) != cpuidInstruction {
		return false
	}
	answer := identify(uint32(regs.Rax), uint32(regs.Rcx))
	regs.Rax, regs.Rbx, regs.Rcx, regs.Rdx = uint64(answer[0]), uint64(answer[1]), uint64(answer[2]), uint64(answer[3])
	regs.Rip += uint64(len(text))
	setRegisters(tid, &regs)
	return true
}
