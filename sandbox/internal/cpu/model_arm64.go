package cpu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

const (
	// The features of plain Armv8.0, by their bits in AT_HWCAP and their names in /proc/cpuinfo. Without
	// even crc32 it differs from every host, and without cpuid programs leave the ID registers alone.
	features    = "fp asimd"
	featuresKey = "Features"
	// compatFeatures are the bits of a 32-bit program's AT_HWCAP that such a processor has.
	compatFeatures = 1<<21 - 1

	implementer, part = 0x41, 0xd04 // Arm's Cortex-A35
)

// Model is the processor that a command sees. It has no feature that the host lacks.
type Model struct {
	name  string
	flags []string
	bits  uint64
}

func newModel(name string, hostFlags []string) *Model {
	m := &Model{name: name}
	for bit, flag := range strings.Fields(features) {
		if slices.Contains(hostFlags, flag) {
			m.bits, m.flags = m.bits|1<<bit, append(m.flags, flag)
		}
	}
	return m
}

// Trap is empty: the kernel answers for the ID registers itself, and lets no tracer in.
func (m *Model) Trap() intercept.Trap { return intercept.Trap{} }

// info is one processor's part of /proc/cpuinfo. The kernel itself gives a name only to 32-bit programs.
func (m *Model) info() string {
	return fmt.Sprintf("processor\t: 0\nmodel name\t: %s\nBogoMIPS\t: 38.40\nFeatures\t: %s\nCPU implementer\t: %#x\nCPU architecture: 8\n"+
		"CPU variant\t: 0x1\nCPU part\t: %#x\nCPU revision\t: 0\n\n", m.name, strings.Join(m.flags, " "), implementer, part)
}

// Ready sets what a new program's auxiliary vector says of the processor.
func (m *Model) Ready(image *intercept.Image) {
	const hwcap3, hwcap4 = 29, 30
	if image.Compat {
		image.SetAux(hwcap, image.Aux(hwcap)&compatFeatures)
	} else {
		image.SetAux(hwcap, m.bits)
	}
	for _, key := range []uint64{hwcap2, hwcap3, hwcap4} {
		image.SetAux(key, 0)
	}
	// A signal frame holds the real registers, so its size can only be overstated. This has room for 512-bit SME.
	image.SetAux(signalStack, max(image.Aux(signalStack), 16384))
}

// ReplaceNative has nothing to do, since compilers look "native" up in /proc/cpuinfo.
func (m *Model) ReplaceNative(*intercept.Image) {}

// topologyLines are those of /proc/cpuinfo that place one of count processors.
func topologyLines(cpu, _ int) map[string]int { return map[string]int{"processor": cpu} }
