package formats

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// isClass asks for a version too, since a universal Mach-O file has the same magic.
func isClass(head []byte, _ blob.Blob) bool {
	const oldestVersion = 45
	return bytes.HasPrefix(head, []byte("\xca\xfe\xba\xbe")) && be(head, 6, 2) >= oldestVersion
}

// A classConstant is an entry of a Java class's pool.
type classConstant struct {
	text string
	// target is the entry that holds a string's text.
	target int64
	// shown marks one that is given as the value of a field.
	shown bool
}

type classFile struct {
	*cursor
	pool []classConstant
	// named counts the bytes of names and values, which many members may share.
	named int
}

// listClass gives each field its constant value, each method its code, and the
// other constants a line each.
func listClass(s Source) (Listing, error) {
	c := classFile{cursor: load(s.Whole, big)}
	c.take(4)
	minor, major := c.number(2), c.number(2)
	c.readPool()
	flags, names := c.take(6), c.take(2*c.number(2))
	members := []*Member{part("(header)", slices.Concat(flags, names))}
	for _, kind := range []string{"field ", "method "} {
		for n := c.number(2); n > 0 && c.err == nil; n-- {
			flags, name, signature := c.number(2), c.name(), c.name()
			members = append(members, part(kind+name, c.attributes(), field.Number("flags", flags), field.Text("signature", signature)))
		}
	}
	members = append(members, part("(attributes)", append(c.attributes(), c.data...)))
	var constants []byte
	for _, constant := range c.pool {
		if !constant.shown && constant.text != "" {
			constants = append(append(constants, constant.text...), '\n')
		}
	}
	members = slices.Insert(members, 0, part("constants", constants))
	return listOf(members, field.Text("version", fmt.Sprintf("%d.%d", major, minor))), c.err
}

func (c *classFile) readPool() {
	const utf8, integer, float, long, double, str = 1, 3, 4, 5, 6, 8
	// The others only refer to entries, in this many bytes.
	sizes := [...]int64{7: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}
	c.pool = make([]classConstant, max(c.number(2), 1))
	for i := 1; i < len(c.pool) && c.err == nil; i++ {
		switch tag, entry := c.number(1), &c.pool[i]; {
		case tag == utf8:
			entry.text = string(c.take(c.number(2)))
		case tag == integer:
			entry.text = fmt.Sprint("int ", int32(c.number(4)))
		case tag == float:
			entry.text = fmt.Sprint("float ", math.Float32frombits(uint32(c.number(4))))
		case tag == long: // This and the next take two entries.
			entry.text, i = fmt.Sprint("long ", c.number(8)), i+1
		case tag == double:
			entry.text, i = "double "+strconv.FormatFloat(math.Float64frombits(uint64(c.number(8))), 'f', -1, 64), i+1
		case tag == str:
			entry.target = c.number(2)
			entry.text = fmt.Sprint("string #", entry.target)
		case tag < int64(len(sizes)) && sizes[tag] > 0:
			entry.text = fmt.Sprintf("reference %d #%x", tag, c.take(sizes[tag]))
		default:
			c.err = cmp.Or(c.err, fmt.Errorf("a constant has the unknown tag %d", tag))
		}
	}
}

func (c *classFile) constant(index int64) *classConstant {
	if index >= int64(len(c.pool)) {
		c.err, index = cmp.Or(c.err, errDamaged), 0
	}
	if c.named += len(c.pool[index].text); c.named > maxLoaded {
		c.err = errTooLarge
	}
	return &c.pool[index]
}

func (c *classFile) name() string { return c.constant(c.number(2)).text }

func (c *classFile) attributes() (data []byte) {
	for n := c.number(2); n > 0 && c.err == nil; n-- {
		name, value := c.name(), c.take(c.number(4))
		if name != "ConstantValue" {
			data = append(append(append(data, name...), 0), value...)
			continue
		}
		constant := c.constant(be(value, 0, 2))
		if constant.target > 0 {
			constant = c.constant(constant.target)
		}
		data, constant.shown = append(append(data, constant.text...), '\n'), true
	}
	return data
}
