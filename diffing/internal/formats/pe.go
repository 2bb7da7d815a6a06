package formats

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

func peHeaderOffset(head []byte) int64 { return int64(little.Uint32(head[0x3c:])) }

func isPE(head []byte, whole blob.Blob) bool {
	return len(head) >= 0x40 && string(head[:2]) == "MZ" && string(whole.Bytes(peHeaderOffset(head), 4)) == "PE\x00\x00"
}

// peFile gathers the times and ids that are strewn over a PE file. They are
// then blanked, so that the sections do not show them again.
type peFile struct {
	whole    blob.Blob
	sections []pe.SectionHeader32
	fields   []field.Field
	blanked  []blob.Extent
}

func listPE(s Source) (Listing, error) {
	const fileHeaderSize, sectionHeaderSize, maxSections = 24, 40, 96
	f := &peFile{whole: s.Whole}
	start := peHeaderOffset(s.Whole.Bytes(0, HeadSize))
	var header pe.FileHeader
	if binary.Read(s.Whole.From(start+4).Reader(), little, &header) != nil || header.NumberOfSections > maxSections {
		return Listing{}, errors.New("its header is cut short or has too many sections")
	}
	optional := start + fileHeaderSize
	table := optional + int64(header.SizeOfOptionalHeader)
	f.sections = make([]pe.SectionHeader32, header.NumberOfSections)
	if binary.Read(s.Whole.From(table).Reader(), little, f.sections) != nil {
		return Listing{}, io.ErrUnexpectedEOF
	}
	f.takeTime(field.HeaderTime, start+8)
	f.fields = append(f.fields, field.Text("target", fmt.Sprintf("machine %#x, characteristics %#x, subsystem and DLL flags %#x",
		header.Machine, header.Characteristics, f.number(optional+68))))
	f.readDirectories(optional, table)
	f.fields = append(f.fields, field.Hex(field.Checksum, f.take(optional+64, 4)).AsDerived())

	content := s.Whole.Blanked(f.blanked)
	headers := blob.At(start, table-start+sectionHeaderSize*int64(len(f.sections)))
	members := []*Member{{Name: "(headers)", Stored: content.Slice(start, headers.Size), Derived: true}}
	covered := []blob.Extent{headers}
	var total int64
	for _, section := range f.sections {
		e := blob.At(int64(section.PointerToRawData), int64(section.SizeOfRawData))
		if !s.Whole.Holds(e.Offset, e.Size) {
			return Listing{}, io.ErrUnexpectedEOF
		}
		if total += e.Size; total > s.Whole.Size {
			return Listing{}, errors.New("its sections overlap")
		}
		name := string(bytes.TrimRight(section.Name[:], "\x00"))
		members, covered = append(members, &Member{Name: name, Stored: content.Slice(e.Offset, e.Size)}), append(covered, e)
	}
	list := listOf(members, f.fields...)
	list.Rest = func() (blob.Blob, error) { return blob.Uncovered(content, covered), nil }
	return list, nil
}

// number returns the 32 bits at offset, or zero outside the file.
func (f *peFile) number(offset int64) int64 { return le(f.whole.Bytes(offset, 4), 0, 4) }

func (f *peFile) take(offset, size int64) []byte {
	f.blanked = append(f.blanked, blob.At(offset, size))
	return f.whole.Bytes(offset, size)
}

func (f *peFile) takeTime(name string, offset int64) {
	f.take(offset, 4)
	f.fields = append(f.fields, field.Unix(name, f.number(offset)))
}

// readDirectories takes the times of the export, resource and debug
// directories, and the id that names the PDB file.
func (f *peFile) readDirectories(optional, end int64) {
	const wideMagic, debugIndex, debugSize, mostDebug, codeView, reproducible = 0x20b, 6, 28, 16, 2, 16
	directories := optional + 96
	if f.number(optional)&0xffff == wideMagic {
		directories += 16
	}
	locate := func(index int64) (offset, size int64) {
		entry := directories + 8*index
		for _, s := range f.sections {
			if within := f.number(entry) - int64(s.VirtualAddress); entry+8 <= end && within >= 0 && within < int64(s.SizeOfRawData) {
				return int64(s.PointerToRawData) + within, f.number(entry + 4)
			}
		}
		return 0, 0
	}
	for index, name := range []string{0: "export time", 2: "resource time"} {
		if offset, size := locate(int64(index)); name != "" && size > 0 {
			f.takeTime(name, offset+4)
		}
	}
	var ids []field.Field
	hashed := false
	offset, size := locate(debugIndex)
	for i := range min(size/debugSize, mostDebug) {
		entry := offset + i*debugSize
		f.takeTime(fmt.Sprintf("debug time %d", i+1), entry+4)
		switch kind, data := f.number(entry+12), f.number(entry+24); {
		case kind == codeView && string(f.whole.Bytes(data, 4)) == "RSDS" && ids == nil:
			ids = append(ids, field.Hex(field.BuildID, f.take(data+4, 16)).AsDerived())
		case kind == reproducible:
			hashed = true
		}
	}
	for i := range f.fields {
		// A linker asked for reproducible output writes a hash in place of each time.
		f.fields[i].Derived = hashed && !f.fields[i].Time.IsZero()
	}
	f.fields = append(f.fields, ids...)
}
