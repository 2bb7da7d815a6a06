package codecs

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// liblzma decodes both of these, lzip from version 5.4 on.

// lzipHeader leaves out the dictionary, which follows the size of small content.
func lzipHeader([]byte) ([]field.Field, int) {
	return []field.Field{field.Text(field.Compression, "lzip")}, 0
}

// startsLZMA asks for a usual dictionary, a size that is unknown or sane, and the
// zero that a range coder starts with, since the format has no magic.
func startsLZMA(head []byte) bool {
	if len(head) < 14 {
		return false
	}
	dictionary, size := binary.LittleEndian.Uint32(head[1:]), int64(binary.LittleEndian.Uint64(head[5:]))
	return dictionary > 0 && bits.OnesCount32(dictionary) <= 2 && size >= -1 && size < 1<<38 && head[13] == 0
}

func lzmaHeader(head []byte) ([]field.Field, int) {
	return []field.Field{field.Text(field.Compression, fmt.Sprintf("lzma, dictionary %d KiB", binary.LittleEndian.Uint32(head[1:])>>10))}, 0
}
