package codecs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zlib"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

func zlibHeader(head []byte) ([]field.Field, int) {
	return []field.Field{field.Text(field.Compression, fmt.Sprint("zlib, level ", head[1]>>6))}, 0
}

// startsZlib tries to decode, since zlib's magic is two bytes that text may start with.
func startsZlib(head []byte) bool {
	z, err := zlib.NewReader(bytes.NewReader(head))
	if err != nil {
		return false
	}
	n, err := io.Copy(io.Discard, io.LimitReader(z, blob.ChunkSize))
	return err == nil || n > 0 && len(head) >= headSize && errors.Is(err, io.ErrUnexpectedEOF)
}

// OpenZlib passes on what follows the stream as if it were content, so that it is compared.
func OpenZlib(r io.Reader) (io.ReadCloser, error) {
	input := bufio.NewReader(r)
	z, err := zlib.NewReader(input)
	return readCloser{io.MultiReader(z, input), z}, err
}

// zlibReader leaves what follows the stream in its input.
type zlibReader struct {
	io.ReadCloser
	input *bufio.Reader
}

func openZlibAlone(r io.Reader) (io.ReadCloser, error) {
	input := bufio.NewReader(r)
	z, err := zlib.NewReader(input)
	return zlibReader{z, input}, err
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

// OpenDeflate decodes a bare deflate stream.
func OpenDeflate(r io.Reader) (io.ReadCloser, error) {
	z := inflaters.Get().(*inflater)
	z.input.Reset(r)
	return z, z.Reader.(flate.Resetter).Reset(z.input, nil)
}

func (z *inflater) Read(p []byte) (int, error) {
	n, err := z.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		if more, _ := z.input.Peek(1); len(more) > 0 {
			err = errors.New("data follows the deflate stream")
		}
	}
	return n, err
}

func (z *inflater) Close() error {
	z.input.Reset(nil)
	inflaters.Put(z)
	return nil
}
