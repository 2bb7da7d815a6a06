package codecs

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// gzipReader reads concatenated streams and, like gzip, stops at other data.
type gzipReader struct {
	*gzip.Reader
	input    *bufio.Reader
	ended    bool
	trailing blob.Blob
	// labels holds the texts in the headers after the first.
	labels blob.Slack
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
			if z.labels.Add([]byte(z.Name), []byte(z.Comment)); len(z.Extra) != 6 || !bytes.HasPrefix(z.Extra, []byte("BC")) {
				z.labels.Add(z.Extra)
			}
		} else {
			z.ended = true
			z.trailing, err = z.labels.Rest(z.input)
		}
		if n > 0 || err != nil {
			return n, err
		}
	}
	return 0, io.EOF
}

func gzipHeader(head []byte) ([]field.Field, int) {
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
	extra := field.Hex("extra field", z.Extra)
	// dictzip and BGZF keep sizes there.
	extra.Derived = bytes.HasPrefix(z.Extra, []byte("RA")) || bytes.HasPrefix(z.Extra, []byte("BC"))
	return []field.Field{
		field.Text(field.Compression, "gzip, "+level),
		field.Unix(field.HeaderTime, binary.LittleEndian.Uint32(head[4:])),
		field.Text("name", z.Name),
		field.Text("comment", z.Comment),
		extra,
		field.Number("operating system", z.OS),
	}, len(head) - input.Len()
}
