package formats

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

func isFAT(head []byte, _ blob.Blob) bool {
	return len(head) >= 512 && le(head, 510, 2) == 0xaa55 && (string(head[54:57]) == "FAT" || string(head[82:87]) == "FAT32")
}

// fatImage reads FAT12, FAT16 and FAT32.
type fatImage struct {
	Source
	table []byte
	// bits is the width of an entry of the table.
	bits, tableAt, dataAt, clusterSize int64
	covered                            []blob.Extent
}

const fatEntrySize = 32

func listFAT(s Source) (Listing, error) {
	boot := s.Whole.Bytes(0, 512)
	sector, tableSize := le(boot, 11, 2), cmp.Or(le(boot, 22, 2), le(boot, 36, 4))*le(boot, 11, 2)
	tableAt := le(boot, 14, 2) * sector
	rootAt, rootSize := tableAt+le(boot, 16, 1)*tableSize, le(boot, 17, 2)*fatEntrySize
	if sector == 0 || boot[13] == 0 {
		return Listing{}, errDamaged
	}
	table := load(s.Whole.Slice(tableAt, tableSize), little)
	f := &fatImage{s, table.data, 16, tableAt, rootAt + (rootSize+sector-1)/sector*sector, le(boot, 13, 1) * sector, nil}
	size := cmp.Or(le(boot, 19, 2), le(boot, 32, 4)) * sector
	root, idAt, err := s.Whole.Slice(rootAt, rootSize), int64(39), table.err
	// The number of clusters alone tells FAT12 from FAT16.
	if clusters := (size - f.dataAt) / f.clusterSize; clusters < 4085 {
		f.bits = 12
	}
	if le(boot, 22, 2) == 0 && err == nil {
		f.bits, idAt = 32, 67
		root, err = f.chain(le(boot, 44, 4), -1)
		// The spare boot sector has the id and label too, and each is followed by a count of free clusters.
		spare, free := le(boot, 50, 2)*sector, le(boot, 48, 2)*sector+488
		if spare < tableAt && free+spare < tableAt {
			f.covered = append(f.covered, blob.At(spare+idAt, 15), blob.At(free, 8), blob.At(spare+free, 8))
		}
	}
	f.covered = append(f.covered, blob.At(idAt, 15), blob.At(510, 2), blob.At(rootAt, rootSize))
	for at := tableAt + tableSize; at < rootAt && err == nil; at += tableSize {
		if bytes.Equal(s.Whole.Bytes(at, tableSize), f.table) {
			f.covered = append(f.covered, blob.At(at, tableSize))
		}
	}
	nodes, errRoot := f.children(root)
	list := listTree(nodes, imageLength(s.Whole, size), field.Hex(field.UUID, boot[idAt:idAt+4]), field.Text("label", cString(boot[idAt+4:idAt+15])))
	list.Rest = func() (blob.Blob, error) { return blob.Without(s.Whole, f.covered) }
	return list, cmp.Or(err, errRoot)
}

// chain returns size bytes from a cluster on, or with -1 all of the chain.
func (f *fatImage) chain(cluster, size int64) (blob.Blob, error) {
	const largestFolder = fatEntrySize << 16
	mask, most := int64(1)<<min(f.bits, 28)-1, size
	if size < 0 {
		most = largestFolder
	}
	file, at, err := &blob.Scattered{Image: f.Whole}, int64(0), error(nil)
	for ; cluster >= 2 && cluster < mask-8 && at < most && err == nil; at += f.clusterSize {
		err = cmp.Or(file.Add(at, f.dataAt+(cluster-2)*f.clusterSize, f.clusterSize), f.Budget.CountExpanded(f.clusterSize))
		f.cover(f.dataAt+(cluster-2)*f.clusterSize, min(f.clusterSize, most-at))
		f.cover(f.tableAt+cluster*f.bits/8, max(f.bits/8, 2))
		cluster = le(f.table, cluster*f.bits/8, max(f.bits/8, 2)) >> (cluster * f.bits % 8) & mask
	}
	return file.Blob(min(at, most), err)
}

