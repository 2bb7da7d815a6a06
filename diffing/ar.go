package diffing

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	arMagic      = "!<arch>\n"
	arHeaderSize = 60
	// maxNameTable bounds the long names of an ar, and maxName one name.
	maxNameTable = 64 << 20
	maxName      = 4096
)

// arReader reads the GNU and BSD kinds of ar, and so debs.
type arReader struct {
	whole     blob
	offset    int64
	longNames []byte
}

func listAr(s source) (listing, error) {
	r := &arReader{whole: s.whole, offset: int64(len(arMagic))}
	return listing{next: r.next}, nil
}

func (r *arReader) next() (*member, error) {
	for r.offset < r.whole.size {
		header := string(r.whole.read(r.offset, arHeaderSize))
		if len(header) < arHeaderSize {
			return nil, io.ErrUnexpectedEOF
		}
		if header[58:] != "`\n" {
			return nil, fmt.Errorf("no member header at offset %d", r.offset)
		}
		numbers := numberParser{}
		size := numbers.parse(header[48:58], 10)
		m := &member{name: strings.TrimRight(header[:16], " "), stored: r.whole.slice(r.offset+arHeaderSize, size)}
		m.fields = []field{
			unixField(FieldMtime, numbers.parse(header[16:28], 10)),
			ownerField(numbers.parse(header[28:34], 10), numbers.parse(header[34:40], 10)),
			modeField(numbers.parse(header[40:48], 8)),
		}
		if numbers.err != nil {
			return nil, numbers.err
		}
		if m.stored.size != size {
			return nil, io.ErrUnexpectedEOF
		}
		r.offset += arHeaderSize + size + size%2
		if m.name != "//" {
			return m, r.resolveName(m)
		}
		r.longNames = m.stored.read(0, maxNameTable)
	}
	return nil, nil
}

func (r *arReader) resolveName(m *member) error {
	numbers := numberParser{}
	switch {
	case m.name == "/" || m.name == "/SYM64/":
		m.name, m.derived = "(symbol index)", true
	case strings.HasPrefix(m.name, "#1/"): // BSD: the name starts the content
		n := numbers.parse(m.name[3:], 10)
		m.name = string(bytes.TrimRight(m.stored.read(0, min(n, maxName)), "\x00"))
		m.stored = m.stored.from(n)
	case strings.HasPrefix(m.name, "/") && strings.Trim(m.name[1:], "0123456789") == "":
		name := blobOf(r.longNames).read(numbers.parse(m.name[1:], 10), maxName)
		end := bytes.IndexAny(name, "\n\x00")
		if end < 0 {
			return errors.New("a long name is missing from the name table")
		}
		m.name = strings.TrimSuffix(string(name[:end]), "/")
	default:
		m.name = strings.TrimSuffix(m.name, "/")
	}
	m.derived = m.derived || strings.HasPrefix(m.name, "__.SYMDEF")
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
