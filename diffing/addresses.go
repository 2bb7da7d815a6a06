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
		if (p.name == ".rodata" || p.name == ".text" || p.name == ".go.type") && len(s.bases) < 3 {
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
	e.eachWindow(e.a.stored(p.a), e.b.stored(p.b), align.Bytes, func(w window) {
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
		slices.ContainsFunc(s.bases, func(base move) bool { return x > 0 && s.sameTarget(base.from+x, base.from+base.by+y) })
}

func (s *addressShifts) rulesFor(p sectionPair) binaryRules {
	rules := binaryRules{minString: minString}
	if !isLoaded(p) {
		return rules
	}
	code := p.a.Flags&elf.SHF_EXECINSTR != 0
	if code {
		rules.minString = 2 * minString
	}
	rules.follows = func(w window, h align.Hunk) bool {
		if n, m := h.Lens(); n != m {
			return len(s.growth) > 0 && isPadding(w, h)
		}
		startA, startB := int64(p.a.Addr)+w.offset[0], int64(p.b.Addr)+w.offset[1]
		// Each differing byte must lie in a 32-bit word that is explained.
		for i, shift := h.A0, h.B0-h.A0; i < h.A1; {
			if w.a[i] == w.b[i+shift] {
				i++
				continue
			}
			word := i
			for ; word > i-4; word-- {
				if min(word, word+shift) >= 0 && word+4 <= len(w.a) && word+shift+4 <= len(w.b) && (code || !endsString(w.a, word)) &&
					s.explains(s.number(w.a[word:]), s.number(w.b[word+shift:]), startA+int64(word), startB+int64(word+shift)) {
					break
				}
			}
			if word == i-4 {
				return false
			}
			i = word + 4
		}
		return true
	}
	return rules
}

func (s *addressShifts) number(data []byte) int64 { return int64(int32(s.order.Uint32(data))) }

// endsString reports whether the byte at i continues a string, whose last
// characters and terminator would otherwise read as a small number.
func endsString(data []byte, i int) bool {
	return isPrintable(data[i]) && printableRun(data, span{i, i}, span{i - minString, i}).from == i-minString
}
