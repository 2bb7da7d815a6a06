package formats

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/codecs"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

const (
	zipLocalMagic = "PK\x03\x04"
	zipEndMagic   = "PK\x05\x06"
	zipLocalSize  = 30
	zipEndSize    = 22
)

// isZip also knows a zip that follows a launcher script or a jmod's magic.
func isZip(head []byte, whole blob.Blob) bool {
	if bytes.HasPrefix(head, []byte(zipLocalMagic)) {
		return true
	}
	tail, end := zipEnd(whole)
	return end >= 0 && end+zipEndSize+int(le(tail, int64(end)+20, 2)) == len(tail)
}

// zipEnd finds the end record, which only a comment may follow.
func zipEnd(whole blob.Blob) (tail []byte, end int) {
	tail = whole.Bytes(max(whole.Size-1<<16-zipEndSize, 0), whole.Size)
	return tail, bytes.LastIndex(tail, []byte(zipEndMagic))
}

func listZip(s Source) (Listing, error) {
	tail, end := zipEnd(s.Whole)
	// The library reads the whole directory at once, so refuse a huge one first.
	if i := bytes.LastIndex(tail[:max(end, 0)], []byte("PK\x06\x06")); i >= 0 && i+40 <= end {
		if n := little.Uint64(tail[i+32:]); n > uint64(s.Budget.MaxMembers) && n < uint64(s.Whole.Size) {
			return Listing{}, s.Budget.CountMembers(int(n))
		}
	}
	archive, err := zip.NewReader(s.Whole.Reader(), s.Whole.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name is ever used as a path
		return Listing{}, err
	}
	// What lies between the first local header and the end record is the archive's own.
	first, last := s.Whole.Size, s.Whole.Size-int64(len(tail)-end-zipEndSize-len(archive.Comment))
	files := archive.File
	var stored int64
	next := func() (*Member, error) {
		if len(files) == 0 {
			return nil, nil
		}
		m, start, err := zipMember(s, files[0])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", files[0].Name, err)
		}
		if stored += m.Stored.Size; stored > s.Whole.Size {
			return nil, errors.New("its members overlap")
		}
		first, files = min(first, start), files[1:]
		return m, nil
	}
	rest := func() (blob.Blob, error) {
		return blob.Uncovered(s.Whole, []blob.Extent{blob.At(first, last-first)}), nil
	}
	return Listing{Next: next, Rest: rest, Fields: []field.Field{field.Text("comment", archive.Comment)}}, nil
}

// zipMember returns a member and the offset of its local header.
func zipMember(s Source, f *zip.File) (m *Member, start int64, err error) {
	offset, err := f.DataOffset()
	if err != nil {
		return nil, 0, err
	}
	if !s.Whole.Holds(offset, int64(f.CompressedSize64)) {
		return nil, 0, io.ErrUnexpectedEOF
	}
	start, localExtra := zipLocalHeader(s.Whole, offset, len(f.Name))
	m = &Member{Name: f.Name, Stored: s.Whole.Slice(offset, int64(f.CompressedSize64))}
	const encrypted = 1
	if open := zipDecoder(f.Method); open != nil && f.Flags&encrypted == 0 {
		m = s.packed(f.Name, m.Stored, open)
	}
	m.Fields = zipFields(f, localExtra)
	return m, start, nil
}

func zipDecoder(method uint16) codecs.Decoder {
	const methodBzip2, methodZstd, methodXZ = 12, 93, 95
	switch method {
	case zip.Deflate:
		return codecs.OpenDeflate
	case methodBzip2:
		return codecs.OpenBzip2
	case methodZstd:
		return codecs.OpenZstd
	case methodXZ:
		return codecs.OpenXZ
	}
	return nil
}

