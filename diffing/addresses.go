package diffing

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"slices"
	"sort"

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
	// growth maps how much a string grew to the shortest length it can have had.
	growth map[int64]int64
}

// move says that addresses from..to lie by further on in the second program.
type move struct{ from, to, by int64 }

func isLoaded(p sectionPair) bool {
	return p.a != nil && p.b != nil && p.a.Flags&elf.SHF_ALLOC != 0 && !isCompressed(p.a) && !isCompressed(p.b)
}

func (e *elfComparison) findShifts(all, differing []sectionPair) *addressShifts {
	s := &addressShifts{order: e.a.ByteOrder, growth: map[int64]int64{}}
	// Go counts from its types and its code, 32-bit x86 from its offset table.
	baseSections := []string{".rodata", ".go.type", ".text", ".got.plt"}
	aligned := map[*elf.Section]bool{}
	for _, p := range differing {
		if isLoaded(p) {
			aligned[p.a] = true
			s.addSection(e, p)
		}
	}
	for _, p := range all {
		if !isLoaded(p) {
			continue
		}
		whole := move{int64(p.a.Addr), int64(p.a.Addr + p.a.Size), int64(p.b.Addr - p.a.Addr)}
		if !aligned[p.a] && (p.a.Flags&elf.SHF_TLS == 0 || p.a.Type != elf.SHT_NOBITS) {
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

func (s *addressShifts) addSection(e *elfComparison, p sectionPair) {
	current := move{from: int64(p.a.Addr), by: int64(p.b.Addr - p.a.Addr)}
	e.eachWindow(e.a.stored(p.a), e.b.stored(p.b), windowSize, align.Bytes, func(w window) {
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
				s.growth[int64(m-n)] = min(cmp.Or(s.growth[int64(m-n)], windowSize), int64(max(n, minString)))
			}
		}
	})
	current.to = int64(p.a.Addr + p.a.Size)
	s.moves = append(s.moves, current)
}

// near reports whether accept holds for a range at or close to an address.
func near(ranges []move, address int64, accept func(move) bool) bool {
	const most = 8
	end := sort.Search(len(ranges), func(i int) bool { return ranges[i].from > address+addressSlack })
	return slices.ContainsFunc(ranges[max(end-most, 0):end], func(m move) bool { return address <= m.to+addressSlack && accept(m) })
}

// sameTarget reports whether two addresses lead to the same thing.
func (s *addressShifts) sameTarget(a, b int64) bool {
	always := func(move) bool { return true }
	return near(s.moves, a, func(m move) bool { return m.by == b-a }) ||
		near(s.changed[0], a, always) && near(s.changed[1], b, always)
}

// explains reports whether the value x at one address became y at another
// only because something moved or changed its length.
func (s *addressShifts) explains(x, y, atX, atY int64) bool {
	if shortest, grew := s.growth[y-x]; grew && x >= shortest && x < shortest+longLine {
		return true
	}
	// Small numbers are far more often counts than distances.
	if max(x, -x) < 4*addressSlack {
		return false
	}
	return s.sameTarget(x, y) || s.sameTarget(atX+4+x, atY+4+y) ||
		slices.ContainsFunc(s.bases, func(base move) bool { return s.sameTarget(base.from+x, base.from+base.by+y) })
}

func (s *addressShifts) rulesFor(p sectionPair) binaryRules {
	rules := binaryRules{minString: minString, pool: p.a.Flags&elf.SHF_STRINGS != 0}
	if !isLoaded(p) {
		return rules
	}
	code := p.a.Flags&elf.SHF_EXECINSTR != 0
	if code {
		rules.minString = 2 * minString
	}
	rules.follows = func(w window, h align.Hunk) bool {
		shifted := func(h align.Hunk) bool { return s.explainsWords(p, w, h, code) }
		n, m := h.Lens()
		if n == m {
			return shifted(h)
		}
		// Padding that grew or shrank may lie right before or after an address.
		common := min(n, m)
		return len(s.growth) > 0 &&
			(isPadding(w, align.Hunk{A0: h.A0, A1: h.A1 - common, B0: h.B0, B1: h.B1 - common}) &&
				shifted(align.Hunk{A0: h.A1 - common, A1: h.A1, B0: h.B1 - common, B1: h.B1}) ||
				isPadding(w, align.Hunk{A0: h.A0 + common, A1: h.A1, B0: h.B0 + common, B1: h.B1}) &&
					shifted(align.Hunk{A0: h.A0, A1: h.A0 + common, B0: h.B0, B1: h.B0 + common}))
	}
	return rules
}

// explainsWords reports whether each differing byte of a hunk, whose sides
// have one length, lies in a 32-bit word that is explained.
func (s *addressShifts) explainsWords(p sectionPair, w window, h align.Hunk, code bool) bool {
	const wordSize = 4
	shift := h.B0 - h.A0
	explained := func(a, b int) bool {
		return min(a, b) >= 0 && a+wordSize <= len(w.a) && b+wordSize <= len(w.b) && (code || !endsString(w.a, a)) &&
			s.explains(s.number(w.a[a:]), s.number(w.b[b:]), int64(p.a.Addr)+w.offset[0]+int64(a), int64(p.b.Addr)+w.offset[1]+int64(b))
	}
	for i := h.A0; i < h.A1; i++ {
		if w.a[i] == w.b[i+shift] {
			continue
		}
		word := i
		for !explained(word, word+shift) {
			if word--; word == i-wordSize {
				return false
			}
		}
		i = word + wordSize - 1
	}
	return true
}

func (s *addressShifts) number(data []byte) int64 { return int64(int32(s.order.Uint32(data))) }

// endsString reports whether the byte at i continues a string, whose last
// characters and terminator would otherwise read as a small number.
func endsString(data []byte, i int) bool {
	return isPrintable(data[i]) && printableRun(data, span{i, i}, span{i - minString, i}).from == i-minString
}
