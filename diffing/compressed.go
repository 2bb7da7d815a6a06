package diffing

import (
	"bufio"
	"fmt"
	"hash/maphash"
	"io"
	"slices"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/codecs"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
	"github.com/sandrepro/sandrepro/diffing/internal/formats"
)

// unpacking is one side of a compressed pair while it is decoded.
type unpacking struct {
	io.Closer
	format Format
	fields []field.Field
	// body is the compressed data after the header.
	body    blob.Blob
	decoder io.ReadCloser
	content *bufio.Reader
	hash    maphash.Hash
}

func (c *comparison) unpack(side int, packed blob.Blob) (u *unpacking, err error) {
	u = &unpacking{body: packed, decoder: io.NopCloser(packed.Reader()), fields: []field.Field{field.Text(FieldCompression, "none")}}
	head := packed.Bytes(0, 2*maxName)
	if codec := codecOf(head); codec != nil {
		if u.decoder, err = codec.Open(packed.Reader()); err != nil {
			return nil, err
		}
		fields, size := codec.Header(head)
		u.format, u.fields, u.body = Format(codec.Name), fields, packed.From(int64(size))
	}
	u.hash.SetSeed(hashSeed)
	content := blob.ReadAhead(struct {
		io.Reader
		io.Closer
	}{io.TeeReader(c.budgets[side].Meter(u.decoder), &u.hash), u.decoder}, packed.Size)
	u.Closer = content
	u.content = bufio.NewReaderSize(&stickyReader{Reader: content}, formats.HeadSize)
	return u, nil
}

// stickyReader repeats an error, which bufio's Peek would otherwise use up.
type stickyReader struct {
	io.Reader
	err error
}

func (r *stickyReader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.Reader.Read(p)
	}
	return n, r.err
}

func (u *unpacking) head() []byte {
	head, _ := u.content.Peek(formats.HeadSize) // the next read meets the error again
	return head
}

// settings returns the one field that all compressors have, unless the header is damaged.
func (u *unpacking) settings() []field.Field { return u.fields[:min(len(u.fields), 1)] }

// withUnpacked decodes both sides at once while use runs.
func (c *comparison) withUnpacked(a, b blob.Blob, use func(x, y *unpacking) error) error {
	x, errA := c.unpack(0, a)
	if errA == nil {
		defer release(x)
	}
	y, errB := c.unpack(1, b)
	if errB == nil {
		defer release(y)
	}
	if err := eitherSide(errA, errB); err != nil {
		return err
	}
	return use(x, y)
}

// compareCompressed compares what two compressed files hold, then how it was packed.
func (c *comparison) compareCompressed(at location, a, b blob.Blob) error {
	return c.withUnpacked(a, b, func(x, y *unpacking) error {
		packing := at.in(x.format)
		if x.format == "" {
			packing.format = y.format
		}
		if x.format == y.format {
			// Equal bodies need no decoding, which is the usual case of a leaked time.
			if c.equal(x.body, y.body) {
				c.compareFields(packing, x.fields, y.fields, false)
				return nil
			}
		} else {
			x.fields, y.fields = x.settings(), y.settings()
		}
		before := c.found
		if err := c.compareUnpacked(packing, x, y); err != nil {
			return err
		}
		differs := x.hash.Sum64() != y.hash.Sum64()
		if differs && c.found == before {
			// An archive differs outside its members and fields. Its bytes are gone, so decode again.
			err := c.withUnpacked(a, b, func(x, y *unpacking) error { return c.compareWhole(packing, x, y) })
			if err != nil {
				return err
			}
		}
		c.compareFields(packing, x.fields, y.fields, differs)
		before = c.found
		restA, errA := codecs.Outside(x.decoder, a)
		restB, errB := codecs.Outside(y.decoder, b)
		if err := eitherSide(errA, errB); err != nil {
			return err
		}
		c.compareTrailing(packing, restA, restB)
		if !differs && c.found == before && slices.Equal(x.settings(), y.settings()) {
			c.add(packing, recompressed(a, b))
		}
		return nil
	})
}

// compareUnpacked reads both sides to their ends. Archives that can be read in
// order are compared as they come, so that they take no room.
func (c *comparison) compareUnpacked(at location, x, y *unpacking) error {
	for _, format := range formats.All() {
		if format.Kind == formats.Stream && format.Matches(x.head(), blob.Blob{}) && format.Matches(y.head(), blob.Blob{}) {
			return c.compareArchives(at, format, [2]formats.Source{{Stream: x.content}, {Stream: y.content}})
		}
	}
	return c.compareWhole(at, x, y)
}

func (c *comparison) compareWhole(at location, x, y *unpacking) error {
	held := c.newSpools()
	defer held.reset()
	equal, err := held.holdUnequal(x.content, y.content)
	if err == nil && !equal {
		c.compareUnequal(at, held[0].Content(), held[1].Content())
	}
	return err
}

const recompressedNote = "the content is equal, but was packed by another compressor, level or padding"

// recompressed says that equal content was packed into other bytes.
func recompressed(a, b blob.Blob) Difference {
	size := func(packed blob.Blob) field.Field {
		return field.Text(FieldCompression, fmt.Sprintf("%d bytes", packed.Size))
	}
	d := fieldDifference(size(a), size(b))
	d.Note = recompressedNote
	return d
}
