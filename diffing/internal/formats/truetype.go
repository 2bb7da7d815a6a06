package formats

import (
	"bytes"
	"maps"
	"slices"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// isTrueType asks for a table that every font has, since the magic is only a version.
func isTrueType(head []byte, _ blob.Blob) bool {
	magic := string(blob.Of(head).Bytes(0, 4))
	return (magic == "\x00\x01\x00\x00" || magic == "OTTO" || magic == "true") && bytes.Contains(blob.Of(head).Bytes(12, 16*be(head, 4, 2)), []byte("head"))
}

func listTrueType(s Source) (Listing, error) {
	const entrySize, since1904 = 16, 2_082_844_800
	// FFTM is FontForge's own table.
	times := map[string]map[int64]string{"head": {20: "created", 28: "modified"}, "FFTM": {4: "FontForge's time", 12: "created", 20: "modified"}}
	directory := s.Whole.Bytes(0, 12+entrySize*be(s.Whole.Bytes(4, 2), 0, 2))
	covered, stored := []blob.Extent{blob.At(0, int64(len(directory)))}, int64(0)
	var members []*Member
	var checksum []byte
	for entry := range slices.Chunk(directory[12:], entrySize) {
		at := blob.At(be(entry, 8, 4), be(entry, 12, 4))
		if stored += at.Size; len(entry) < entrySize || !s.Whole.Holds(at.Offset, at.Size) || stored > s.Whole.Size {
			return Listing{}, errDamaged
		}
		m := &Member{Name: cString(entry[:4]), Stored: s.Whole.Slice(at.Offset, at.Size)}
		var taken []blob.Extent
		for _, offset := range slices.Sorted(maps.Keys(times[m.Name])) {
			m.Fields = append(m.Fields, field.Unix(times[m.Name][offset], be(m.Stored.Bytes(offset, 8), 0, 8)-since1904))
			taken = append(taken, blob.At(offset, 8))
		}
		if m.Name == "head" {
			checksum, taken = m.Stored.Bytes(8, 4), append(taken, blob.At(8, 4))
		}
		m.Stored, m.Derived = m.Stored.Blanked(taken), m.Name == "loca" // the offsets of the glyphs
		members, covered = append(members, m), append(covered, at)
	}
	list := listOf(members, field.Hex(field.Checksum, checksum).AsDerived())
	list.Rest = func() (blob.Blob, error) { return blob.Uncovered(s.Whole, covered), nil }
	return list, nil
}
