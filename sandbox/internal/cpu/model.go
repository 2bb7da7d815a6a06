package cpu

import (
	"strings"

	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// Entries of the auxiliary vector, from linux/auxvec.h.
const hwcap, hwcap2, signalStack = 16, 26, 51

// NewModel returns nil for no name.
func NewModel(name string) *Model {
	if name == "" {
		return nil
	}
	info, err := strict.ReadFile("/proc/cpuinfo")
	strict.Check("read of /proc/cpuinfo", err)
	_, line, _ := strings.Cut(string(info), "\n"+featuresKey)
	line, _, _ = strings.Cut(line, "\n")
	return newModel(name, strings.Fields(line))
}
