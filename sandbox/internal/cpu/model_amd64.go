package cpu

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// The features of a Westmere, by their bits in cpuid and their names in /proc/cpuinfo. That is
// x86-64-v2 with AES, which every host has, and so one model for them all.
const (
	basicEDX    = "fpu - - - tsc - - - cx8 - - - - - - cmov - - - clflush - - - mmx fxsr sse sse2"
	basicECX    = "pni pclmulqdq - - - - - - - ssse3 - - - cx16 - - - - - sse4_1 sse4_2 - - popcnt - aes"
	extendedEDX = "- - - - - - - - - - - syscall - - - - - - - - nx - - - - - - rdtscp - lm"
	extendedECX = "lahf_lm"

	featuresKey = "flags"

	vendor                  = "GenuineIntel"
	family, model, stepping = 6, 44, 2
	lastLeaf, extended      = 4, 0x80000000
	lastCacheKB             = 12288
)

// Model is the processor that a command sees. It has no feature that the host lacks.
type Model struct {
	name   string
	flags  []string
	leaves map[uint32][4]uint32
}

func newModel(name string, hostFlags []string) *Model {
	m := &Model{name: name}
	bits := func(names string) (word uint32) {
		for bit, flag := range strings.Fields(names) {
			if slices.Contains(hostFlags, flag) {
				word, m.flags = word|1<<bit, append(m.flags, flag)
			}
		}
		return word
	}
	var text [48]byte
	words := func(at int) (w [4]uint32) {
		for i := range w {
			w[i] = binary.LittleEndian.Uint32(text[at+4*i:])
		}
		return w
	}
	copy(text[:], vendor)
	v := words(0)
	edx, moreEDX, ecx, moreECX := bits(basicEDX), bits(extendedEDX), bits(basicECX), bits(extendedECX)
	m.leaves = map[uint32][4]uint32{
		0:            {lastLeaf, v[0], v[2], v[1]},
		1:            {model>>4<<16 | family<<8 | model&15<<4 | stepping, 8 << 8, ecx, edx}, // lines of 8 times 8 bytes
		2:            {0xff01},                                                              // for caches, see leaf 4
		extended:     {extended + 8},
		extended + 1: {0, 0, moreECX, moreEDX},
		extended + 6: {0, 0, 256<<16 | 6<<12 | 64}, // the second cache: KB, a code for 8 ways, and the line
		extended + 8: {48<<8 | 40},                 // the bits of virtual and physical addresses
	}
	clear(text[copy(text[:], name):])
	for i := range 3 {
		m.leaves[extended+2+uint32(i)] = words(16 * i)
	}
	return m
}

// Trap answers cpuid.
func (m *Model) Trap() intercept.Trap { return intercept.TrapCPUID(m.identify) }

func (m *Model) identify(leaf, sub uint32) [4]uint32 {
	const data, code, both, line = 1, 2, 3, 64
	caches := [...]struct{ kind, level, ways, kb uint32 }{{data, 1, 8, 32}, {code, 1, 4, 32}, {both, 2, 8, 256}, {both, 3, 16, lastCacheKB}}
	if leaf != lastLeaf || sub >= uint32(len(caches)) {
		return m.leaves[leaf]
	}
	c := caches[sub]
	return [4]uint32{c.kind | c.level<<5 | 1<<8, (c.ways-1)<<22 | (line - 1), c.kb<<10/c.ways/line - 1}
}

// info is one processor's part of /proc/cpuinfo.
func (m *Model) info() string {
	return fmt.Sprintf("processor\t: 0\nvendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d\nmodel name\t: %s\nstepping\t: %d\nmicrocode\t: 0x1f\n"+
		"cpu MHz\t\t: 2400.000\ncache size\t: %d KB\nphysical id\t: 0\nsiblings\t: 1\ncore id\t\t: 0\ncpu cores\t: 1\napicid\t\t: 0\ninitial apicid\t: 0\n"+
		"fpu\t\t: yes\nfpu_exception\t: yes\ncpuid level\t: %d\nwp\t\t: yes\nflags\t\t: %s\nbugs\t\t:\nbogomips\t: 4800.00\nclflush size\t: 64\n"+
		"cache_alignment\t: 64\naddress sizes\t: 40 bits physical, 48 bits virtual\npower management:\n\n",
		vendor, family, model, m.name, stepping, lastCacheKB, lastLeaf, strings.Join(m.flags, " "))
}

// Ready sets what a new program's auxiliary vector says of the processor.
func (m *Model) Ready(image *intercept.Image) {
	image.SetAux(hwcap, uint64(m.leaves[1][3]))
	image.SetAux(hwcap2, 0)
	// A signal frame holds the real registers, so its size can only be overstated. This is AMX's.
	image.SetAux(signalStack, max(image.Aux(signalStack), 11952))
}

// ReplaceNative stands in for the trap of cpuid, in the arguments of a compiler. gcc, clang
// and rustc all know the model by a name as long as "native", which thus fits in its place.
func (m *Model) ReplaceNative(image *intercept.Image) {
	image.EditArgs(func(args []byte) {
		for _, option := range []string{"-march=", "-mtune=", "target-cpu=", "target_cpu=", "-mcpu="} {
			copy(args, bytes.ReplaceAll(args, []byte(option+"native\x00"), []byte(option+"corei7\x00")))
		}
	})
}

// topologyLines are those of /proc/cpuinfo that place one of count processors.
func topologyLines(cpu, count int) map[string]int {
	return map[string]int{"processor": cpu, "core id": cpu, "apicid": cpu, "initial apicid": cpu, "physical id": 0, "siblings": count, "cpu cores": count}
}
