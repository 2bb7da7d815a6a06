package sandbox

import "encoding/binary"

// field is an unsigned little-endian integer in a structure.
type field struct{ offset, size int }

func (f field) get(buf []byte) uint64 {
	var word [8]byte
	copy(word[:], buf[f.offset:f.offset+f.size])
	return binary.LittleEndian.Uint64(word[:])
}

func (f field) put(buf []byte, value uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], value)
	copy(buf[f.offset:f.offset+f.size], word[:])
}
