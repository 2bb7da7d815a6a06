// Package codecs undoes compression. Each kind is one file, and one line in [Of].
package codecs

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// Decoder opens a compressed stream.
type Decoder func(io.Reader) (io.ReadCloser, error)

// Codec is a compression format.
type Codec struct {
	Name string
	Open Decoder
	// Header returns the settings and other fields that a stream starts with,
	// and how many bytes they take.
	Header func(head []byte) ([]field.Field, int)

	magic string
	// confirms, if set, looks further where the magic is too short to tell.
	confirms func(head []byte) bool
}

// headSize is the least that [Of] is given of a file that has more.
const headSize = 512

// Of returns the codec of a file that starts with head, or nil.
func Of(head []byte) *Codec {
	for _, c := range [...]Codec{
		{"gzip", openGzip, gzipHeader, "\x1f\x8b\x08", nil},
		{"xz", OpenXZ, xzHeader, "\xfd7zXZ\x00", nil},
		{"zstd", OpenZstd, zstdHeader, "\x28\xb5\x2f\xfd", nil},
		{"zstd", OpenZstd, zstdHeader, "\x50\x2a\x4d\x18", nil}, // pzstd starts with a frame to skip
		{"bzip2", OpenBzip2, bzip2Header, "BZh", nil},
		{"lz4", openLZ4, lz4Header, "\x04\x22\x4d\x18", nil},
		{"lz4", openLZ4, lz4Header, "\x02\x21\x4c\x18", nil},
		{"lzip", OpenXZ, lzipHeader, "LZIP\x01", nil},
		{"lzma", OpenXZ, lzmaHeader, "\x5d\x00\x00", startsLZMA},
		{"zlib", openZlibAlone, zlibHeader, "x", startsZlib},
	} {
		if bytes.HasPrefix(head, []byte(c.magic)) && (c.confirms == nil || c.confirms(head)) {
			return new(c)
		}
	}
	return nil
}

// Outside returns what a decoder passed over in packed, which it has read to its end.
func Outside(decoder io.Reader, packed blob.Blob) (blob.Blob, error) {
	switch z := decoder.(type) {
	case *gzipReader:
		return z.trailing, nil
	case *xzReader:
		return blob.TrailingData(io.MultiReader(bytes.NewReader(z.pending), z.source))
	case zlibReader:
		return blob.TrailingData(z.input)
	case zstdReader:
		return skippedFrames(packed, zstdFrameSize)
	case lz4Reader:
		return skippedFrames(packed, lz4FrameSize)
	}
	return blob.Blob{}, nil
}

// skippedFrames returns the frames that zstd and lz4 ignore, and what follows the last frame.
func skippedFrames(packed blob.Blob, frameSize func(blob.Blob) int64) (blob.Blob, error) {
	var slack blob.Slack
	for packed.Size > 0 {
		size := 8 + number(packed, 4, 4)
		if number(packed, 0, 4)&^15 != 0x184d2a50 {
			if size = frameSize(packed); size == 0 {
				break
			}
		} else if size != 12 { // pzstd notes the next frame's size
			if size > blob.MaxRest {
				break
			}
			slack.Add(packed.Bytes(8, size-8))
		}
		packed = packed.From(size)
	}
	return slack.Rest(packed.Reader())
}

// number reads up to four bytes, the lowest first. Past the end they are zeros.
func number(b blob.Blob, offset, size int64) int64 {
	var data [4]byte
	copy(data[:], b.Bytes(offset, size))
	return int64(binary.LittleEndian.Uint32(data[:]))
}

// Metered opens a decoder whose output is charged to a budget.
func (open Decoder) Metered(budget *blob.Budget, packed io.Reader) (io.ReadCloser, error) {
	r, err := open(packed)
	if err != nil {
		return nil, err
	}
	return readCloser{budget.Meter(r), r}, nil
}

type readCloser struct {
	io.Reader
	io.Closer
}
