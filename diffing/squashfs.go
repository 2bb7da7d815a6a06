package diffing

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/anchore/go-lzo"
	"github.com/klauspost/compress/zlib"
	"github.com/pierrec/lz4/v4"

	"github.com/sandrepro/sandrepro/diffing/internal/squashfs"
)

func squashfsCompressor(id uint16) string {
	if names := []string{1: "gzip", "lzma", "lzo", "xz", "lz4", "zstd"}; id > 0 && int(id) < len(names) {
		return names[id]
	}
	return fmt.Sprint("number ", id)
}

func openSquashfsBlock(id uint16, block io.Reader) (io.ReadCloser, error) {
	switch name := squashfsCompressor(id); name {
	case "gzip":
		return zlib.NewReader(block)
	case "xz", "lzma":
		return openXZ(block)
	case "zstd":
		return openZstd(block)
	case "lz4":
		return openWholeBlock(block, lz4.UncompressBlock)
	case "lzo":
		return openWholeBlock(block, lzo.Decompress)
	default:
		return nil, fmt.Errorf("the compressor %s is not supported", name)
	}
}

// openWholeBlock is for the compressors that have no streams.
func openWholeBlock(block io.Reader, decode func(packed, out []byte) (int, error)) (io.ReadCloser, error) {
	packed, err := io.ReadAll(block)
	if err != nil {
		return nil, err
	}
	out := squashfsBlocks.Get().(*[squashfs.MaxBlockSize]byte)
	defer squashfsBlocks.Put(out)
	n, err := decode(packed, out[:])
	if err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(bytes.Clone(out[:n]))), nil
}

var squashfsBlocks = sync.Pool{New: func() any { return new([squashfs.MaxBlockSize]byte) }}

func listSquashfs(s source) (listing, error) {
	image, err := squashfs.Open(s.whole.reader(), func(id uint16, block io.Reader) (io.ReadCloser, error) {
		return s.c.metered(s.side, func(r io.Reader) (io.ReadCloser, error) { return openSquashfsBlock(id, r) }, block)
	})
	if err != nil {
		return listing{}, err
	}
	var content int64
	next := func() (*member, error) {
		e, err := image.Next()
		if e == nil || err != nil {
			return nil, err
		}
		// Holes and shared blocks are content that no decoder counts.
		if content += min(max(e.Size, 0), s.c.opts.MaxExpanded+1); content > s.c.opts.MaxExpanded {
			return nil, s.c.countExpanded(s.side, content)
		}
		return &member{
			name:   e.Path,
			unpack: func() (io.ReadCloser, error) { return aheadIfLarge(io.NopCloser(e.Open()), e.Size), nil },
			fields: []field{
				typeField(e.Mode), unixField(FieldMtime, e.Mtime), ownerField(e.UID, e.GID), modeField(e.Mode),
				textField(FieldLinkTarget, e.Target), numberField("device", e.Device), numberField(FieldSize, e.Size).asDerived(),
			},
		}, nil
	}
	settings := fmt.Sprintf("%s, blocks of %d, flags %#x", squashfsCompressor(image.Compressor), image.BlockSize, image.Flags)
	return listing{
		next:   next,
		fields: []field{unixField(FieldHeaderTime, image.Time), textField(FieldCompression, settings)},
		rest:   func() (blob, error) { return uncovered(s.whole, []extent{{0, image.BytesUsed}}), nil },
	}, nil
}
