package codecs

import (
	"fmt"
	"io"

	"github.com/pierrec/lz4/v4"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// openLZ4 decodes frames, and the older format that the kernel's images use.
func openLZ4(r io.Reader) (io.ReadCloser, error) {
	return lz4Reader{io.NopCloser(lz4.NewReader(r))}, nil
}

type lz4Reader struct{ io.ReadCloser }

// lz4FrameSize measures the frame that packed starts with. It is 0 if there is none.
func lz4FrameSize(packed blob.Blob) int64 {
	const modern, legacy, hasID, hasSum, hasSize, hasBlockSums = 0x184d2204, 0x184c2102, 1, 4, 8, 16
	size, flags := int64(4), number(packed, 4, 1)
	switch number(packed, 0, 4) {
	case modern:
		size += 3 + flags&hasSize + flags&hasID*4
		for block := number(packed, size, 4); block != 0; block = number(packed, size, 4) {
			size += 4 + block&^(1<<31) + flags&hasBlockSums/4
		}
		return size + 4 + flags&hasSum
	case legacy: // It has no end. The kernel appends the content's size, which the library takes for one.
		for block := number(packed, size, 4); block != 0 && packed.Holds(size+4, block); block = number(packed, size, 4) {
			size += 4 + block
		}
		if packed.Size == size+4 {
			return packed.Size
		}
		return size
	}
	return 0
}

func lz4Header(head []byte) ([]field.Field, int) {
	settings := "lz4, legacy"
	if head[0] == 4 {
		settings = fmt.Sprintf("lz4, flags %x", blob.Of(head).Bytes(4, 1)) // The block size follows that of small content.
	}
	return []field.Field{field.Text(field.Compression, settings)}, 0
}
