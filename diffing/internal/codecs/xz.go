package codecs

import (
	"bytes"
	"fmt"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

func xzHeader(head []byte) ([]field.Field, int) {
	if len(head) < 14 {
		return nil, 0
	}
	settings := fmt.Sprintf("xz, check %d", head[7])
	if head[12] != 0 && head[13]&0xc0 != 0 {
		settings += ", sized blocks (threaded)"
	}
	// A block header ends with the LZMA2 filter: its id, one byte of properties, padding and a CRC.
	block := blob.Of(head).Bytes(13, int64(head[12])*4-1)
	if i := bytes.LastIndex(block, []byte{0x21, 1}); i >= 0 && i+2 < len(block) && block[i+2] < 40 {
		settings += fmt.Sprintf(", dictionary %d KiB", int64(2|block[i+2]&1)<<(block[i+2]/2+1))
	}
	return []field.Field{field.Text(field.Compression, settings)}, 0
}
