// Package formats reads containers as lists of members and fields, which is all that
// the comparison knows of them. Each format is one file, and one line in [All].
package formats

import (
	"bytes"
	"io"
	"sync"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/codecs"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// HeadSize is how much of a file's start [Format.Matches] is given.
const HeadSize = 512

// Format is a container that is opened.
type Format struct {
	Name    string
	Matches func(head []byte, whole blob.Blob) bool
	// List fails for what is damaged, which is then compared as bytes.
	List func(Source) (Listing, error)
	Kind Kind
}

// Kind tells what a format's members are, and how they can be read.
type Kind int

// The kinds of format.
const (
	Parts  Kind = iota // the members are sections of one file
	Files              // the members are files
	Stream             // likewise, and [Source.Stream] will do
)

// All lists the formats in the order in which they are tried. A tar comes first
// since it starts with a file name, which may look like any magic.
var All = sync.OnceValue(func() []Format {
	return []Format{
		{"tar", IsTar, listTar, Stream},
		{"ar", magic(arMagic), listAr, Files},
		{"cpio", isCpio, listCpio, Stream},
		{"rpm", magic("\xed\xab\xee\xdb"), listRPM, Parts},
		{"squashfs", magic("hsqs"), listSquashfs, Files},
		{"pe", isPE, listPE, Parts},
		{"pyc", isPyc, listPyc, Parts},
		{"class", isClass, listClass, Parts},
		{"macho", isMachO, listMachO, Parts},
		{"wasm", magic("\x00asm"), listWasm, Parts},
		{"pdf", magic("%PDF-"), listPDF, Parts},
		{"png", magic(pngMagic), listPNG, Parts},
		{"jpeg", magic("\xff\xd8\xff"), listJPEG, Parts},
		{"icc", isICC, listICC, Parts},
		{"truetype", isTrueType, listTrueType, Parts},
		{"gettext", isGettext, listGettext, Parts},
		{"sphinx", magic("# Sphinx inventory version 2\n"), listSphinx, Parts},
		{"sqlite", magic("SQLite format 3\x00"), listSQLite, Parts},
		{"rds", isRData, listRData, Parts},
		{"rdb", isRDB, listRDB, Parts},
		{"iso9660", isISO, listISO, Files},
		{"fat", isFAT, listFAT, Files},
		{"ext4", isExt4, listExt4, Files},
		{"zip", isZip, listZip, Files},
	}
})

func magic(prefix string) func([]byte, blob.Blob) bool {
	return func(head []byte, _ blob.Blob) bool { return bytes.HasPrefix(head, []byte(prefix)) }
}

// Source is one side's container: a blob, or else a stream.
type Source struct {
	Whole  blob.Blob
	Stream io.Reader
	Budget *blob.Budget
}

// Listing yields a container's members in order.
type Listing struct {
	// Next returns nil after the last member.
	Next func() (*Member, error)
	// Fields describe the container as a whole. A derived one follows from any before it.
	Fields []field.Field
	// Rest, if set, returns after the last member the bytes that belong to none.
	Rest func() (blob.Blob, error)
	// Decoder, if set, is closed when the listing is done with.
	Decoder io.Closer
}

// listOf is a listing of members that are all known at once.
func listOf(members []*Member, fields ...field.Field) Listing {
	return Listing{Fields: fields, Next: func() (m *Member, _ error) {
		if len(members) > 0 {
			m, members = members[0], members[1:]
		}
		return m, nil
	}}
}

// Member is one entry of a container.
type Member struct {
	// Name is empty for the body of a file that has only one, which is not opened further.
	Name   string
	Fields []field.Field
	// Stored is the member as the container holds it, where that can be read
	// at any offset. It is the content itself unless Unpack is set.
	Stored blob.Blob
	// Unpack decodes the content.
	Unpack func() (io.ReadCloser, error)
	// Stream is the content of a member of a stream, valid until the next member.
	Stream io.Reader
	// Derived is set if the content is computed from the other members.
	Derived bool
	// Position counts the members before this one. The comparison sets it.
	Position int
}

// Field returns the value of a field, which is empty if the member lacks it.
func (m *Member) Field(name string) string {
	for _, f := range m.Fields {
		if f.Name == name {
			return f.Value
		}
	}
	return ""
}

// Type is "file", "directory" and so on.
func (m *Member) Type() string { return m.Field("type") }

// Open returns the content.
func (m *Member) Open() (io.ReadCloser, error) {
	switch {
	case m.Unpack != nil:
		return m.Unpack()
	case m.Stream != nil:
		return io.NopCloser(m.Stream), nil
	}
	return io.NopCloser(m.Stored.Reader()), nil
}

// packed returns a member that is stored compressed.
func (s Source) packed(name string, stored blob.Blob, open codecs.Decoder) *Member {
	return &Member{Name: name, Stored: stored, Unpack: func() (io.ReadCloser, error) {
		r, err := open.Metered(s.Budget, stored.Reader())
		if err != nil {
			return nil, err
		}
		return blob.ReadAhead(r, stored.Size), nil
	}}
}
