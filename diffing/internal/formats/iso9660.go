package formats

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// The first 16 sectors are the system's, and the primary volume descriptor is next.
const isoSector, isoPrimaryAt = 2048, 16 * 2048

func isISO(_ []byte, whole blob.Blob) bool {
	return whole.Holds(isoPrimaryAt, isoSector) && string(whole.Bytes(isoPrimaryAt, 6)) == "\x01CD001"
}

// listISO reads the primary tree, with Rock Ridge's names, modes and times.
func listISO(s Source) (Listing, error) {
	primary := s.Whole.Bytes(isoPrimaryAt, isoSector)
	var fields fieldSet
	for i, name := range []string{field.HeaderTime, "modification time", "expiration time", "effective time"} {
		stamp := primary[813+17*i:]
		fields.addText(name, fmt.Sprintf("%s%+d", stamp[:14], int(int8(stamp[16]))*15))
	}
	fields.add(field.Text("system", cString(primary[8:40])), field.Text("label", cString(primary[40:72])))
	for i, name := range []string{"volume set", "publisher", "preparer", "application"} {
		fields.add(field.Text(name, cString(primary[190+128*i:][:128])))
	}
	root, err := isoNode(s, primary[156:190])
	root.Name = "."
	list := listTree([]node{root}, fields.list...)
	list.Rest = func() (blob.Blob, error) { return s.Whole.Slice(0, isoPrimaryAt), nil }
	return list, err
}

// isoTime reads the seven bytes of a time, of which the last is its zone in quarters of an hour.
func isoTime(name string, data []byte) []field.Field {
	part := func(i int64) int { return int(le(data, i, 1)) }
	wall := time.Date(1900+part(0), time.Month(part(1)), part(2), part(3), part(4), part(5), 0, time.UTC)
	return []field.Field{field.Time(name, wall), field.Text(name+" zone", fmt.Sprintf("%+d", int(int8(part(6)))*15))}
}

func isoNode(s Source, record []byte) (node, error) {
	const isFolder, nameAt = 2, 33
	start, size, nameSize := le(record, 2, 4)*isoSector, le(record, 10, 4), le(record, 32, 1)
	content := s.Whole.Slice(start, size)
	name, _, _ := strings.Cut(string(blob.Of(record).Bytes(nameAt, nameSize)), ";")
	m := part(strings.TrimSuffix(name, "."), nil, isoTime("recording time", blob.Of(record).Bytes(18, 7))...)
	readRockRidge(s, m, blob.Of(record).From(nameAt+nameSize+(nameSize+1)%2).Load(nil))
	if err := s.Budget.CountExpanded(size + isoSector); err != nil || content.Size < size {
		return node{Member: m}, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	if le(record, 25, 1)&isFolder == 0 {
		m.Stored = content
		return node{Member: m}, nil
	}
	return node{m, func() ([]node, error) { return isoChildren(s, content) }, start}, nil
}

func isoChildren(s Source, folder blob.Blob) (nodes []node, err error) {
	c := load(folder, little)
	for c.more() {
		// Zeros fill the end of a sector. The folder itself and its parent have the names 0 and 1.
		if record := c.take(max(le(c.data, 0, 1), 1)); len(record) > 33 && (record[32] > 1 || record[33] > 1) {
			n, err := isoNode(s, record)
			nodes, c.err = append(nodes, n), err
		}
	}
	return nodes, c.err
}

// readRockRidge reads the entries after a record's name, which may go on in another sector.
func readRockRidge(s Source, m *Member, area []byte) {
	const mostEntries = 64
	var name, target []byte
	var fields fieldSet
	for i := 0; i < mostEntries && le(area, 2, 1) >= 4 && le(area, 2, 1) <= int64(len(area)); i++ {
		entry := area[:area[2]]
		area = area[len(entry):]
		switch data := blob.Of(entry).From(5).Load(nil); string(entry[:2]) {
		case "NM":
			name = append(name, data...)
		case "SL": // Each part has flags and a length before it.
			for c := (&cursor{data: data, order: little}); c.more(); {
				special := map[int64]string{2: ".", 4: ".."}[c.number(1)]
				target = append(append(append(target, special...), c.take(c.number(1))...), '/')
			}
		case "PX":
			fields.add(field.Type(le(entry, 4, 4)), field.Mode(le(entry, 4, 4)), field.Owner(le(entry, 20, 4), le(entry, 28, 4)))
		case "TF":
			for bit, name := range []string{"creation time", field.Mtime, field.Atime, field.Ctime} {
				if le(entry, 4, 1)>>bit&1 != 0 && len(data) >= 7 {
					fields.add(isoTime(name, data)...)
					data = data[7:]
				}
			}
		case "CE":
			area = slices.Concat(area[:len(area)*min(int(le(area, 2, 1)), 1)], s.Whole.Bytes(le(entry, 4, 4)*isoSector+le(entry, 12, 4), min(le(entry, 20, 4), isoSector)))
		}
	}
	m.Name = cmp.Or(string(name), m.Name)
	m.Fields = slices.Concat(m.Fields, fields.list, []field.Field{field.Text(field.LinkTarget, strings.TrimSuffix(string(target), "/"))})
}
