package formats

import (
	"debug/macho"
	"encoding/binary"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

func isUniversal(head []byte) bool {
	const mostArchitectures = 30 // A Java class has its version there, which is higher.
	return be(head, 0, 4) == int64(macho.MagicFat) && be(head, 4, 4) <= mostArchitectures
}

func isMachO(head []byte, _ blob.Blob) bool {
	return le(head, 0, 4)&^1 == int64(macho.Magic32) || be(head, 0, 4)&^1 == int64(macho.Magic32) || isUniversal(head)
}

// machoFile is read by hand, since debug/macho copies every symbol's name and hides the other commands' layout.
type machoFile struct {
	whole blob.Blob
	order binary.ByteOrder
	// word is the size of an address.
	word    int64
	members []*Member
	fields  fieldSet
	covered []blob.Extent
	// settings holds the load commands that have no offset in them.
	settings []byte
	uuid     []byte
	stored   int64
}

func listMachO(s Source) (Listing, error) {
	f := &machoFile{whole: s.Whole, order: little}
	head := s.Whole.Bytes(0, 1024)
	var err error
	if isUniversal(head) {
		f.covered = append(f.covered, blob.At(0, 8+20*be(head, 4, 4)))
		for i := range be(head, 4, 4) {
			entry := blob.Of(head).Bytes(8+20*i, 20)
			f.add(strings.ToLower(strings.TrimPrefix(macho.Cpu(be(entry, 0, 4)).String(), "Cpu")), be(entry, 8, 4), be(entry, 12, 4))
		}
	} else {
		err = f.readCommands(head)
	}
	if f.stored > 2*s.Whole.Size { // The string table lies within the link edit data.
		err = errors.New("its sections overlap")
	}
	list := listOf(f.members, append(f.fields.list, field.Hex(field.BuildID, f.uuid).AsDerived())...)
	list.Rest = func() (blob.Blob, error) { return blob.Uncovered(s.Whole, f.covered), nil }
	return list, err
}

func (f *machoFile) add(name string, offset, size int64) *Member {
	m := &Member{Name: name, Stored: f.whole.Slice(offset, size)}
	f.members, f.covered, f.stored = append(f.members, m), append(f.covered, blob.At(offset, size)), f.stored+m.Stored.Size
	return m
}

func (f *machoFile) number(data []byte, offset, size int64) int64 {
	return numberAt(data, offset, size, f.order)
}

func (f *machoFile) readCommands(head []byte) error {
	if head[0] == 0xfe {
		f.order = big
	}
	f.word = 4 + 4*(f.number(head, 0, 4)&1)
	start, size := 24+f.word, f.number(head, 20, 4)
	f.fields.add(field.Hex("target", blob.Of(head).Bytes(4, 12)), field.Number("flags", f.number(head, 24, 4)))
	f.add("(layout)", 0, start+size).Derived = true
	c := load(f.whole.Slice(start, size), f.order)
	for symbols := false; c.more(); {
		const required, loadDylib, idDylib, uuid = 1 << 31, 0xc, 0xd, 0x1b
		// The dynamic linker, a weak or re-exported library, a run path, and the versions of tools.
		settings := []int64{0xe, 0x18, 0x1c, 0x1f, 0x24, 0x25, 0x2a, 0x2d, 0x32}
		kind := c.number(4) &^ required
		switch data := c.take(c.number(4) - 8); {
		case kind == int64(macho.LoadCmdSegment) || kind == int64(macho.LoadCmdSegment64):
			f.readSegment(data)
		case kind == int64(macho.LoadCmdSymtab) && !symbols:
			symbols = true
			f.readSymbols(data)
		case kind == uuid:
			f.uuid = data
		case (kind == loadDylib || kind == idDylib) && len(data) >= 8:
			f.fields.add(field.Unix("library time", f.number(data, 4, 4)))
			f.settings = append(f.settings, data[8:]...)
		case slices.Contains(settings, kind):
			f.settings = append(f.settings, data...)
		}
	}
	f.members = append(f.members, part("(load commands)", f.settings))
	return c.err
}

func (f *machoFile) readSegment(data []byte) {
	// It holds the tables of the dynamic linker, and the signature.
	if cString(blob.Of(data).Bytes(0, 16)) == "__LINKEDIT" {
		f.add("__LINKEDIT", f.number(data, 16+2*f.word, f.word), f.number(data, 16+3*f.word, f.word)).Derived = true
	}
	size := 56 + 3*f.word
	for section := range slices.Chunk(blob.Of(data).From(32+4*f.word).Load(nil), int(size)) {
		// A section of zeros has no offset.
		if offset := f.number(section, 32+2*f.word, 4); offset > 0 {
			m := f.add(cString(section[16:32])+","+cString(section[:16]), offset, f.number(section, 32+f.word, f.word))
			m.Derived = slices.Contains([]string{"__unwind_info", "__eh_frame"}, cString(section[:16]))
		}
	}
}

// readSymbols takes the names, and the mtime that the debug map keeps of each object file.
func (f *machoFile) readSymbols(command []byte) {
	const objectFile = 0x66
	size := 8 + f.word
	table := f.add("(symbols)", f.number(command, 0, 4), f.number(command, 4, 4)*size)
	table.Derived = true
	names := f.add("(symbol names)", f.number(command, 8, 4), f.number(command, 12, 4)).Stored
	f.stored -= table.Stored.Size
	for symbol := range slices.Chunk(table.Stored.Bytes(0, maxLoaded), int(size)) {
		if f.number(symbol, 4, 1) == objectFile && f.stored <= 2*f.whole.Size {
			name := cString(names.Bytes(f.number(symbol, 0, 4), maxName))
			f.members = append(f.members, part("object "+path.Base(name), nil, field.Unix(field.Mtime, f.number(symbol, 8, f.word))))
			f.stored += int64(len(name)) / 2
		}
	}
}
