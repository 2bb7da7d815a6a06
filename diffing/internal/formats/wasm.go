package formats

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// listWasm gives a module's sections, and the custom ones by their own names.
func listWasm(s Source) (Listing, error) {
	names := [...]string{"custom", "type", "import", "function", "table", "memory", "global", "export", "start", "element", "code", "data", "data count", "tag"}
	fields, offset := []field.Field{field.Hex("version", s.Whole.Bytes(4, 4))}, int64(8)
	// sized cuts off what follows its length in LEB128, and returns how far that reaches.
	sized := func(b blob.Blob) (blob.Blob, int64, error) {
		size, n := binary.Uvarint(b.Bytes(0, binary.MaxVarintLen32))
		if n <= 0 || !b.Holds(int64(n), int64(size)) {
			return blob.Blob{}, 0, io.ErrUnexpectedEOF
		}
		return b.Slice(int64(n), int64(size)), int64(n) + int64(size), nil
	}
	return Listing{Fields: fields, Next: func() (*Member, error) {
		if offset >= s.Whole.Size {
			return nil, nil
		}
		id := s.Whole.Bytes(offset, 1)[0]
		content, size, err := sized(s.Whole.From(offset + 1))
		offset += 1 + size
		m := &Member{Name: fmt.Sprint("section ", id), Stored: content}
		if int(id) < len(names) {
			m.Name = names[id] + " section"
		}
		if id == 0 && err == nil {
			var name blob.Blob
			name, size, err = sized(content)
			m.Name, m.Stored = m.Name+" "+string(name.Bytes(0, maxName)), content.From(size)
			m.Derived = m.Name == "custom section build_id"
		}
		return m, err
	}}, nil
}
