package intercept

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"unsafe"

	seccomp "github.com/seccomp/libseccomp-golang"
	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
)

// compile turns routes into a BPF program for native and 32-bit processes.
func compile(routes map[string]*route, marked Marked) ([]unix.SockFilter, error) {
	filter, err := archFilter(routes, nativeArch)
	if err != nil {
		return nil, err
	}
	defer filter.Release()
	compat, err := archFilter(routes, compatArch)
	if err != nil {
		return nil, err
	}
	if err := filter.Merge(compat); err != nil {
		return nil, err
	}
	program, err := export(filter)
	// libseccomp can match neither a range of numbers nor "any value but this half".
	return slices.Concat(refuseNewer(routes), marked.program(), program), err
}

// Offsets in struct seccomp_data.
const numberAt, archAt, firstArgUpperAt = 0, 4, 20

func loadWord(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

// skipUnless passes over count instructions unless the loaded word stands so to value.
func skipUnless(relation uint16, value uint32, count uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | relation | unix.BPF_K, K: value, Jf: count}
}

func verdict(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

// refuseNewer answers calls that are newer than the rules, and could go round them
// as setxattrat goes round setxattr. Programs take ENOSYS as an older kernel.
func refuseNewer(routes map[string]*route) []unix.SockFilter {
	program := []unix.SockFilter{loadWord(numberAt)}
	if routes[fchmodat2] != nil {
		program = append(program, skipUnless(unix.BPF_JEQ, unix.SYS_FCHMODAT2, 1), verdict(unix.SECCOMP_RET_USER_NOTIF))
	}
	refusal := []unix.SockFilter{verdict(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS))}
	if privateCalls != 0 {
		refusal = append([]unix.SockFilter{
			{Code: unix.BPF_ALU | unix.BPF_RSH | unix.BPF_K, K: 16}, {Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: privateCalls, Jt: 1},
		}, refusal...)
	}
	const lastKnownCall = 450 // the highest number in Linux 6.1, on every architecture
	return append(append(program, skipUnless(unix.BPF_JGT, lastKnownCall, uint8(len(refusal)))), refusal...)
}

// fchmodat2 is the one newer call that programs cannot do without: Go has no other way to
// leave a link unfollowed. libseccomp may not know it, but its number is the same everywhere.
const fchmodat2 = "fchmodat2"

// program looks at the argument last, so that the kernel still settles other calls by number.
func (m Marked) program() (program []unix.SockFilter) {
	for _, name := range m.Calls {
		program = append(program,
			loadWord(numberAt), skipUnless(unix.BPF_JEQ, uint32(numberOf(name, false)), 5),
			loadWord(archAt), skipUnless(unix.BPF_JEQ, nativeAuditArch, 3),
			loadWord(firstArgUpperAt), skipUnless(unix.BPF_JEQ, m.Mark, 1),
			verdict(unix.SECCOMP_RET_ALLOW))
	}
	return program
}

func archFilter(routes map[string]*route, arch seccomp.ScmpArch) (*seccomp.ScmpFilter, error) {
	filter, err := seccomp.NewFilter(seccomp.ActAllow)
	if err != nil {
		return nil, err
	}
	if arch != nativeArch {
		if err := filter.AddArch(arch); err != nil {
			return nil, err
		}
		if err := filter.RemoveArch(nativeArch); err != nil {
			return nil, err
		}
	}
	for _, r := range routes {
		if err := addRoute(filter, arch, r); err != nil {
			return nil, fmt.Errorf("filter %s: %w", r.name, err)
		}
	}
	return filter, nil
}

func addRoute(filter *seccomp.ScmpFilter, arch seccomp.ScmpArch, r *route) error {
	if r.name == fchmodat2 {
		return nil
	}
	number, err := seccomp.GetSyscallFromNameByArch(r.name, arch)
	if err != nil {
		return err
	}
	cases := r.cases()
	if arch == compatArch && isMultiplexed(r.name) {
		if r.filterOnly() {
			return nil
		}
		cases = nil // the arguments lie in memory, where no filter can look
	} else if number < 0 {
		return nil // this architecture has no such call
	}
	// libseccomp takes native numbers, whatever the filter's architecture.
	call, err := seccomp.GetSyscallFromName(r.name)
	if err != nil {
		return err
	}
	if cases == nil {
		return filter.AddRule(call, r.action())
	}
	// The kernel runs the program only for calls that it cannot settle by number.
	if err := filter.SetSyscallPriority(call, math.MaxUint8); err != nil {
		return err
	}
	for _, conds := range cases {
		if err := filter.AddRuleConditional(call, r.action(), conditions(conds)); err != nil {
			return err
		}
	}
	return nil
}

func (r *route) action() seccomp.ScmpAction {
	switch {
	case r.filterOnly():
		return seccomp.ActErrno.SetReturnCode(int16(r.rules[0].Errno))
	case r.stop:
		return seccomp.ActTrace
	default:
		return seccomp.ActNotify
	}
}

func conditions(conds []Cond) []seccomp.ScmpCondition {
	out := make([]seccomp.ScmpCondition, len(conds))
	for i, c := range conds {
		out[i] = seccomp.ScmpCondition{Argument: c.arg, Op: seccomp.CompareMaskedEqual, Operand1: c.mask, Operand2: c.value}
		if c.nonZero {
			out[i].Op = seccomp.CompareNotEqual
		}
	}
	return out
}

func export(filter *seccomp.ScmpFilter) ([]unix.SockFilter, error) {
	fd, err := unix.MemfdCreate("filter", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "filter")
	defer file.Close()
	if err := filter.ExportBPF(file); err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	program := make([]unix.SockFilter, size/unix.SizeofSockFilter)
	return program, binary.Read(io.NewSectionReader(file, 0, size), binary.NativeEndian, program)
}

// load puts the program on the calling thread alone and returns its listener.
// libseccomp's own loader knows WAIT_KILLABLE_RECV only from version 2.6.
func load(program []unix.SockFilter) (int, error) {
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW)
	if confine.ThisKernel().KillableWait {
		flags |= unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	prog := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&prog)))
	if errno != 0 {
		return -1, whyNoListener(errno, confine.KernelRelease())
	}
	return int(fd), nil
}

func whyNoListener(errno unix.Errno, release string) error {
	switch {
	case errno == unix.EBUSY && strings.Contains(strings.ToLower(release), "microsoft"):
		return fmt.Errorf("WSL's mirrored networking already listens to every system call, and Linux allows one listener: "+
			"set networkingMode=nat in .wslconfig, and run wsl --shutdown (%w)", errno)
	case errno == unix.EBUSY:
		return fmt.Errorf("another sandbox already listens to this process's system calls: run outside it (%w)", errno)
	case errno == unix.EINVAL:
		return fmt.Errorf("this kernel, Linux %s, has no seccomp listeners: use one that is built with CONFIG_SECCOMP_FILTER (%w)", release, errno)
	default:
		return fmt.Errorf("cannot listen to system calls: allow seccomp(2) in the container's profile, or use a kernel that has it (%w)", errno)
	}
}
