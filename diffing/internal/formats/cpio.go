package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

const cpioMagicSize = 6

// cpioLayout gives the widths of a header's numbers, which are text.
type cpioLayout struct {
	base      int
	alignment int64
	columns   []cpioColumn
}

type cpioColumn struct {
	name  string
	width int
}

// cpioLayoutOf knows the portable formats: newc, crc and odc.
func cpioLayoutOf(magic string) (cpioLayout, bool) {
	switch magic {
	case "070701", "070702":
		return cpioLayout{16, 4, []cpioColumn{
			{"inode", 8}, {"mode", 8}, {"uid", 8}, {"gid", 8}, {"links", 8}, {"mtime", 8}, {"size", 8},
			{"major", 8}, {"minor", 8}, {"rmajor", 8}, {"rminor", 8}, {"namesize", 8}, {"checksum", 8},
		}}, true
	case "070707":
		return cpioLayout{8, 1, []cpioColumn{
			{"minor", 6}, {"inode", 6}, {"mode", 6}, {"uid", 6}, {"gid", 6}, {"links", 6}, {"rminor", 6},
			{"mtime", 11}, {"namesize", 6}, {"size", 11},
		}}, true
	}
	return cpioLayout{}, false
}

func isCpio(head []byte, _ blob.Blob) bool {
	const shortestHeader = 76
	if len(head) < shortestHeader {
		return false
	}
	_, known := cpioLayoutOf(string(head[:cpioMagicSize]))
	return known && len(bytes.Trim(head[:shortestHeader], "0123456789abcdefABCDEF")) == 0
}

type cpioReader struct {
	input io.Reader
	// unread is what is left of the last member, and padding what follows it.
	unread  io.LimitedReader
	padding int64
}

func listCpio(s Source) (Listing, error) {
	r := &cpioReader{input: cmp.Or[io.Reader](s.Stream, s.Whole.Reader())}
	return Listing{Next: r.next, Rest: func() (blob.Blob, error) { return blob.TrailingData(r.input) }}, nil
}

// Read yields the current member's content.
func (r *cpioReader) Read(p []byte) (int, error) {
	n, err := r.unread.Read(p)
	if errors.Is(err, io.EOF) && r.unread.N > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (r *cpioReader) text(n int64) (string, error) {
	data, err := blob.Fill(r.input, make([]byte, n))
	if err == nil && int64(len(data)) < n {
		err = io.ErrUnexpectedEOF
	}
	return string(data), err
}

func (r *cpioReader) next() (*Member, error) {
	if _, err := io.Copy(io.Discard, r); err != nil {
		return nil, err
	}
	magic, err := r.text(r.padding + cpioMagicSize)
	if err != nil {
		return nil, err
	}
	layout, known := cpioLayoutOf(magic[r.padding:])
	if !known {
		return nil, errors.New("a member header is missing")
	}
	h, name, err := r.header(layout)
	if err != nil || name == "TRAILER!!!" {
		return nil, err
	}
	r.unread, r.padding = io.LimitedReader{R: r.input, N: h["size"]}, -h["size"]&(layout.alignment-1)
	m := &Member{Name: name, Stream: r, Fields: []field.Field{
		field.Type(h["mode"]), field.Unix(field.Mtime, h["mtime"]), field.Owner(h["uid"], h["gid"]), field.Mode(h["mode"]),
		field.Number("inode", h["inode"]), field.Number("link count", h["links"]),
		field.Text("file system", fmt.Sprintf("%d,%d", h["major"], h["minor"])),
		field.Text("device", fmt.Sprintf("%d,%d", h["rmajor"], h["rminor"])),
		field.Number(field.Size, h["size"]).AsDerived(), field.Number(field.Checksum, h["checksum"]).AsDerived(),
	}}
	if m.Type() == "symlink" && h["size"] <= maxName {
		target, err := io.ReadAll(r)
		m.Fields = append(m.Fields[:len(m.Fields)-2], field.Text(field.LinkTarget, string(target)))
		return m, err
	}
	return m, nil
}

func (r *cpioReader) header(layout cpioLayout) (values map[string]int64, name string, err error) {
	size := 0
	for _, column := range layout.columns {
		size += column.width
	}
	text, err := r.text(int64(size))
	if err != nil {
		return nil, "", err
	}
	values = make(map[string]int64, len(layout.columns))
	numbers := numberParser{}
	for _, column := range layout.columns {
		values[column.name], text = numbers.parse(text[:column.width], layout.base), text[column.width:]
	}
	n := values["namesize"]
	if numbers.err != nil || n < 0 || n > maxName || values["size"] < 0 {
		return nil, "", cmp.Or(numbers.err, errors.New("a member header has an impossible size"))
	}
	name, err = r.text(n + -(cpioMagicSize+int64(size)+n)&(layout.alignment-1))
	return values, strings.TrimRight(name, "\x00"), err
}
