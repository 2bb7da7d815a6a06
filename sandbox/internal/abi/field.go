// Package abi describes system calls: which arguments name files, and how structures are laid out.
package abi

import "encoding/binary"

// Field is an unsigned little-endian integer in a structure.
type Field struct{ offset, size int }

// At is the field of this size at an offset.
func At(offset, size int) Field { return Field{offset, size} }

// Get reads the field.
func (f Field) Get(buf []byte) uint64 {
	var word [8]byte
	copy(word[:], buf[f.offset:f.offset+f.size])
	return binary.LittleEndian.Uint64(word[:])
}

// Put writes the field.
func (f Field) Put(buf []byte, value uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], value)
	copy(buf[f.offset:f.offset+f.size], word[:])
}

// FileID identifies a file.
type FileID struct{ Device, Inode uint64 }
