package diffing

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/sandrepro/sandrepro/diffing/internal/align"
)

// addressSlack allows for references that point a little beside their target:
// past an instruction's operands, or from the start of a jump table.
const addressSlack = 16

// addressShifts knows where the contents of the first program lie in the
// second. With it, a number that changed can be told to be an address that
// moved with its target, or the length of a string that changed, rather than
// a value of its own.
type addressShifts struct {
	order binary.ByteOrder
	// moves is sorted, and covers the first program's sections.
	moves []move
	// changed holds each side's addresses that have no counterpart, sorted.
	changed [2][]move
	// bases are the sections that offsets may count from.
	bases []move
	// sections holds where each loaded section lies on both sides.
	sections []loadedSection
	// fixed is set if the program is not relocated, so that its addresses are large.
	fixed bool
	// growth maps how much a string grew to the shortest length it can have had.
	growth map[int64]int64
}

// move says that addresses from..to lie by further on in the second program.
type move struct{ from, to, by int64 }

// loadedSection is a section's extent on each side.
type loadedSection struct {
	extent [2]move
	// disturbed is set if a string in it changed its length.
	disturbed bool
	code      bool
}

func isLoaded(p sectionPair) bool {
	return p.a != nil && p.b != nil && p.a.Flags&elf.SHF_ALLOC != 0 && !isCompressed(p.a) && !isCompressed(p.b)
}

func (e *elfComparison) findShifts(all, differing []sectionPair) *addressShifts {
	s := &addressShifts{order: e.a.ByteOrder, fixed: e.a.Type == elf.ET_EXEC, growth: map[int64]int64{}}
	// Go counts from its types and its code, 32-bit x86 from its offset table.
	baseSections := []string{".rodata", ".go.type", ".text", ".got.plt"}
	const mostSections = 64
	disturbed := map[*elf.Section]bool{}
	for _, p := range differing {
		if isLoaded(p) {
			disturbed[p.a] = s.addSection(e, p)
		}
	}
	for _, p := range all {
		if !isLoaded(p) {
			continue
		}
		whole := move{int64(p.a.Addr), int64(p.a.Addr + p.a.Size), int64(p.b.Addr - p.a.Addr)}
		if len(s.sections) < mostSections && p.a.Type != elf.SHT_NOBITS {
			second := move{from: int64(p.b.Addr), to: int64(p.b.Addr + p.b.Size)}
			s.sections = append(s.sections, loadedSection{[2]move{whole, second}, disturbed[p.a], p.a.Flags&elf.SHF_EXECINSTR != 0})
		}
		if _, aligned := disturbed[p.a]; !aligned && (p.a.Flags&elf.SHF_TLS == 0 || p.a.Type != elf.SHT_NOBITS) {
			s.moves = append(s.moves, whole, move{whole.to, whole.to, whole.by + int64(p.b.Size-p.a.Size)})
		}
		if slices.Contains(baseSections, p.name) && len(s.bases) < len(baseSections) {
			s.bases = append(s.bases, whole)
		}
	}
	if e.a.Type == elf.ET_REL { // an object's addresses are all in its relocations
		return &addressShifts{order: s.order, growth: s.growth}
	}
	for _, list := range [][]move{s.moves, s.changed[0], s.changed[1]} {
		slices.SortFunc(list, func(x, y move) int { return cmp.Or(cmp.Compare(x.from, y.from), cmp.Compare(x.to, y.to)) })
	}
	return s
}

// addSection reports whether a string in the section changed its length.
func (s *addressShifts) addSection(e *elfComparison, p sectionPair) (disturbed bool) {
	current := move{from: int64(p.a.Addr), by: int64(p.b.Addr - p.a.Addr)}
	e.eachWindow(e.a.stored(p.a), e.b.stored(p.b), windowing{size: windowSize, align: align.Bytes}, func(w window) {
		startA, startB := int64(p.a.Addr)+w.offset[0], int64(p.b.Addr)+w.offset[1]
		for _, h := range w.hunks {
			if n, m := h.Lens(); n != m {
				current.to = startA + int64(h.A0)
				s.moves = append(s.moves, current)
				current = move{from: startA + int64(h.A1), by: startB + int64(h.B1) - startA - int64(h.A1)}
			}
		}
		if p.a.Flags&elf.SHF_EXECINSTR != 0 {
			return
		}
		for _, ch := range (binaryRules{minString: minString}).sort(w).strings {
			s.changed[0] = append(s.changed[0], move{from: startA + int64(ch.A0), to: startA + int64(ch.A1)})
			s.changed[1] = append(s.changed[1], move{from: startB + int64(ch.B0), to: startB + int64(ch.B1)})
			if n, m := align.Trim(w.a, w.b, ch.Hunk).Lens(); n != m && ch.moved == 0 {
				disturbed = true
				s.growth[int64(m-n)] = min(cmp.Or(s.growth[int64(m-n)], windowSize), int64(max(n, minString)))
			}
		}
	})
	current.to = int64(p.a.Addr + p.a.Size)
	s.moves = append(s.moves, current)
	return disturbed
}
