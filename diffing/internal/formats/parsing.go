package formats

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"github.com/klauspost/compress/zlib"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/codecs"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

const (
	// maxLoaded bounds a file that is parsed in memory, and the text that is made of one.
	maxLoaded = 128 << 20
	// maxName bounds a member's name.
	maxName = 4096
)

var (
	errTooLarge = errors.New("it is over the limit of 128 MiB")
	errDamaged  = errors.New("a table is inconsistent")
)

var little, big = binary.LittleEndian, binary.BigEndian

// cursor reads numbers in turn. Past the end it yields zeros and keeps an error,
// so that a parser checks once and never indexes by what a file says.
type cursor struct {
	data  []byte
	order binary.ByteOrder
	err   error
}

// load returns a cursor over all of a blob.
func load(whole blob.Blob, order binary.ByteOrder) *cursor {
	if whole.Size > maxLoaded {
		return &cursor{order: order, err: errTooLarge}
	}
	return &cursor{data: whole.Load(nil), order: order}
}

func (c *cursor) more() bool { return c.err == nil && len(c.data) > 0 }

func (c *cursor) take(n int64) (data []byte) {
	if c.err != nil || n < 0 || n > int64(len(c.data)) {
		c.err = cmp.Or(c.err, io.ErrUnexpectedEOF)
		return nil
	}
	data, c.data = c.data[:n:n], c.data[n:]
	return data
}

// number reads 1, 2, 4 or 8 bytes.
func (c *cursor) number(size int64) int64 { return numberAt(c.take(size), 0, size, c.order) }

// numberAt returns the 1, 2, 4 or 8 bytes at offset, or zero if data ends before.
func numberAt(data []byte, offset, size int64, order binary.ByteOrder) int64 {
	switch data = blob.Of(data).Bytes(offset, size); {
	case offset < 0 || int64(len(data)) < size:
		return 0
	case size == 1:
		return int64(data[0])
	case size == 2:
		return int64(order.Uint16(data))
	case size == 4:
		return int64(order.Uint32(data))
	}
	return int64(order.Uint64(data))
}

// le and be are numberAt for the two byte orders.
func le(data []byte, offset, size int64) int64 { return numberAt(data, offset, size, little) }
func be(data []byte, offset, size int64) int64 { return numberAt(data, offset, size, big) }

// cString returns the text before a NUL, without the blanks that pad it.
func cString(data []byte) string {
	data, _, _ = bytes.Cut(data, []byte{0})
	return strings.TrimRight(string(data), " ")
}

// wideString decodes UTF-16.
func wideString(data []byte, order binary.ByteOrder) string {
	var units []uint16
	for pair := range slices.Chunk(data, 2) {
		units = append(units, uint16(numberAt(pair, 0, 2, order)))
	}
	return string(utf16.Decode(units))
}

// part returns a member that is in memory.
func part(name string, data []byte, fields ...field.Field) *Member {
	return &Member{Name: name, Stored: blob.Of(data), Fields: fields}
}

// inflate decodes a small zlib stream at once.
func (s Source) inflate(packed []byte) ([]byte, error) {
	return s.decodeAll(zlib.NewReader, packed, maxLoaded)
}

func (s Source) decodeAll(open codecs.Decoder, packed []byte, limit int64) ([]byte, error) {
	r, err := open.Metered(s.Budget, bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("a part of it decodes to over %d bytes", limit)
	}
	return data, err
}

// fieldSet numbers the fields that have one name, since fields are paired by it.
type fieldSet struct {
	list []field.Field
	seen map[string]int
}

func (s *fieldSet) add(fields ...field.Field) {
	if s.seen == nil {
		s.seen = map[string]int{}
	}
	for _, f := range fields {
		if s.seen[f.Name]++; s.seen[f.Name] > 1 {
			f.Name += " " + strconv.Itoa(s.seen[f.Name])
		}
		s.list = append(s.list, f)
	}
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// timeText matches a time as ISO 8601, PDF, Exif and gettext write it, and then its zone.
var timeText = pattern(`^(?:D:)?(\d{4})[-:]?(\d\d)[-:]?(\d\d)[T ]?(\d\d):?(\d\d)(?::?(\d\d))? ?(Z[0']*|[+-][\d:']+)?$`)

// addText adds a field that may hold a time. That is the time on the writer's wall,
// as in a zip, and its zone is a field of its own.
func (s *fieldSet) addText(name, value string) {
	if match := timeText().FindStringSubmatch(value); match != nil {
		if t, err := time.Parse("20060102150405", (strings.Join(match[1:7], "") + "00")[:14]); err == nil && !t.IsZero() {
			s.add(field.Time(name, t), field.Text(name+" zone", match[7]))
			return
		}
	}
	s.add(field.Text(name, value))
}

// extract returns data without the values that a pattern finds, which become
// fields. Its two groups are the name and the value.
func (s *fieldSet) extract(data []byte, pattern *regexp.Regexp) []byte {
	var rest []byte
	done := 0
	for _, at := range pattern.FindAllSubmatchIndex(data, -1) {
		s.addText(string(data[at[2]:at[3]]), string(data[at[4]:at[5]]))
		rest, done = append(rest, data[done:at[4]]...), at[5]
	}
	return append(rest, data[done:]...)
}

// xmpTime matches the times in XMP metadata, as elements or as attributes.
var xmpTime = pattern(`(xmp:\w+Date)(?:>|=["'])(\d[^<"']*)`)

// node is a file or a folder of a file system's image.
type node struct {
	*Member
	// children is set for a folder, and id tells it from all others.
	children func() ([]node, error)
	id       int64
}

// listTree lists a file system from its roots, each folder before what it holds.
func listTree(pending []node, fields ...field.Field) Listing {
	entered := map[int64]bool{}
	slices.Reverse(pending)
	return Listing{Fields: fields, Next: func() (*Member, error) {
		if len(pending) == 0 {
			return nil, nil
		}
		n := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; n.children == nil {
			return n.Member, nil
		}
		if entered[n.id] || len(n.Name) > maxName {
			return nil, errors.New("a folder is in itself or in two places")
		}
		entered[n.id] = true
		children, err := n.children()
		for _, child := range slices.Backward(children) {
			child.Name = strings.TrimPrefix(n.Name+"/"+child.Name, "./")
			pending = append(pending, child)
		}
		return n.Member, err
	}}
}

// imageLength is empty unless an image is shorter than its header says.
func imageLength(whole blob.Blob, stated int64) field.Field {
	if whole.Size >= stated {
		return field.Text("length", "")
	}
	return field.Text("length", fmt.Sprintf("cut to %d of %d bytes", whole.Size, stated))
}