// cover notes bytes as read. A chain extends two extents in turn, its clusters and their links.
func (f *fatImage) cover(offset, size int64) {
	for i := max(len(f.covered)-2, 0); i < len(f.covered); i++ {
		if e := &f.covered[i]; offset >= e.Offset && offset <= e.Offset+e.Size {
			e.Size = max(e.Size, offset+size-e.Offset)
			return
		}
	}
	f.covered = append(f.covered, blob.At(offset, size))
}

// children adds a member for the entries that describe no file, if there are any.
func (f *fatImage) children(folder blob.Blob) (nodes []node, err error) {
	const deleted, longName, isFolder = 0xe5, 0x0f, 0x10
	var long, parts, unused []byte
	ended := false
	for entry := range slices.Chunk(folder.Load(nil), fatEntrySize) {
		if len(entry) < fatEntrySize || err != nil {
			break
		}
		if ended = ended || entry[0] == 0; ended || entry[0] == deleted || entry[0] == '.' {
			if name := cString(entry[:11]); ended || name != "." && name != ".." {
				parts = append(parts, bytes.Trim(entry, "\x00")...)
			}
			long, parts, unused = nil, nil, append(unused, parts...)
			continue
		}
		if entry[11] == longName { // The parts come before the entry, the last one first.
			parts = append(parts, entry...)
			long = slices.Concat(entry[1:11], entry[14:26], entry[28:32], long[:min(len(long), 2*255)])
			continue
		}
		if !fatPartsFit(parts, entry) {
			long, unused = nil, append(unused, parts...)
		}
		short := fatShortName(entry)
		when := func(name string, date, clock int64) field.Field {
			return field.Time(name, dosTime(uint16(date), uint16(clock)))
		}
		n := node{Member: part(cmp.Or(cString([]byte(wideString(long, little))), short), nil, field.Number(field.Size, le(entry, 28, 4)).AsDerived(),
			when(field.Mtime, le(entry, 24, 2), le(entry, 22, 2)), when("creation time", le(entry, 16, 2), le(entry, 14, 2)),
			when(field.Atime, le(entry, 18, 2), 0), field.Hex("attributes", entry[11:13]), field.Text("short name", short))}
		n.id, long, parts = le(entry, 26, 2)|le(entry, 20, 2)<<16, nil, nil
		if entry[11]&isFolder == 0 {
			n.Stored, err = f.chain(n.id, le(entry, 28, 4))
		} else {
			n.children = func() ([]node, error) {
				content, err := f.chain(n.id, -1)
				if err != nil {
					return nil, err
				}
				return f.children(content)
			}
		}
		nodes = append(nodes, n)
	}
	if unused = append(unused, parts...); len(unused) > 0 {
		nodes = append(nodes, node{Member: part("(unused entries)", unused)})
	}
	return nodes, err
}

// fatPartsFit tells whether the parts of a long name are numbered and summed for an entry. If not, systems ignore them.
func fatPartsFit(parts, entry []byte) bool {
	var sum byte
	for _, c := range entry[:11] {
		sum = bits.RotateLeft8(sum, -1) + c
	}
	for first := 0x40; len(parts) > 0; parts, first = parts[fatEntrySize:], 0 {
		if int(parts[0]) != first|len(parts)/fatEntrySize || parts[13] != sum {
			return false
		}
	}
	return true
}

// fatShortName applies the two flags with which Windows NT spares a lower-case name its long form.
func fatShortName(entry []byte) string {
	parts := []string{cString(entry[:8]), cString(entry[8:11])}
	for i := range parts {
		if entry[12]&(8<<i) != 0 {
			parts[i] = strings.ToLower(parts[i])
		}
	}
	return strings.TrimSuffix(strings.Join(parts, "."), ".")
}
