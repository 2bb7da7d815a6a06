package diffing

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// sectionRole says how far a section's bytes can follow from other sections'.
type sectionRole int

const (
	roleContent  sectionRole = iota // code, data and strings
	roleDebug                       // offsets and addresses, with names and paths among them
	roleTable                       // offsets and addresses only
	roleIdentity                    // a hash of the rest
	roleCount
)

const goBuildInfo = ".go.buildinfo"

func roleOf(s *elf.Section) sectionRole {
	name := strings.Replace(s.Name, ".zdebug_", ".debug_", 1)
	switch name {
	case ".note.gnu.build-id", ".note.go.buildid", ".gnu_debuglink", ".gnu_debugaltlink":
		return roleIdentity
	case ".debug_str", ".debug_line_str", ".debug_gdb_scripts":
		return roleContent
	case ".debug_info", ".debug_line", ".debug_types", ".debug_macro", ".debug_macinfo", ".gopclntab", ".data.rel.ro.gopclntab":
		return roleDebug
	case ".eh_frame", ".eh_frame_hdr", ".sframe", ".got", ".got.plt", ".gdb_index", ".typelink", ".itablink", ".go.module", ".go.fipsinfo", ".note.stapsdt":
		return roleTable
	}
	const relr = 19
	tables := []elf.SectionType{
		elf.SHT_SYMTAB, elf.SHT_DYNSYM, elf.SHT_SYMTAB_SHNDX, elf.SHT_REL, elf.SHT_RELA, relr, elf.SHT_DYNAMIC,
		elf.SHT_HASH, elf.SHT_GNU_HASH, elf.SHT_GNU_VERSYM, elf.SHT_GNU_VERNEED, elf.SHT_GNU_VERDEF, elf.SHT_GROUP,
	}
	if slices.Contains(tables, s.Type) || strings.HasPrefix(name, ".debug_") {
		return roleTable
	}
	return roleContent
}

// pairSections pairs sections by name, namesakes in their order, and then by
// the shape of their names, to which link-time optimisation adds a random id.
func pairSections(a, b elfFile) (pairs []sectionPair, order memberOrder) {
	for _, s := range a.Sections {
		pairs = append(pairs, sectionPair{name: s.Name, a: s})
	}
	taken := make([]bool, len(b.Sections))
	for _, key := range []func(string) string{strings.Clone, nameShape} {
		others := map[string][]int{}
		for i, s := range b.Sections {
			if !taken[i] {
				others[key(s.Name)] = append(others[key(s.Name)], i)
			}
		}
		for i, p := range pairs {
			if p.b != nil {
				continue
			}
			if queue := others[key(p.name)]; len(queue) > 0 {
				pairs[i].b, taken[queue[0]], others[key(p.name)] = b.Sections[queue[0]], true, queue[1:]
				order = append(order, orderedMember{p.name, [2]int{i, queue[0]}})
			}
		}
	}
	for i, s := range b.Sections {
		if !taken[i] {
			pairs = append(pairs, sectionPair{name: s.Name, b: s})
		}
	}
	return pairs, order
}

// compareIdentity records a build id, or the link to a file of debug information.
func (e *elfComparison) compareIdentity(at location, a, b blob.Blob, explained bool) {
	identity := func(content blob.Blob) field.Field {
		const noteHeader = 16 // three numbers, and "GNU" or "Go" padded to four bytes
		data := content.Bytes(0, maxExcerpt)
		switch at.name() {
		case ".note.gnu.build-id":
			return field.Hex(FieldBuildID, blob.Of(data).Bytes(noteHeader, maxExcerpt))
		case ".note.go.buildid":
			return field.Text(FieldBuildID, strings.TrimRight(string(blob.Of(data).Bytes(noteHeader, maxExcerpt)), "\x00"))
		}
		name, sum, _ := bytes.Cut(data, []byte{0})
		return field.Text(FieldDebugLink, string(name)+" "+field.Hex("", bytes.TrimLeft(sum, "\x00")).Value)
	}
	e.compareFields(at, []field.Field{identity(a).AsDerived()}, []field.Field{identity(b).AsDerived()}, explained)
}

// compareGoBuildInfo compares the toolchain version, modules and settings as
// lines. It reports false for the layout before Go 1.18, which holds pointers.
func (e *elfComparison) compareGoBuildInfo(at location, a, b blob.Blob) bool {
	x, y := goBuildText(a), goBuildText(b)
	if x == nil || y == nil || bytes.Equal(x, y) {
		return false
	}
	e.compareText(at, blob.Of(x), blob.Of(y))
	return true
}

func goBuildText(section blob.Blob) []byte {
	const headerSize, inlineFlag, sentinelSize = 32, 2, 16
	data := section.Bytes(0, windowSize)
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte("\xff Go buildinf:")) || data[15]&inlineFlag == 0 {
		return nil
	}
	data = data[headerSize:]
	var parts [2][]byte // the version, then the rest between two sentinels
	for i := range parts {
		size, n := binary.Uvarint(data)
		if n <= 0 || size > uint64(len(data)-n) {
			return nil
		}
		parts[i], data = data[n:n+int(size)], data[n+int(size):]
	}
	return slices.Concat(parts[0], newline, blob.Of(parts[1]).Bytes(sentinelSize, int64(len(parts[1])-2*sentinelSize)))
}
