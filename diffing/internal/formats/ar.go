package formats

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

const (
	arMagic      = "!<arch>\n"
	arHeaderSize = 60
	// maxNameTable bounds the long names of an ar.
	maxNameTable = 64 << 20
)

// arReader reads the GNU and BSD kinds of ar, and so debs.
type arReader struct {
	whole     blob.Blob
	offset    int64
	longNames []byte
	// unused is longNames with zeros for those that a member has.
	unused []byte
	slack  blob.Slack
}

func listAr(s Source) (Listing, error) {
	r := &arReader{whole: s.Whole, offset: int64(len(arMagic))}
	return Listing{Next: r.next, Rest: func() (blob.Blob, error) {
		r.setNames(nil)
		return r.slack.Rest(bytes.NewReader(nil))
	}}, nil
}

func (r *arReader) setNames(table []byte) {
	r.slack.Add(bytes.Trim(r.unused, "\n\x00"))
	r.longNames, r.unused = table, bytes.Clone(table)
}

func (r *arReader) next() (*Member, error) {
	for r.offset < r.whole.Size {
		header := string(r.whole.Bytes(r.offset, arHeaderSize))
		if len(header) < arHeaderSize {
			return nil, io.ErrUnexpectedEOF
		}
		if header[58:] != "`\n" {
			return nil, fmt.Errorf("no member header at offset %d", r.offset)
		}
		numbers := numberParser{}
		size := numbers.parse(header[48:58], 10)
		m := &Member{Name: strings.TrimRight(header[:16], " "), Stored: r.whole.Slice(r.offset+arHeaderSize, size)}
		m.Fields = []field.Field{
			field.Unix(field.Mtime, numbers.parse(header[16:28], 10)),
			field.Owner(numbers.parse(header[28:34], 10), numbers.parse(header[34:40], 10)),
			field.Mode(numbers.parse(header[40:48], 8)),
		}
		if numbers.err != nil {
			return nil, numbers.err
		}
		if m.Stored.Size != size {
			return nil, io.ErrUnexpectedEOF
		}
		r.slack.Add(bytes.Trim(r.whole.Bytes(r.offset+arHeaderSize+size, size%2), "\n"))
		r.offset += arHeaderSize + size + size%2
		if m.Name != "//" {
			return m, r.resolveName(m)
		}
		if size > maxNameTable {
			return nil, blob.LimitError{Limit: maxNameTable, Of: "bytes of names"}
		}
		r.setNames(m.Stored.Load(nil))
	}
	return nil, nil
}

func (r *arReader) resolveName(m *Member) error {
	numbers := numberParser{}
	switch {
	case m.Name == "/" || m.Name == "/SYM64/":
		m.Name, m.Derived = "(symbol index)", true
	case strings.HasPrefix(m.Name, "#1/"): // BSD: the name starts the content
		n := numbers.parse(m.Name[3:], 10)
		if n > maxName {
			return errDamaged
		}
		m.Name = string(bytes.TrimRight(m.Stored.Bytes(0, n), "\x00"))
		m.Stored = m.Stored.From(n)
	case strings.HasPrefix(m.Name, "/") && strings.Trim(m.Name[1:], "0123456789") == "":
		at := numbers.parse(m.Name[1:], 10)
		name := blob.Of(r.longNames).Bytes(at, maxName)
		end := bytes.IndexAny(name, "\n\x00")
		if end < 0 {
			return errors.New("a long name is missing from the name table")
		}
		clear(r.unused[at:][:end+1])
		m.Name = strings.TrimSuffix(string(name[:end]), "/")
	default:
		m.Name = strings.TrimSuffix(m.Name, "/")
	}
	m.Derived = m.Derived || strings.HasPrefix(m.Name, "__.SYMDEF")
	return numbers.err
}

// numberParser reads a header's numbers and keeps the first error.
type numberParser struct{ err error }

// parse reads a number that is padded with spaces; all spaces is zero.
func (p *numberParser) parse(text string, base int) int64 {
	if text = strings.Trim(text, " "); text == "" {
		return 0
	}
	n, err := strconv.ParseInt(text, base, 64)
	if err != nil && p.err == nil {
		p.err = fmt.Errorf("%q in a member header is no number", text)
	}
	return n
}
