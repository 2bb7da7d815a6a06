package formats

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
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

	zipEncrypted, zipLevelBits, zipHasDescriptor = 1, 6, 8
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
	covered := zipDirectory(s.Whole, s.Whole.Size-int64(len(tail)-end), archive)
	files := archive.File
	var stored int64
	next := func() (*Member, error) {
		if len(files) == 0 {
			return nil, nil
		}
		m, extent, err := zipMember(s, files[0])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", files[0].Name, err)
		}
		if stored += m.Stored.Size; stored > s.Whole.Size {
			return nil, errors.New("its members overlap")
		}
		covered, files = append(covered, extent), files[1:]
		return m, nil
	}
	rest := func() (blob.Blob, error) { return blob.Uncovered(s.Whole, covered), nil }
	return Listing{Next: next, Rest: rest, Fields: []field.Field{field.Text("comment", archive.Comment)}}, nil
}

// zipDirectory returns the extents of the records at the end, and of the central
// directory if it is just where and as large as they say.
func zipDirectory(whole blob.Blob, end int64, archive *zip.Reader) []blob.Extent {
	const entrySize, end64Size, locatorSize = 46, 56, 20
	start, stated, size := end, le(whole.Bytes(end, zipEndSize), 12, 4), int64(0)
	if wide := whole.Bytes(end-locatorSize-end64Size, end64Size); bytes.HasPrefix(wide, []byte("PK\x06\x06")) {
		start, stated = end-locatorSize-end64Size, le(wide, 40, 8)
	}
	for _, f := range archive.File {
		size += int64(entrySize + len(f.Name) + len(f.Extra) + len(f.Comment))
	}
	if size == stated {
		start -= size
	}
	return []blob.Extent{blob.At(start, end+zipEndSize+int64(len(archive.Comment))-start)}
}

// zipMember returns a member and the extent of its local header, data and descriptor.
func zipMember(s Source, f *zip.File) (*Member, blob.Extent, error) {
	offset, err := f.DataOffset()
	size := int64(f.CompressedSize64)
	if err != nil || !s.Whole.Holds(offset, size) {
		return nil, blob.Extent{}, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	header, localExtra := zipLocalHeader(s.Whole, offset, len(f.Name))
	m := &Member{Name: f.Name, Stored: s.Whole.Slice(offset, size)}
	open := zipDecoder(f.Method)
	if open != nil && f.Flags&zipEncrypted == 0 {
		m = s.packed(f.Name, m.Stored, open)
	}
	m.Fields = zipFields(f, localExtra)
	if open == nil && f.Method != zip.Store { // Its stored bytes must not pass for content.
		m.Fields = append(m.Fields, field.Number("unknown method", f.Method))
	}
	if conflicts := zipConflicts(f, header, localExtra); conflicts != nil {
		m.Fields = append(m.Fields, field.Text("local header", strings.Join(conflicts, ", ")))
	}
	if f.Flags&zipHasDescriptor != 0 {
		size += zipDescriptorSize(f, s.Whole.Bytes(offset+size, 24))
	}
	return m, blob.At(offset-int64(len(header)), int64(len(header))+size), nil
}

// zipConflicts lists where a local header contradicts the directory. A reader of streams goes by the former.
func zipConflicts(f *zip.File, header, extra []byte) (conflicts []string) {
	if name := string(blob.Of(header).Bytes(zipLocalSize, le(header, 26, 2))); name != f.Name {
		conflicts = append(conflicts, "name "+name)
	}
	if flags, method := uint16(le(header, 6, 2)), uint16(le(header, 8, 2)); (flags^f.Flags)&^zipLevelBits != 0 || method != f.Method {
		conflicts = append(conflicts, fmt.Sprintf("flags %#x, method %d", flags, method))
	}
	for i, want := range [...]uint64{uint64(f.CRC32), f.CompressedSize64, f.UncompressedSize64} {
		got, comesLater := uint64(le(header, 14+4*int64(i), 4)), f.Flags&zipHasDescriptor != 0
		isWide := got == math.MaxUint32 && (comesLater || bytes.Contains(extra, little.AppendUint64(nil, want)))
		if got != want && !isWide && (got != 0 || !comesLater) {
			conflicts = append(conflicts, fmt.Sprint([...]string{"checksum ", "packed size ", "size "}[i], got))
		}
	}
	return conflicts
}

// zipDescriptorSize measures the record after a member's data. It is 0 unless that repeats the directory.
func zipDescriptorSize(f *zip.File, data []byte) int64 {
	rest := bytes.TrimPrefix(data, []byte("PK\x07\x08"))
	for _, width := range [...]int64{8, 4} {
		if le(rest, 0, 4) == int64(f.CRC32) && le(rest, 4, width) == int64(f.CompressedSize64) && le(rest, 4+width, width) == int64(f.UncompressedSize64) {
			return int64(len(data)-len(rest)) + 4 + 2*width
		}
	}
	return 0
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
func zipLocalHeader(whole blob.Blob, dataOffset int64, nameSize int) (header, extra []byte) {
	for _, room := range []int64{128, 1 << 16} {
		from := max(dataOffset-zipLocalSize-int64(nameSize)-room, 0)
		data := whole.Bytes(from, dataOffset-from)
		for i := len(data) - zipLocalSize; i >= 0; i-- {
			if string(data[i:i+4]) != zipLocalMagic {
				continue
			}
			name, size := int(little.Uint16(data[i+26:])), int(little.Uint16(data[i+28:]))
			if i+zipLocalSize+name+size == len(data) {
				return data[i:], data[len(data)-size:]
			}
		}
	}
	return nil, nil
}

func zipFields(f *zip.File, localExtra []byte) []field.Field {
	mode := int64(f.ExternalAttrs >> 16)
	kind := field.Type(mode)
	if f.Mode().IsDir() {
		kind.Value = "directory"
	}
	extra := zipExtra{}
	extra.parse(f.Extra)
	extra.parse(localExtra)
	return append([]field.Field{
		// These come first, since only the content explains them.
		field.Number(field.Size, f.UncompressedSize64).AsDerived(),
		field.Text(field.Checksum, fmt.Sprintf("%08x", f.CRC32)).AsDerived(),
		kind,
		field.Time(field.Mtime, dosTime(f.ModifiedDate, f.ModifiedTime)), // f.Modified hides the local time, which leaks the zone
		field.Mode(mode),
		field.Text(field.Compression, zipMethod(f.Method, f.Flags&zipLevelBits>>1)),
		field.Number("flags", f.Flags&^zipLevelBits),
		field.Number("made by", f.CreatorVersion),
		field.Number("attributes", f.ExternalAttrs&0xffff),
		field.Text("comment", f.Comment),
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
			if old := x.fields[i].Value; old != f.Value { // Neither block may hide the other's.
				f.Value = old + ", " + f.Value
			}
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
		case id == 0x0001 && size <= 28: // zip64 sizes and offsets
		case (id == 0 || id == 0xd935) && len(bytes.TrimRight(data, "\x00")) <= 2: // an alignment, and padding to it
		case id == 0x5455 && size > 0 && size <= 13:
			x.parseTimes(data[0], data[1:])
		case id == 0x000a && size == 32: // NTFS: tenths of microseconds since 1601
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
	if extra = bytes.Trim(extra, "\x00"); len(extra) > 0 {
		x.set(field.Hex("extra bytes", extra))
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
