package codecs

import (
	"fmt"
	"io"

	"github.com/pierrec/lz4/v4"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// openLZ4 decodes frames, and the older format that the kernel's images use.
func openLZ4(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(lz4.NewReader(r)), nil }

func lz4Header(head []byte) ([]field.Field, int) {
	settings := "lz4, legacy"
	if head[0] == 4 {
		settings = fmt.Sprintf("lz4, flags %x", blob.Of(head).Bytes(4, 1)) // The block size follows that of small content.
	}
	return []field.Field{field.Text(field.Compression, settings)}, 0
}
