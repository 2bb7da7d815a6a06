package codecs

import (
	"compress/bzip2"
	"fmt"
	"io"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// OpenBzip2 decodes bzip2.
func OpenBzip2(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }

func bzip2Header(head []byte) ([]field.Field, int) {
	return []field.Field{field.Text(field.Compression, fmt.Sprintf("bzip2, level %s", blob.Of(head).Bytes(3, 1)))}, 0
}
