package formats

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// cpioLayout gives the widths of a header's numbers, which are text in some base, or else words in some order.
type cpioLayout struct {
	base      int
	alignment int64
	columns   []cpioColumn
	order     binary.ByteOrder
}

type cpioColumn struct {
	name  string
	width int
}

// cpioLayoutOf knows newc, crc, odc and the old binary format.
func cpioLayoutOf(magic string) (cpioLayout, bool) {
	switch magic {
	case "070701", "070702":
		return cpioLayout{16, 4, []cpioColumn{
			{"inode", 8}, {"mode", 8}, {"uid", 8}, {"gid", 8}, {"links", 8}, {"mtime", 8}, {"size", 8},
			{"major", 8}, {"minor", 8}, {"rmajor", 8}, {"rminor", 8}, {"namesize", 8}, {"checksum", 8},
		}, nil}, true
	case rpmStrippedMagic:
		return cpioLayout{16, 4, []cpioColumn{{"index", 8}}, nil}, true
	case "070707":
		return cpioLayout{8, 1, []cpioColumn{
			{"minor", 6}, {"inode", 6}, {"mode", 6}, {"uid", 6}, {"gid", 6}, {"links", 6}, {"rminor", 6},
			{"mtime", 11}, {"namesize", 6}, {"size", 11},
		}, nil}, true
	case "\xc7\x71", "\x71\xc7":
		return cpioLayout{0, 2, []cpioColumn{
			{"minor", 2}, {"inode", 2}, {"mode", 2}, {"uid", 2}, {"gid", 2}, {"links", 2}, {"rminor", 2},
			{"mtime", 4}, {"namesize", 2}, {"size", 4},
		}, map[byte]binary.ByteOrder{0xc7: little, 0x71: big}[magic[0]]}, true
	}
	return cpioLayout{}, false
}

func isCpio(head []byte, _ blob.Blob) bool {
	if !bytes.HasPrefix(head, []byte("07070")) && be(head, 0, 2) != 0xc771 && le(head, 0, 2) != 0xc771 {
		return false
	}
	// The magic is short, so the first header has to be sound. Its name may not all be here.
	r := &cpioReader{input: bytes.NewReader(slices.Concat(head, make([]byte, maxName)))}
	_, name, _, err := r.header()
	return err == nil && name != "" && !strings.Contains(name, "\x00")
}

type cpioReader struct {
	input io.Reader
	// unread is what is left of the last member, and padding what follows it.
	unread  io.LimitedReader
	padding int64
	// files describes the members of a stripped payload.
	files []rpmFile
	slack blob.Slack
	// linked holds the first name of each inode that has several.
	linked map[[3]int64]string
}

func listCpio(s Source) (Listing, error) {
	r := &cpioReader{input: cmp.Or[io.Reader](s.Stream, s.Whole.Reader()), linked: map[[3]int64]string{}}
	return Listing{Next: r.next, Rest: func() (blob.Blob, error) { return r.slack.Rest(r.input) }}, nil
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
	h, name, alignment, err := r.header()
	if err != nil || name == "TRAILER!!!" {
		return nil, err
	}
	if index, stripped := h["index"]; stripped {
		return r.stripped(index)
	}
	r.unread, r.padding = io.LimitedReader{R: r.input, N: h["size"]}, -h["size"]&(alignment-1)
	m := &Member{Name: name, Stream: r, Fields: []field.Field{
		field.Type(h["mode"]), field.Unix(field.Mtime, h["mtime"]), field.Owner(h["uid"], h["gid"]), field.Mode(h["mode"]),
		field.Number("inode", h["inode"]), field.Number("link count", h["links"]),
		field.Text("file system", fmt.Sprintf("%d,%d", h["major"], h["minor"])),
		field.Text("device", fmt.Sprintf("%d,%d", h["rmajor"], h["rminor"])),
		field.Number(field.Size, h["size"]).AsDerived(), field.Number(field.Checksum, h["checksum"]).AsDerived(),
	}}
	if inode := [3]int64{h["major"], h["minor"], h["inode"]}; h["links"] > 1 && m.Type() == "file" && r.linked != nil {
		// Only the inode tells whose content a hard link has. As in a tar, the order decides which is the link.
		m.Fields = append(m.Fields, field.Text(field.LinkTarget, r.linked[inode]).AsDerived())
		r.linked[inode] = cmp.Or(r.linked[inode], name)
	}
	if m.Type() == "symlink" && h["size"] <= maxName {
		target, err := io.ReadAll(r)
		m.Fields = append(m.Fields[:len(m.Fields)-2], field.Text(field.LinkTarget, string(target)))
		return m, err
	}
	return m, nil
}

// stripped starts a member of an RPM's payload, whose header is only an index into files.
func (r *cpioReader) stripped(index int64) (*Member, error) {
	if index < 0 || index >= int64(len(r.files)) {
		return nil, errDamaged
	}
	file := r.files[index]
	r.unread, r.padding = io.LimitedReader{R: r.input, N: file.size}, -file.size&3
	return &Member{Name: "." + file.folder + file.name, Fields: file.fields, Stream: r}, nil
}

func (r *cpioReader) header() (values map[string]int64, name string, alignment int64, err error) {
	magic, err := r.text(r.padding + 2)
	r.slack.Add(blob.Of([]byte(magic)).Bytes(0, r.padding))
	if magic = magic[min(r.padding, int64(len(magic))):]; magic == "07" {
		magic, err = r.text(4)
		magic = "07" + magic
	}
	layout, known := cpioLayoutOf(magic)
	if !known {
		return nil, "", 0, cmp.Or(err, errors.New("a member header is missing"))
	}
	size := 0
	for _, column := range layout.columns {
		size += column.width
	}
	text, err := r.text(int64(size))
	if err != nil {
		return nil, "", 0, err
	}
	values = make(map[string]int64, len(layout.columns))
	numbers := numberParser{}
	for _, column := range layout.columns {
		if layout.order == nil {
			values[column.name] = numbers.parse(text[:column.width], layout.base)
		}
		for i := 0; layout.order != nil && i < column.width; i += 2 { // The high word comes first in either order.
			values[column.name] = values[column.name]<<16 | int64(layout.order.Uint16([]byte(text[i:])))
		}
		text = text[column.width:]
	}
	n := values["namesize"]
	if numbers.err != nil || n < 0 || n > maxName || values["size"] < 0 {
		return nil, "", 0, cmp.Or(numbers.err, errors.New("a member header has an impossible size"))
	}
	name, err = r.text(n + -(int64(len(magic)+size)+n)&(layout.alignment-1))
	return values, strings.TrimRight(name, "\x00"), layout.alignment, err
}
