package formats

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/anchore/go-lzo"
	"github.com/klauspost/compress/zlib"
	"github.com/pierrec/lz4/v4"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/codecs"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
	"github.com/sandrepro/sandrepro/diffing/internal/squashfs"
)

func squashfsCompressor(id uint16) string {
	if names := []string{1: "gzip", "lzma", "lzo", "xz", "lz4", "zstd"}; id > 0 && int(id) < len(names) {
		return names[id]
	}
	return fmt.Sprint("number ", id)
}

func squashfsDecoder(id uint16) codecs.Decoder {
	switch name := squashfsCompressor(id); name {
	case "gzip":
		return zlib.NewReader
	case "xz", "lzma":
		return codecs.OpenXZ
	case "zstd":
		return codecs.OpenZstd
	case "lz4":
		return wholeBlock(lz4.UncompressBlock)
	case "lzo":
		return wholeBlock(lzo.Decompress)
	default:
		return func(io.Reader) (io.ReadCloser, error) {
			return nil, fmt.Errorf("the compressor %s is not supported", name)
		}
	}
}

// wholeBlock is for the compressors that have no streams.
func wholeBlock(decode func(packed, out []byte) (int, error)) codecs.Decoder {
	return func(block io.Reader) (io.ReadCloser, error) {
		packed, err := io.ReadAll(block)
		if err != nil {
			return nil, err
		}
		out := squashfsBlocks.Get().(*[squashfs.MaxBlockSize]byte)
		defer squashfsBlocks.Put(out)
		n, err := decode(packed, out[:])
		return io.NopCloser(bytes.NewReader(bytes.Clone(out[:max(n, 0)]))), err
	}
}

var squashfsBlocks = sync.Pool{New: func() any { return new([squashfs.MaxBlockSize]byte) }}

func listSquashfs(s Source) (Listing, error) {
	image, err := squashfs.Open(s.Whole.Reader(), func(id uint16, block io.Reader) (io.ReadCloser, error) {
		return squashfsDecoder(id).Metered(s.Budget, block)
	})
	if err != nil {
		return Listing{}, err
	}
	var content int64
	next := func() (*Member, error) {
		e, err := image.Next()
		if e == nil || err != nil {
			return nil, err
		}
		// Holes and shared blocks are content that no decoder counts.
		if content += min(max(e.Size, 0), s.Budget.MaxExpanded+1); content > s.Budget.MaxExpanded {
			return nil, s.Budget.CountExpanded(content)
		}
		return &Member{
			Name:   e.Path,
			Unpack: func() (io.ReadCloser, error) { return blob.ReadAhead(io.NopCloser(e.Open()), e.Size), nil },
			Fields: []field.Field{
				field.Type(e.Mode), field.Unix(field.Mtime, e.Mtime), field.Owner(e.UID, e.GID), field.Mode(e.Mode),
				field.Text(field.LinkTarget, e.Target), field.Number("device", e.Device), field.Number(field.Size, e.Size).AsDerived(),
			},
		}, nil
	}
	settings := fmt.Sprintf("%s, blocks of %d, flags %#x", squashfsCompressor(image.Compressor), image.BlockSize, image.Flags)
	return Listing{
		Next:   next,
		Fields: []field.Field{field.Unix(field.HeaderTime, image.Time), field.Text(field.Compression, settings)},
		Rest: func() (blob.Blob, error) {
			return blob.Uncovered(s.Whole, []blob.Extent{blob.At(0, image.BytesUsed)}), nil
		},
	}, nil
}
