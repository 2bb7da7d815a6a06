package formats

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"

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
	bits, dataAt, clusterSize int64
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
	f := &fatImage{s, table.data, 16, rootAt + (rootSize+sector-1)/sector*sector, le(boot, 13, 1) * sector}
	root, idAt, err := s.Whole.Slice(rootAt, rootSize), 39, table.err
	// The number of clusters alone tells FAT12 from FAT16.
	if clusters := (cmp.Or(le(boot, 19, 2), le(boot, 32, 4))*sector - f.dataAt) / f.clusterSize; clusters < 4085 {
		f.bits = 12
	}
	if le(boot, 22, 2) == 0 && err == nil {
		f.bits, idAt = 32, 67
		root, err = f.chain(le(boot, 44, 4), -1)
	}
	nodes, errRoot := f.children(root)
	list := listTree(nodes, field.Hex(field.UUID, boot[idAt:idAt+4]), field.Text("label", cString(boot[idAt+4:idAt+15])))
	list.Rest = func() (blob.Blob, error) { return blob.Of(slices.Concat(boot[:idAt], boot[idAt+15:])), nil }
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
		cluster = le(f.table, cluster*f.bits/8, max(f.bits/8, 2)) >> (cluster * f.bits % 8) & mask
	}
	return file.Blob(min(at, most), err)
}

func (f *fatImage) children(folder blob.Blob) (nodes []node, err error) {
	const deleted, longName, isFolder = 0xe5, 0x0f, 0x10
	var long []uint16
	for entry := range slices.Chunk(folder.Load(nil), fatEntrySize) {
		if len(entry) < fatEntrySize || entry[0] == 0 || err != nil {
			break
		}
		if entry[0] == deleted || entry[0] == '.' {
			long = nil
			continue
		}
		if entry[11] == longName { // The parts come before the entry, the last one first.
			var units []uint16
			for pair := range slices.Chunk(slices.Concat(entry[1:11], entry[14:26], entry[28:32]), 2) {
				units = append(units, little.Uint16(pair))
			}
			long = append(units, long[:min(len(long), 255)]...)
			continue
		}
		short := fatShortName(entry)
		when := func(name string, date, clock int64) field.Field {
			return field.Time(name, dosTime(uint16(date), uint16(clock)))
		}
		n := node{Member: part(cmp.Or(cString([]byte(string(utf16.Decode(long)))), short), nil,
			when(field.Mtime, le(entry, 24, 2), le(entry, 22, 2)), when("creation time", le(entry, 16, 2), le(entry, 14, 2)),
			when(field.Atime, le(entry, 18, 2), 0), field.Hex("attributes", entry[11:13]), field.Text("short name", short))}
		n.id, long = le(entry, 26, 2)|le(entry, 20, 2)<<16, nil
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
	return nodes, err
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
