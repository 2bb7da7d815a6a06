package formats

import (
	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// pycHeaderSize returns the size of the header for a pyc's magic number, or 0.
func pycHeaderSize(head []byte) int {
	if len(head) < 4 || string(head[2:4]) != "\r\n" {
		return 0
	}
	switch magic := little.Uint16(head); {
	case magic >= 3392 && magic < 4000: // Python 3.7 added flags
		return 16
	case magic >= 3210 && magic < 3392: // Python 3.3 added the source's size
		return 12
	case magic >= 3000 && magic < 3210, magic >= 62000 && magic < 62300:
		return 8
	}
	return 0
}

// isPyc asks for the marshalled code object too, since text can have the magic.
func isPyc(head []byte, _ blob.Blob) bool {
	const referenced = 0x80
	size := pycHeaderSize(head)
	return size > 0 && len(head) > size && head[size]&^referenced == 'c'
}

func listPyc(s Source) (Listing, error) {
	const hashBased = 1
	head := s.Whole.Bytes(0, 16)
	size := pycHeaderSize(head)
	fields, source := []field.Field{field.Number("magic", little.Uint16(head))}, head[4:size]
	if size == 16 {
		fields, source = append(fields, field.Number("flags", little.Uint32(source))), source[4:]
	}
	// The source's size and hash may also differ for a comment, and then stand alone.
	switch {
	case size == 16 && head[4]&hashBased != 0:
		fields = append(fields, field.Hex("source hash", source).AsDerived())
	case size > 8:
		fields = append(fields, field.Number("source size", little.Uint32(source[4:])).AsDerived())
		fallthrough
	default:
		fields = append(fields, field.Unix(field.Mtime, little.Uint32(source)))
	}
	return listOf([]*Member{{Stored: s.Whole.From(int64(size))}}, fields...), nil
}
