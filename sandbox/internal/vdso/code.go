package vdso

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// assembled is a copy of the code of an assembly file, and the offsets of its labels.
type assembled struct {
	code   []byte
	labels map[string]uint64
}

func copyOf(start, end unsafe.Pointer, labels map[string]unsafe.Pointer) assembled {
	a := assembled{slices.Clone(unsafe.Slice((*byte)(start), uintptr(end)-uintptr(start))), map[string]uint64{}}
	for name, label := range labels {
		a.labels[name] = uint64(uintptr(label) - uintptr(start))
	}
	return a
}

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