// zipLocalHeader finds the header that ends at dataOffset. The library does
// not give its extra field, where Info-ZIP keeps the access time.
func zipLocalHeader(whole blob.Blob, dataOffset int64, nameSize int) (start int64, extra []byte) {
	for _, room := range []int64{128, 1 << 16} {
		from := max(dataOffset-zipLocalSize-int64(nameSize)-room, 0)
		data := whole.Bytes(from, dataOffset-from)
		for i := len(data) - zipLocalSize; i >= 0; i-- {
			if string(data[i:i+4]) != zipLocalMagic {
				continue
			}
			name, size := int(little.Uint16(data[i+26:])), int(little.Uint16(data[i+28:]))
			if i+zipLocalSize+name+size == len(data) {
				return from + int64(i), data[len(data)-size:]
			}
		}
	}
	return dataOffset, nil
}

func zipFields(f *zip.File, localExtra []byte) []field.Field {
	const levelBits = 6
	mode := int64(f.ExternalAttrs >> 16)
	kind := field.Type(mode)
	if f.Mode().IsDir() {
		kind.Value = "directory"
	}
	extra := zipExtra{}
	extra.parse(f.Extra)
	extra.parse(localExtra)
	return append([]field.Field{
		kind,
		field.Time(field.Mtime, dosTime(f.ModifiedDate, f.ModifiedTime)), // f.Modified hides the local time, which leaks the zone
		field.Mode(mode),
		field.Text(field.Compression, zipMethod(f.Method, f.Flags&levelBits>>1)),
		field.Number("flags", f.Flags&^levelBits),
		field.Number("made by", f.CreatorVersion),
		field.Number("attributes", f.ExternalAttrs&0xffff),
		field.Text("comment", f.Comment),
		field.Number(field.Size, f.UncompressedSize64).AsDerived(),
		field.Text(field.Checksum, fmt.Sprintf("%08x", f.CRC32)).AsDerived(),
	}, extra.fields...)
}

func dosTime(date, clock uint16) time.Time {
	year, month, day := int(date>>9)+1980, time.Month(date>>5&15), int(date&31)
	return time.Date(year, month, day, int(clock>>11), int(clock>>5&63), int(clock&31)*2, 0, time.UTC)
}

func zipMethod(method, level uint16) string {
	switch method {
	case zip.Store:
		return "stored"
	case zip.Deflate:
		return "deflate, " + [4]string{"normal", "maximum", "fast", "fastest"}[level]
	}
	return fmt.Sprintf("method %d, option %d", method, level)
}

// zipExtra gathers the fields of a member's two extra blocks, each field once.
type zipExtra struct{ fields []field.Field }

func (x *zipExtra) set(f field.Field) {
	for i := range x.fields {
		if x.fields[i].Name == f.Name {
			x.fields[i] = f
			return
		}
	}
	x.fields = append(x.fields, f)
}

func (x *zipExtra) parse(extra []byte) {
	const mostFields = 32
	for len(extra) >= 4 && len(x.fields) < mostFields {
		id, size := little.Uint16(extra), min(int(little.Uint16(extra[2:])), len(extra)-4)
		data := extra[4 : 4+size]
		extra = extra[4+size:]
		switch {
		case id == 0x0001 || id == 0 || id == 0xd935: // zip64 sizes and offsets; padding that aligns the content
		case id == 0x5455 && size > 0:
			x.parseTimes(data[0], data[1:])
		case id == 0x000a && size >= 32: // NTFS: tenths of microseconds since 1601
			for i, name := range []string{"mtime (UTC)", field.Atime, field.Ctime} {
				ticks := little.Uint64(data[8+8*i:])
				x.set(field.Time(name, time.Unix(int64(ticks/1e7)-11644473600, int64(ticks%1e7)*100)))
			}
		case id == 0x7875 && size == 11 && data[1] == 4:
			x.set(field.Owner(int64(little.Uint32(data[2:])), int64(little.Uint32(data[7:]))))
		default:
			x.set(field.Text(fmt.Sprintf("extra field %#04x", id), cmp.Or(fmt.Sprintf("%x", data), "present")))
		}
	}
}

func (x *zipExtra) parseTimes(present byte, data []byte) {
	for i, name := range []string{"mtime (UTC)", field.Atime, field.Ctime} {
		if present&(1<<i) != 0 && len(data) >= 4 {
			x.set(field.Unix(name, little.Uint32(data)))
			data = data[4:]
		}
	}
}
