package diffing

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

func peHeaderOffset(head []byte) int64 { return int64(little.Uint32(head[0x3c:])) }

func isPE(head []byte, whole blob) bool {
	return len(head) >= 0x40 && string(head[:2]) == "MZ" && string(whole.read(peHeaderOffset(head), 4)) == "PE\x00\x00"
}

// peFile gathers the times and ids that are strewn over a PE file. They are
// then blanked, so that the sections do not show them again.
type peFile struct {
	whole    blob
	sections []pe.SectionHeader32
	fields   []field
	blanked  []extent
}

func listPE(s source) (listing, error) {
	const fileHeaderSize, sectionHeaderSize, maxSections = 24, 40, 96
	f := &peFile{whole: s.whole}
	start := peHeaderOffset(s.whole.read(0, headSize))
	var header pe.FileHeader
	if binary.Read(s.whole.from(start+4).reader(), little, &header) != nil || header.NumberOfSections > maxSections {
		return listing{}, errors.New("its header is cut short or has too many sections")
	}
	optional := start + fileHeaderSize
	table := optional + int64(header.SizeOfOptionalHeader)
	f.sections = make([]pe.SectionHeader32, header.NumberOfSections)
	if binary.Read(s.whole.from(table).reader(), little, f.sections) != nil {
		return listing{}, io.ErrUnexpectedEOF
	}
	f.takeTime(FieldHeaderTime, start+8)
	f.fields = append(f.fields, textField("target", fmt.Sprintf("machine %#x, characteristics %#x, subsystem and DLL flags %#x",
		header.Machine, header.Characteristics, f.number(optional+68))))
	f.readDirectories(optional, table)
	f.fields = append(f.fields, hexField(FieldChecksum, f.take(optional+64, 4)).asDerived())

	content := blob{file: blankedReader{s.whole.reader(), f.blanked}, size: s.whole.size}
	headers := extent{start, table - start + sectionHeaderSize*int64(len(f.sections))}
	members := []*member{{name: "(headers)", stored: content.slice(start, headers.size), derived: true}}
	covered := []extent{headers}
	var total int64
	for _, section := range f.sections {
		e := extent{int64(section.PointerToRawData), int64(section.SizeOfRawData)}
		if !s.whole.holds(e.offset, e.size) {
			return listing{}, io.ErrUnexpectedEOF
		}
		if total += e.size; total > s.whole.size {
			return listing{}, errors.New("its sections overlap")
		}
		name := string(bytes.TrimRight(section.Name[:], "\x00"))
		members, covered = append(members, &member{name: name, stored: content.slice(e.offset, e.size)}), append(covered, e)
	}
	next := func() (m *member, _ error) {
		if len(members) > 0 {
			m, members = members[0], members[1:]
		}
		return m, nil
	}
	return listing{next: next, fields: f.fields, rest: func() (blob, error) { return uncovered(content, covered), nil }}, nil
}

// number returns the 32 bits at offset, or zero outside the file.
func (f *peFile) number(offset int64) int64 {
	if !f.whole.holds(offset, 4) {
		return 0
	}
	return int64(little.Uint32(f.whole.read(offset, 4)))
}

func (f *peFile) take(offset, size int64) []byte {
	f.blanked = append(f.blanked, extent{offset, size})
	return f.whole.read(offset, size)
}

func (f *peFile) takeTime(name Field, offset int64) {
	f.take(offset, 4)
	f.fields = append(f.fields, unixField(name, f.number(offset)))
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
	for index, name := range []Field{0: "export time", 2: "resource time"} {
		if offset, size := locate(int64(index)); name != "" && size > 0 {
			f.takeTime(name, offset+4)
		}
	}
	var ids []field
	hashed := false
	offset, size := locate(debugIndex)
	for i := range min(size/debugSize, mostDebug) {
		entry := offset + i*debugSize
		f.takeTime(Field(fmt.Sprintf("debug time %d", i+1)), entry+4)
		switch kind, data := f.number(entry+12), f.number(entry+24); {
		case kind == codeView && string(f.whole.read(data, 4)) == "RSDS" && ids == nil:
			ids = append(ids, hexField(FieldBuildID, f.take(data+4, 16)).asDerived())
		case kind == reproducible:
			hashed = true
		}
	}
	for i := range f.fields {
		// A linker asked for reproducible output writes a hash in place of each time.
		f.fields[i].derived = hashed && !f.fields[i].time.IsZero()
	}
	f.fields = append(f.fields, ids...)
}

// blankedReader reads zeros within some extents.
type blankedReader struct {
	file    io.ReaderAt
	blanked []extent
}

func (r blankedReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(p, offset)
	for _, e := range r.blanked {
		if from, to := max(e.offset-offset, 0), min(e.offset+e.size-offset, int64(n)); from < to {
			clear(p[from:to])
		}
	}
	return n, err
}
