package diffing

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/sandrepro/sandrepro/diffing/internal/xz"
)

type decoder func(io.Reader) (io.ReadCloser, error)

// codec is a compression format.
type codec struct {
	format Format
	magic  string
	open   decoder
	// header returns the settings and other fields that a stream starts
	// with, and how many bytes they take.
	header func(head []byte) ([]field, int)
}

var codecs = [...]codec{
	{Gzip, "\x1f\x8b\x08", openGzip, gzipHeader},
	{XZ, "\xfd7zXZ\x00", openXZ, xzHeader},
	{Zstd, "\x28\xb5\x2f\xfd", openZstd, zstdHeader},
	{Zstd, "\x50\x2a\x4d\x18", openZstd, zstdHeader}, // pzstd starts with a frame to skip
	{Bzip2, "BZh", openBzip2, bzip2Header},
	{Zlib, "x", openZlib, zlibHeader},
}

func codecOf(head []byte) *codec {
	for i := range codecs {
		if c := &codecs[i]; bytes.HasPrefix(head, []byte(c.magic)) && !isTar(head, blob{}) && (c.format != Zlib || startsZlib(head)) {
			return c
		}
	}
	return nil
}

// metered opens a decoder whose output counts against the limit.
func (c *comparison) metered(side int, open decoder, packed io.Reader) (io.ReadCloser, error) {
	r, err := open(packed)
	if err != nil {
		return nil, err
	}
	return readCloser{meter{r, c, side}, r}, nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

// inflater is used again once it is closed: its tables are many times the size
// of a jar's usual member.
type inflater struct {
	io.Reader
	input *bufio.Reader
}

var inflaters = sync.Pool{New: func() any {
	input := bufio.NewReader(nil)
	return &inflater{flate.NewReader(input), input}
}}

func openDeflate(r io.Reader) (io.ReadCloser, error) {
	z := inflaters.Get().(*inflater)
	z.input.Reset(r)
	return z, z.Reader.(flate.Resetter).Reset(z.input, nil)
}

func (z *inflater) Close() error {
	z.input.Reset(nil)
	inflaters.Put(z)
	return nil
}

func openXZ(r io.Reader) (io.ReadCloser, error) { return xz.NewReader(r) }

func xzHeader(head []byte) ([]field, int) {
	if len(head) < 14 {
		return nil, 0
	}
	settings := fmt.Sprintf("xz, check %d", head[7])
	if head[12] != 0 && head[13]&0xc0 != 0 {
		settings += ", sized blocks (threaded)"
	}
	// A block header ends with the LZMA2 filter: its id, one byte of properties, padding and a CRC.
	block := blobOf(head).read(13, int64(head[12])*4-1)
	if i := bytes.LastIndex(block, []byte{0x21, 1}); i >= 0 && i+2 < len(block) && block[i+2] < 40 {
		settings += fmt.Sprintf(", dictionary %d KiB", int64(2|block[i+2]&1)<<(block[i+2]/2+1))
	}
	return []field{textField(FieldCompression, settings)}, 0
}

const maxZstdWindow = 256 << 20

func openZstd(r io.Reader) (io.ReadCloser, error) {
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
func zstdHeader(head []byte) ([]field, int) {
	var h zstd.Header
	if h.Decode(head) != nil {
		return nil, 0
	}
	return []field{textField(FieldCompression, fmt.Sprintf("zstd, checksum %t", h.HasCheckSum))}, 0
}

func openBzip2(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }

func bzip2Header(head []byte) ([]field, int) {
	return []field{textField(FieldCompression, fmt.Sprintf("bzip2, level %s", blobOf(head).read(3, 1)))}, 0
}

// gzipReader reads concatenated streams and, like gzip, stops at other data.
type gzipReader struct {
	*gzip.Reader
	input    *bufio.Reader
	ended    bool
	trailing blob
}

func openGzip(r io.Reader) (io.ReadCloser, error) {
	input := bufio.NewReaderSize(r, 32<<10)
	z, err := gzip.NewReader(input)
	if err != nil {
		return nil, err
	}
	z.Multistream(false)
	return &gzipReader{Reader: z, input: input}, nil
}

func (z *gzipReader) Read(p []byte) (int, error) {
	for !z.ended {
		n, err := z.Reader.Read(p)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		if magic, _ := z.input.Peek(2); string(magic) == "\x1f\x8b" {
			err = z.Reset(z.input)
			z.Multistream(false)
		} else {
			z.ended = true
			z.trailing, err = trailingData(z.input)
		}
		if n > 0 || err != nil {
			return n, err
		}
	}
	return 0, io.EOF
}

func gzipHeader(head []byte) ([]field, int) {
	input := bytes.NewReader(head)
	z, err := gzip.NewReader(input)
	if err != nil {
		return nil, 0
	}
	level := "default"
	switch head[8] {
	case 2:
		level = "best"
	case 4:
		level = "fastest"
	}
	extra := hexField("extra field", z.Extra)
	// dictzip and BGZF keep sizes there.
	extra.derived = bytes.HasPrefix(z.Extra, []byte("RA")) || bytes.HasPrefix(z.Extra, []byte("BC"))
	return []field{
		textField(FieldCompression, "gzip, "+level),
		unixField(FieldHeaderTime, little.Uint32(head[4:])),
		textField(FieldName, z.Name),
		textField("comment", z.Comment),
		extra,
		numberField("operating system", z.OS),
	}, len(head) - input.Len()
}

func zlibHeader(head []byte) ([]field, int) {
	return []field{textField(FieldCompression, fmt.Sprint("zlib, level ", head[1]>>6))}, 0
}

// startsZlib tries to decode, since zlib's magic is two bytes that text may start with.
func startsZlib(head []byte) bool {
	z, err := zlib.NewReader(bytes.NewReader(head))
	if err != nil {
		return false
	}
	n, err := io.Copy(io.Discard, io.LimitReader(z, chunkSize))
	return err == nil || n > 0 && len(head) >= headSize && errors.Is(err, io.ErrUnexpectedEOF)
}

// openZlib passes on what follows the stream as if it were content, so that it is compared.
func openZlib(r io.Reader) (io.ReadCloser, error) {
	input := bufio.NewReader(r)
	z, err := zlib.NewReader(input)
	return readCloser{io.MultiReader(z, input), z}, err
}
