package vdso

import (
	"slices"
	"unsafe"
)

// Assembled is a copy of the code of an assembly file, and the offsets of its labels.
type Assembled struct {
	Code   []byte
	Labels map[string]uint64
}

// CopyOf takes the addresses of an assembly file's ends and labels.
func CopyOf(start, end unsafe.Pointer, labels map[string]unsafe.Pointer) Assembled {
	a := Assembled{slices.Clone(unsafe.Slice((*byte)(start), uintptr(end)-uintptr(start))), map[string]uint64{}}
	for name, label := range labels {
		a.Labels[name] = uint64(uintptr(label) - uintptr(start))
	}
	return a
}
