package diffing

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"
)

const (
	zipLocalMagic = "PK\x03\x04"
	zipEndMagic   = "PK\x05\x06"
	zipLocalSize  = 30
	zipEndSize    = 22
)

var little = binary.LittleEndian

// isZip also knows a zip that follows a launcher script or a jmod's magic.
func isZip(head []byte, whole blob) bool {
	return bytes.HasPrefix(head, []byte(zipLocalMagic)) ||
		whole.size >= zipEndSize && string(whole.read(whole.size-zipEndSize, 4)) == zipEndMagic
}

func listZip(s source) (listing, error) {
	tail := s.whole.read(max(s.whole.size-1<<16-zipEndSize, 0), s.whole.size)
	end := bytes.LastIndex(tail, []byte(zipEndMagic))
	// The library reads the whole directory at once, so refuse a huge one first.
	if i := bytes.LastIndex(tail[:max(end, 0)], []byte("PK\x06\x06")); i >= 0 && i+40 <= end {
		if n := little.Uint64(tail[i+32:]); n > uint64(s.c.opts.MaxMembers) && n < uint64(s.whole.size) {
			return listing{}, s.c.countMembers(s.side, int(n))
		}
	}
	archive, err := zip.NewReader(s.whole.reader(), s.whole.size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name is ever used as a path
		return listing{}, err
	}
	// What lies between the first local header and the end record is the archive's own.
	first, last := s.whole.size, s.whole.size-int64(len(tail)-end-zipEndSize-len(archive.Comment))
	files := archive.File
	var stored int64
	next := func() (*member, error) {
		if len(files) == 0 {
			return nil, nil
		}
		m, start, err := zipMember(s, files[0])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", files[0].Name, err)
		}
		if stored += m.stored.size; stored > s.whole.size {
			return nil, errors.New("its members overlap")
		}
		first, files = min(first, start), files[1:]
		return m, nil
	}
	rest := func() (blob, error) { return uncovered(s.whole, []extent{{first, last - first}}), nil }
	return listing{next: next, rest: rest, fields: []field{textField("comment", archive.Comment)}}, nil
}

// zipMember returns a member and the offset of its local header.
func zipMember(s source, f *zip.File) (m *member, start int64, err error) {
	offset, err := f.DataOffset()
	if err != nil {
		return nil, 0, err
	}
	if !s.whole.holds(offset, int64(f.CompressedSize64)) {
		return nil, 0, io.ErrUnexpectedEOF
	}
	start, localExtra := zipLocalHeader(s.whole, offset, len(f.Name))
	m = &member{name: f.Name, stored: s.whole.slice(offset, int64(f.CompressedSize64)), fields: zipFields(f, localExtra)}
	const encrypted = 1
	if open := zipDecoder(f.Method); open != nil && f.Flags&encrypted == 0 {
		m.unpack = func() (io.ReadCloser, error) {
			r, err := s.c.metered(s.side, open, m.stored.reader())
			if err != nil {
				return nil, err
			}
			return aheadIfLarge(r, m.stored.size), nil
		}
	}
	return m, start, nil
}

func zipDecoder(method uint16) decoder {
	const methodBzip2, methodZstd, methodXZ = 12, 93, 95
	switch method {
	case zip.Deflate:
		return openDeflate
	case methodBzip2:
		return openBzip2
	case methodZstd:
		return openZstd
	case methodXZ:
		return openXZ
	}
	return nil
}

// zipLocalHeader finds the header that ends at dataOffset. The library does
// not give its extra field, where Info-ZIP keeps the access time.
func zipLocalHeader(whole blob, dataOffset int64, nameSize int) (start int64, extra []byte) {
	for _, room := range []int64{128, 1 << 16} {
		from := max(dataOffset-zipLocalSize-int64(nameSize)-room, 0)
		data := whole.read(from, dataOffset-from)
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

func zipFields(f *zip.File, localExtra []byte) []field {
	const levelBits = 6
	mode := int64(f.ExternalAttrs >> 16)
	kind := typeField(mode)
	if f.Mode().IsDir() {
		kind.value = "directory"
	}
	extra := zipExtra{}
	extra.parse(f.Extra)
	extra.parse(localExtra)
	return append([]field{
		kind,
		timeField(FieldMtime, dosTime(f.ModifiedDate, f.ModifiedTime)), // f.Modified hides the local time, which leaks the zone
		modeField(mode),
		textField(FieldCompression, zipMethod(f.Method, f.Flags&levelBits>>1)),
		numberField("flags", f.Flags&^levelBits),
		numberField("made by", f.CreatorVersion),
		numberField("attributes", f.ExternalAttrs&0xffff),
		textField("comment", f.Comment),
		numberField(FieldSize, f.UncompressedSize64).asDerived(),
		textField(FieldChecksum, fmt.Sprintf("%08x", f.CRC32)).asDerived(),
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
