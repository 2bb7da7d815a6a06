package detour

/*
#include "stubs.h"

extern const char detours[], detours_end[], detours_off[], detours_mounts[], detour_id[], detour_stat[], detour_path[], detour_open[];
*/
import "C"

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"unsafe"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/vdso"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
)

// Possible tells whether this architecture has detours.
const Possible = true

const offSwitch, mountList = "off", "mounts"

// Marked lets the stubs' own calls through the filter.
func Marked() intercept.Marked {
	return intercept.Marked{Mark: C.MARK, Calls: []string{"fstat", "newfstatat", "statx", "readlinkat", "faccessat", "faccessat2", "openat", "openat2"}}
}

// detourStubs is stubs_amd64.S, by [Stub].
func detourStubs(system view.Plain, room uint64) vdso.Assembled {
	a := vdso.CopyOf(unsafe.Pointer(&C.detours), unsafe.Pointer(&C.detours_end), map[string]unsafe.Pointer{
		string(ID):   unsafe.Pointer(&C.detour_id),
		string(Stat): unsafe.Pointer(&C.detour_stat),
		string(Path): unsafe.Pointer(&C.detour_path),
		string(Open): unsafe.Pointer(&C.detour_open),
		offSwitch:    unsafe.Pointer(&C.detours_off),
		mountList:    unsafe.Pointer(&C.detours_mounts),
	})
	for i := range C.MOST_MOUNTS {
		id := uint32(math.MaxUint32) // which no mount has
		if i < len(system.Mounts) {
			id = system.Mounts[i]
		}
		binary.NativeEndian.PutUint32(a.Code[a.Labels[mountList]+4*uint64(i):], id)
	}
	for _, start := range system.Starts {
		a.Code = append(append(a.Code, start...), 0)
	}
	a.Code = append(a.Code, 0)
	for _, start := range system.Searched {
		if uint64(len(a.Code)+len(start)+2+mostSites*thunkLen) <= room {
			a.Code = append(append(a.Code, start...), 0)
		}
	}
	a.Code = append(a.Code, 0)
	return a
}

const (
	movLen, syscallLen = 5, 2
	longestCall        = 15
	thunkLen           = 40
)

// write puts the detour into a process whose vDSO lies at base, and that has slot
// detours already. No other thread may be running in that memory.
//
// C libraries end a call with a mov of five bytes and a syscall. The mov becomes a jump
// to a thunk that lies before the stubs. The syscall stays, for what the stub declines,
// and for a thread that a signal handler has interrupted between the two.
func (s *Set) write(memory intercept.MemoryFile, base uint64, slot int, d Detour) error {
	if uint64(len(s.stubs.Code)+(slot+1)*thunkLen) > s.patch.Room {
		return errors.New("the vDSO has no room for another detour")
	}
	site := d.After - syscallLen - movLen
	var found [1 + longestCall]byte
	if err := memory.Read(d.After-uint64(len(found)), found[:]); err != nil {
		return err
	}
	if !endsInCall(found[:], d.Number) {
		return errors.New("the call is made in another way")
	}
	mov := found[len(found)-syscallLen-movLen:][:movLen]
	stubs := &code{start: s.stubsAt(base), bytes: s.stubs.Code}
	thunk := &code{start: stubs.start - uint64(slot+1)*thunkLen}
	thunk.op(0x48, 0x8d, 0x64, 0x24, 0x80)                          // lea -128(%rsp), %rsp: past the red zone
	thunk.op(mov...)                                                // what the jump replaces
	thunk.op(0xb9).word(d.Value)                                    // mov $value, %ecx
	thunk.op(0xe8).to(stubs.start + s.stubs.Labels[string(d.Stub)]) // call stub
	thunk.op(0x48, 0x8d, 0xa4, 0x24).word(128)                      // lea 128(%rsp), %rsp
	thunk.op(0xe3, 5)                                               // jrcxz past the next
	thunk.op(0xe9).to(d.After - syscallLen)                         // jmp to the syscall
	thunk.op(0xe9).to(d.After)                                      // jmp past it
	jump := (&code{start: site}).op(0xe9).to(thunk.start)           // jmp thunk
	if thunk.tooFar || jump.tooFar {
		return errors.New("the call lies too far from the vDSO")
	}
	for _, c := range []*code{stubs, thunk, jump}[min(slot, 1):] { // the stubs go in with the first
		if err := memory.Write(c.start, c.bytes); err != nil {
			return err
		}
	}
	return nil
}

// endsInCall tells whether text ends in instructions that always make this call.
func endsInCall(text []byte, number int32) bool {
	for _, between := range [][]byte{
		nil,
		{0x48, 0x89, 0xfe, 0xbf, 0x9c, 0xff, 0xff, 0xff}, // mov %rdi, %rsi; mov $AT_FDCWD, %edi: glibc's own open
	} {
		call := new(code).op(0xb8).word(uint32(number)).op(between...).op(0x0f, 0x05) // mov $number, %eax; ...; syscall
		// After a REX prefix the same bytes would set another register.
		if before, ok := bytes.CutSuffix(text, call.bytes); ok && before[len(before)-1]&0xf0 != 0x40 {
			return true
		}
	}
	return false
}

// disable makes every detour of a process decline from now on. Its threads may be running.
func (s *Set) disable(memory intercept.MemoryFile, base uint64) error {
	return memory.Write(s.stubsAt(base)+s.stubs.Labels[offSwitch], []byte{1})
}

func (s *Set) stubsAt(base uint64) uint64 { return base + s.patch.Stubs - uint64(len(s.stubs.Code)) }

// code is instructions that are going to lie at start.
type code struct {
	start  uint64
	bytes  []byte
	tooFar bool
}

func (c *code) op(opcode ...byte) *code {
	c.bytes = append(c.bytes, opcode...)
	return c
}

func (c *code) word(value uint32) *code {
	c.bytes = binary.LittleEndian.AppendUint32(c.bytes, value)
	return c
}

// to ends an instruction with the distance from its end to target.
func (c *code) to(target uint64) *code {
	distance := int64(target - (c.start + uint64(len(c.bytes)) + 4))
	c.tooFar = c.tooFar || distance != int64(int32(distance))
	return c.word(uint32(distance))
}
