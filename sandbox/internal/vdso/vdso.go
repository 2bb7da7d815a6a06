// Package vdso changes what a process learns without a system call: the time, and
// the CPU that it is on.
//
// Stubs go into the unused end of the vDSO's last page, and the dynamic symbols are
// pointed at them before the program looks any up. They shift what the kernel's own function
// returns, so the processor's counter, which tells no date, stays as it is.
package vdso

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// AuxKey is AT_SYSINFO_EHDR, the entry of the auxiliary vector that holds the vDSO's address.
const AuxKey = 33

// Patch is the changed vDSO, which is the same for every 64-bit process.
type Patch struct {
	image []byte
	// symbols is the offset of the first changed byte.
	symbols uint64
	// Stubs is the offset of the stubs, and Room how much is unused before it.
	Stubs, Room uint64
}

// New makes a patch from this process's own vDSO. It moves the real-time clocks by
// shift unless that is zero, and with firstCPU has getcpu always answer 0.
func New(shift time.Duration, firstCPU bool) (*Patch, error) {
	image, err := ownImage()
	if err != nil {
		return nil, err
	}
	var replace []string
	if shift != 0 {
		replace = append(replace, "clock_gettime", "gettimeofday", "time")
	}
	if firstCPU {
		replace = append(replace, "getcpu")
	}
	return patch(image, shift, replace)
}

func ownImage() ([]byte, error) {
	aux, err := unix.Auxv()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(aux, func(entry [2]uintptr) bool { return entry[0] == AuxKey })
	if at < 0 {
		return nil, errors.New("the kernel has no vDSO")
	}
	memory, err := os.Open("/proc/self/mem")
	if err != nil {
		return nil, err
	}
	defer memory.Close()
	base := int64(aux[at][1])
	var header elf.Header64
	if err := binary.Read(io.NewSectionReader(memory, base, math.MaxInt32), binary.NativeEndian, &header); err != nil {
		return nil, err
	}
	// The section headers come last, and the mapping is whole pages.
	page := uint64(os.Getpagesize())
	image := make([]byte, (header.Shoff+uint64(header.Shnum)*uint64(header.Shentsize)+page-1)/page*page)
	_, err = memory.ReadAt(image, base)
	return image, err
}

func patch(image []byte, shift time.Duration, replace []string) (*Patch, error) {
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return nil, err
	}
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return nil, err
	}
	stubs := functionStubs()
	code := stubs.Code
	// At worst the stubs cover section headers, which only debuggers read.
	at := uint64(len(image)-len(code)) &^ 15
	var used uint64
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD {
			used = segment.Memsz
		}
		if segment.Type == elf.PT_LOAD && segment.Vaddr != 0 || used > at {
			return nil, errors.New("the vDSO has no room to spare")
		}
	}
	const valueOffset = 8 // of st_value in Elf64_Sym
	table := file.SectionByType(elf.SHT_DYNSYM).Offset
	var original uint64
	for i, symbol := range symbols {
		name := strings.TrimPrefix(symbol.Name, symbolPrefix)
		if name == "clock_gettime" {
			original = symbol.Value
		}
		if label, has := stubs.Labels[name]; has && slices.Contains(replace, name) {
			// DynamicSymbols leaves out the null symbol.
			binary.NativeEndian.PutUint64(image[table+uint64(i+1)*elf.Sym64Size+valueOffset:], at+label)
		}
	}
	if original == 0 {
		return nil, errors.New("the vDSO has no clock_gettime")
	}
	parts := time.Unix(0, int64(shift)) // seconds rounded down, and what is left
	for i, word := range []uint64{original - at, uint64(parts.Unix()), uint64(parts.Nanosecond())} {
		binary.NativeEndian.PutUint64(code[8*i:], word)
	}
	copy(image[at:], code)
	return &Patch{image: image, symbols: table, Stubs: at, Room: at - used}, nil
}

// Apply changes the vDSO at base.
func (p *Patch) Apply(memory intercept.MemoryFile, base uint64) error {
	return memory.Write(base+p.symbols, p.image[p.symbols:])
}

// Contains tells whether addr lies in the vDSO at base.
func (p *Patch) Contains(base, addr uint64) bool { return addr-base < uint64(len(p.image)) }
