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

// isoImage notes what has been read of an image.
type isoImage struct {
	Source
	covered []blob.Extent
	// files holds the primary tree's files by their content, which other trees share.
	files map[blob.Extent]*Member
}

// listISO reads the primary tree, with Rock Ridge's names, modes and times, and then Joliet's.
func listISO(s Source) (Listing, error) {
	primary := s.Whole.Bytes(isoPrimaryAt, isoSector)
	var fields fieldSet
	fields.add(imageLength(s.Whole, le(primary, 80, 4)*isoSector))
	for i, name := range []string{field.HeaderTime, "modification time", "expiration time", "effective time"} {
		stamp := primary[813+17*i:]
		fields.addText(name, fmt.Sprintf("%s%+d", stamp[:14], int(int8(stamp[16]))*15))
	}
	fields.add(field.Text("system", cString(primary[8:40])), field.Text("label", cString(primary[40:72])))
	for i, name := range []string{"volume set", "publisher", "preparer", "application"} {
		fields.add(field.Text(name, cString(primary[190+128*i:][:128])))
	}
	f := &isoImage{Source: s, files: map[blob.Extent]*Member{}}
	var roots []node
	for _, volume := range f.volumes(isoPrimaryAt) {
		root, err := f.node(volume[156:190], volume[0] != 1)
		if root.Name = "."; err != nil {
			return Listing{}, err
		} else if volume[0] != 1 {
			root.Name = "(Joliet)"
		}
		roots = append(roots, root)
		// The path tables only repeat the folders.
		f.covered = append(f.covered, blob.At(le(volume, 140, 4)*isoSector, le(volume, 132, 4)), blob.At(be(volume, 148, 4)*isoSector, le(volume, 132, 4)))
	}
	f.volumes(isoPrimaryAt + 32*isoSector) // xorriso starts a session there, with a copy of them
	list := listTree(roots, fields.list...)
	list.Rest = func() (blob.Blob, error) { return blob.Uncovered(s.Whole, f.covered), nil }
	return list, nil
}

// volumes returns the descriptors from an offset on that have a tree.
func (f *isoImage) volumes(at int64) (found [][]byte) {
	const most, last = 16, 255
	for end := at + most*isoSector; at < end; at += isoSector {
		volume := f.Whole.Bytes(at, isoSector)
		if len(volume) < isoSector || string(volume[1:6]) != "CD001" {
			break
		}
		if volume[0] != 0 { // a boot record is left to be compared
			f.covered = append(f.covered, blob.At(at, isoSector))
		}
		if volume[0] == last {
			break
		} else if volume[0] == 1 && found == nil || volume[0] == 2 {
			found = append(found, volume)
		}
	}
	return found
}

// isoTime reads the seven bytes of a time, of which the last is its zone in quarters of an hour.
func isoTime(name string, data []byte) []field.Field {
	part := func(i int64) int { return int(le(data, i, 1)) }
	wall := time.Date(1900+part(0), time.Month(part(1)), part(2), part(3), part(4), part(5), 0, time.UTC)
	return []field.Field{field.Time(name, wall), field.Text(name+" zone", fmt.Sprintf("%+d", int(int8(part(6)))*15))}
}

func (f *isoImage) node(record []byte, joliet bool) (node, error) {
	const isFolder, nameAt = 2, 33
	start, size, nameSize := le(record, 2, 4)*isoSector, le(record, 10, 4), le(record, 32, 1)
	content, extent, spelled := f.Whole.Slice(start, size), blob.At(start, size), blob.Of(record).Bytes(nameAt, nameSize)
	if joliet {
		spelled = []byte(wideString(spelled, big))
	}
	name, _, _ := strings.Cut(string(spelled), ";")
	m := part(strings.TrimSuffix(name, "."), nil)
	if !joliet { // whose times repeat these
		m.Fields = isoTime("recording time", blob.Of(record).Bytes(18, 7))
		if f.readRockRidge(m, blob.Of(record).From(nameAt+nameSize+(nameSize+1)%2).Load(nil)); m.Name != name {
			m.Fields = append(m.Fields, field.Text("short name", name))
		}
	}
	if err := f.Budget.CountExpanded(size + isoSector); err != nil || content.Size < size {
		return node{Member: m}, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	f.covered = append(f.covered, extent)
	switch primary := f.files[extent]; {
	case le(record, 25, 1)&isFolder != 0:
		return node{m, func() ([]node, error) { return f.children(content, joliet) }, start}, nil
	case joliet && primary != nil && size > 0:
		m.Fields = append(m.Fields, field.Text("content of", primary.Name))
	default:
		m.Stored, f.files[extent] = content, m
	}
	return node{Member: m}, nil
}

func (f *isoImage) children(folder blob.Blob, joliet bool) (nodes []node, err error) {
	c := load(folder, little)
	for c.more() {
		// Zeros fill the end of a sector. The folder itself and its parent have the names 0 and 1.
		if record := c.take(max(le(c.data, 0, 1), 1)); len(record) > 33 && (record[32] > 1 || record[33] > 1) {
			n, err := f.node(record, joliet)
			nodes, c.err = append(nodes, n), err
		} else if len(record) > 33 {
			f.readRockRidge(&Member{}, record[34:]) // to note where it goes on
		}
	}
	return nodes, c.err
}

// readRockRidge reads the entries after a record's name, which may go on in another sector.
func (f *isoImage) readRockRidge(m *Member, area []byte) {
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
			more := blob.At(le(entry, 4, 4)*isoSector+le(entry, 12, 4), min(le(entry, 20, 4), isoSector))
			area = slices.Concat(area[:len(area)*min(int(le(area, 2, 1)), 1)], f.Whole.Bytes(more.Offset, more.Size))
			f.covered = append(f.covered, more)
		}
	}
	m.Name = cmp.Or(string(name), m.Name)
	m.Fields = slices.Concat(m.Fields, fields.list, []field.Field{field.Text(field.LinkTarget, strings.TrimSuffix(string(target), "/"))})
}
