package diffing

import (
	"bytes"
	"debug/elf"
	"fmt"
	"iter"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// maxTable bounds a table of symbols, names or relocations that is read into
// memory to find the changes in it that follow from no other.
const maxTable = 32 << 20

// maxName bounds a name that is read from a file.
const maxName = 4096

type symbol struct {
	name        []byte
	info, other byte
	section     elf.SectionIndex
	value, size uint64
}

// table is a section that holds entries of one size.
type table struct {
	elfFile
	data      []byte
	entrySize int
}

// tableOf gives no entries for a section that is missing or too large.
func (f elfFile) tableOf(s *elf.Section, entrySize int) table {
	t := table{elfFile: f, entrySize: entrySize}
	if s != nil && s.FileSize <= maxTable && !isCompressed(s) {
		t.data = f.stored(s).Load(nil)
	}
	return t
}

func (t table) len() int { return len(t.data) / t.entrySize }

func (f elfFile) wordSize() int {
	if f.Class == elf.ELFCLASS32 {
		return 4
	}
	return 8
}

// word returns the nth address-sized number of an entry.
func (t table) word(entry, n int) uint64 {
	data := t.data[entry*t.entrySize+n*t.wordSize():]
	if t.Class == elf.ELFCLASS32 {
		return uint64(t.ByteOrder.Uint32(data))
	}
	return t.ByteOrder.Uint64(data)
}

func (f elfFile) section(index uint32) *elf.Section {
	if index == 0 || int64(index) >= int64(len(f.Sections)) {
		return nil
	}
	return f.Sections[index]
}

// symbolTable reads symbols on demand. The library's copies every name, which
// damaged offsets can make arbitrarily large.
type symbolTable struct {
	table
	names []byte
}

func (f elfFile) symbolsOf(s *elf.Section) symbolTable {
	t := symbolTable{table: f.tableOf(s, 8+2*f.wordSize())}
	if s != nil {
		t.names = f.tableOf(f.section(s.Link), 1).data
	}
	return t
}

func (t symbolTable) at(i int) symbol {
	if i >= t.len() {
		return symbol{}
	}
	entry := t.data[i*t.entrySize:]
	rest := entry[4:]
	if t.Class == elf.ELFCLASS32 {
		rest = entry[12:]
	}
	name, _, _ := bytes.Cut(blob.Of(t.names).Bytes(int64(t.ByteOrder.Uint32(entry)), maxName), []byte{0})
	return symbol{name, rest[0], rest[1], elf.SectionIndex(t.ByteOrder.Uint16(rest[2:])), t.word(i, 1), t.word(i, 2)}
}

// index maps the hash of each name to its symbol, or to -1 if several have it.
func (t symbolTable) index() map[uint64]int32 {
	index := make(map[uint64]int32, t.len())
	for i := range t.len() {
		key := hashOf(t.at(i).name)
		if _, repeated := index[key]; repeated {
			index[key] = -1
		} else {
			index[key] = int32(i)
		}
	}
	return index
}

// describe leaves out a symbol's address and size, which move with the content.
func (s symbol) describe() string {
	text := fmt.Sprint(elf.ST_BIND(s.info), " ", elf.ST_TYPE(s.info), " ", elf.ST_VISIBILITY(s.other))
	switch {
	case s.section == elf.SHN_UNDEF:
		return text + ", undefined"
	case s.section == elf.SHN_ABS && !bytes.HasPrefix(s.name, []byte("_")): // linkers give such names to sizes and addresses
		return fmt.Sprintf("%s, value %d", text, s.value)
	}
	return text
}

// compareTable records the changes of a table that no shifted content explains.
func (e *elfComparison) compareTable(at location, p sectionPair) {
	var name Field
	var changes iter.Seq2[string, string]
	switch p.a.Type {
	case elf.SHT_SYMTAB, elf.SHT_DYNSYM:
		name, changes = "symbol", changedSymbols(e.a.symbolsOf(p.a), e.b.symbolsOf(p.b))
	case elf.SHT_REL, elf.SHT_RELA:
		name, changes = "relocation", e.changedRelocations(p)
	default:
		return
	}
	var set changeSet
	for first, second := range changes {
		e.addChange(at, &set, func() Difference { return fieldDifference(field.Text(name, first), field.Text(name, second)) })
	}
}

// changedSymbols pairs symbols by name. One that was added or renamed shows in
// the table of names.
func changedSymbols(a, b symbolTable) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		inA, inB := a.index(), b.index()
		for i := range a.len() {
			x := a.at(i)
			key := hashOf(x.name)
			j, shared := inB[key]
			if !shared || j < 0 || inA[key] < 0 {
				continue
			}
			y := b.at(int(j))
			if x.info == y.info && x.other == y.other && x.section == y.section && x.section != elf.SHN_ABS {
				continue
			}
			if first, second := x.describe(), y.describe(); first != second && !yield(string(x.name)+": "+first, string(y.name)+": "+second) {
				return
			}
		}
	}
}

// isLabel reports whether a symbol only stands for an address: a section's, or
// one that a compiler numbered.
func (s symbol) isLabel() bool {
	return len(s.name) == 0 || elf.ST_TYPE(s.info) == elf.STT_SECTION || bytes.HasPrefix(s.name, []byte(".L"))
}
