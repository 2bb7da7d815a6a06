package codecs

import (
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

const maxZstdWindow = 256 << 20

// OpenZstd decodes Zstandard.
func OpenZstd(r io.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return nil, err
	}
	return zstdReader{d.IOReadCloser()}, nil
}

// zstdReader names the limit that the library only says was exceeded.
type zstdReader struct{ io.ReadCloser }

func (z zstdReader) Read(p []byte) (int, error) {
	n, err := z.ReadCloser.Read(p)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) {
		err = fmt.Errorf("the window is over the limit of %d MiB", maxZstdWindow>>20)
	}
	return n, err
}

// zstdHeader leaves out the window, which follows the size of small content.
func zstdHeader(head []byte) ([]field.Field, int) {
	var h zstd.Header
	if h.Decode(head) != nil {
		return nil, 0
	}
	return []field.Field{field.Text(field.Compression, fmt.Sprintf("zstd, checksum %t", h.HasCheckSum))}, 0
}

// zstdFrameSize measures the frame that packed starts with. It is 0 if there is none.
func zstdFrameSize(packed blob.Blob) int64 {
	const repeated = 1
	var h zstd.Header
	if h.Decode(packed.Bytes(0, zstd.HeaderMaxSize)) != nil {
		return 0
	}
	size := int64(h.HeaderSize)
	for last := false; !last && size < packed.Size; {
		block := number(packed, size, 3)
		if last, size = block&1 != 0, size+3; block>>1&3 == repeated {
			size++
		} else {
			size += block >> 3
		}
	}
	if h.HasCheckSum {
		size += 4
	}
	return size
}
