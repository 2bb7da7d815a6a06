package diffing

import (
	"debug/elf"
	"fmt"
	"iter"
	"slices"
)

// relocation says that a place in a section refers to a symbol.
type relocation struct {
	site
	symbol symbol
	addend int64
}

type site struct {
	section string
	offset  uint64
}

func (r relocation) String() string {
	return fmt.Sprintf("%s+%#x: %s%+d", r.section, r.offset, r.symbol.name, r.addend)
}

// relocations yields those of a table that refer to a named symbol from one of
// the given sections.
func (f elfFile) relocations(s *elf.Section, symbols symbolTable, holders []*elf.Section) iter.Seq[relocation] {
	words, typeBits := 2, 32
	if s.Type == elf.SHT_RELA {
		words = 3
	}
	if f.Class == elf.ELFCLASS32 {
		typeBits = 8
	}
	t := f.tableOf(s, words*f.wordSize())
	return func(yield func(relocation) bool) {
		for i := range t.len() {
			r := relocation{site: site{offset: t.word(i, 0)}, symbol: symbols.at(int(t.word(i, 1) >> typeBits))}
			if r.symbol.isLabel() {
				continue
			}
			k := slices.IndexFunc(holders, func(h *elf.Section) bool { return r.offset-h.Addr < h.Size })
			if k < 0 {
				continue
			}
			r.section, r.offset = holders[k].Name, r.offset-holders[k].Addr
			if s.Type == elf.SHT_RELA {
				r.addend = int64(t.word(i, 2))
			}
			if !yield(r) {
				return
			}
		}
	}
}

// steadyHolders returns each side's sections that a table applies to and in
// which nothing has moved, so that one offset is one place.
func (e *elfComparison) steadyHolders(p sectionPair) (a, b []*elf.Section) {
	const most = 64
	if e.a.Type == elf.ET_REL {
		x, y := e.a.section(p.a.Info), e.b.section(p.b.Info)
		if x != nil && y != nil && roleOf(x) == roleContent && e.equal(e.a.stored(x), e.b.stored(y)) {
			return []*elf.Section{x}, []*elf.Section{y}
		}
		return nil, nil
	}
	// A program's tables of pointers change with every shift, so their size must do.
	for i, x := range e.a.Sections[:min(len(e.a.Sections), most)] {
		y := e.b.section(uint32(i))
		if isLoaded(sectionPair{a: x, b: y}) && x.Type != elf.SHT_NOBITS && x.Name == y.Name && x.Size == y.Size && roleOf(x) == roleContent {
			a, b = append(a, x), append(b, y)
		}
	}
	return a, b
}

// changedRelocations yields the places that refer to another symbol, or to
// another part of it. A symbol that one side lacks was merely renamed.
func (e *elfComparison) changedRelocations(p sectionPair) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		holdersA, holdersB := e.steadyHolders(p)
		if len(holdersA) == 0 {
			return
		}
		a, b := e.symbols(e.a, p.a.Link), e.symbols(e.b, p.b.Link)
		others := map[site][]relocation{}
		for y := range e.b.relocations(p.b, b.symbolTable, holdersB) {
			others[y.site] = append(others[y.site], y)
		}
		for x := range e.a.relocations(p.a, a.symbolTable, holdersA) {
			queue := others[x.site]
			if len(queue) == 0 {
				continue
			}
			y := queue[0]
			others[x.site] = queue[1:]
			// The end of a string moves as the string grows.
			same := string(x.symbol.name) == string(y.symbol.name) && (x.addend == y.addend || x.symbol.size != y.symbol.size)
			if !same && b.has(x.symbol) && a.has(y.symbol) && !yield(x.String(), y.String()) {
				return
			}
		}
	}
}

// indexedSymbols is a side's symbol table, kept since an object may have
// thousands of relocation tables that share it.
type indexedSymbols struct {
	symbolTable
	link   uint32
	byName map[uint64]int32
}

func (e *elfComparison) symbols(f elfFile, link uint32) *indexedSymbols {
	if known := e.linked[f.side]; known == nil || known.link != link {
		t := f.symbolsOf(f.section(link))
		e.linked[f.side] = &indexedSymbols{t, link, t.index()}
	}
	return e.linked[f.side]
}

func (t *indexedSymbols) has(s symbol) bool {
	_, found := t.byName[hashOf(s.name)]
	return found
}
