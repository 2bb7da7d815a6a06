package diffing

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/sandrepro/sandrepro/internal/align"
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

func (s *addressShifts) sectionAt(side int, address int64) int {
	return slices.IndexFunc(s.sections, func(l loadedSection) bool { return address >= l.extent[side].from && address < l.extent[side].to })
}

// disturbedReference returns the section that a value points to, if it leads
// into a disturbed section or from one to code, and else -1. Linkers shuffle the
// constants there, and jump tables change throughout, so their exact
// counterparts are not known.
func (s *addressShifts) disturbedReference(side int, value, at int64) int {
	const farEnough = 1 << 14 // for a distance to be unlike a count or an id
	if max(value, -value) < farEnough {
		return -1
	}
	source, target := s.sectionAt(side, at), s.sectionAt(side, at+4+value)
	if target == source {
		target = -1 // any middling number is such a distance
	}
	if target < 0 && s.fixed {
		target = s.sectionAt(side, value)
	}
	if source >= 0 && target >= 0 && (s.sections[target].disturbed || s.sections[source].disturbed && s.sections[target].code) {
		return target
	}
	return -1
}

// onlyReferences reports whether a range holds nothing but zeros and such values.
func (s *addressShifts) onlyReferences(side int, data []byte, within span, start int64) bool {
	for i := within.from &^ 3; i < within.to; i += 4 {
		word := data[i:min(i+4, len(data))]
		if len(bytes.Trim(data[max(i, within.from):min(i+4, within.to)], "\x00")) > 0 &&
			(len(word) < 4 || s.disturbedReference(side, s.number(word), start+int64(i)) < 0) {
			return false
		}
	}
	return true
}

// explains reports whether the value x at one address became y at another
// only because something moved or changed its length.
func (s *addressShifts) explains(x, y, atX, atY int64) bool {
	if shortest, grew := s.growth[y-x]; grew && x >= shortest && x < shortest+longLine {
		return true
	}
	// Rust stores a constant message's length n as 2n+1.
	if shortest, grew := s.growth[(y-x)/2]; grew && x&y&1 == 1 && x > 2*shortest && x < 2*longLine {
		return true
	}
	// Small numbers are far more often counts than distances.
	if max(x, -x) < 4*addressSlack {
		return false
	}
	if target := s.disturbedReference(0, x, atX); target >= 0 && target == s.disturbedReference(1, y, atY) {
		return true
	}
	return s.sameTarget(x, y) || s.sameTarget(atX+4+x, atY+4+y) ||
		slices.ContainsFunc(s.bases, func(base move) bool { return s.sameTarget(base.from+x, base.from+base.by+y) })
}

func (s *addressShifts) rulesFor(p sectionPair) binaryRules {
	rules := binaryRules{minString: minString, pool: p.a.Flags&elf.SHF_STRINGS != 0}
	if p.a.Type == elf.SHT_STRTAB || rules.pool && !isLoaded(p) {
		rules.minString = 1
		return rules
	}
	if !isLoaded(p) {
		return rules
	}
	code := p.a.Flags&elf.SHF_EXECINSTR != 0
	if code {
		rules.minString = 2 * minString
	}
	rules.follows = func(w window, h align.Hunk) bool { return s.explainsHunk(p, w, h, code) }
	return rules
}

// explainsHunk reports whether a hunk holds only addresses that moved, and padding.
func (s *addressShifts) explainsHunk(p sectionPair, w window, h align.Hunk, code bool) bool {
	n, m := h.Lens()
	if n == m && s.explainsWords(p, w, h, code) {
		return true
	}
	if len(s.growth) == 0 {
		return false
	}
	if !code && s.onlyReferences(0, w.a, span{h.A0, h.A1}, int64(p.a.Addr)+w.offset[0]) &&
		s.onlyReferences(1, w.b, span{h.B0, h.B1}, int64(p.b.Addr)+w.offset[1]) {
		return true
	}
	if n == m {
		return false
	}
	// Padding that grew or shrank may lie right before or after an address.
	common := min(n, m)
	if padding, words := cutHunk(h, h.A1-common, h.B1-common); isPadding(w, padding) && s.explainsWords(p, w, words, code) {
		return true
	}
	words, padding := cutHunk(h, h.A0+common, h.B0+common)
	return isPadding(w, padding) && s.explainsWords(p, w, words, code)
}

// cutHunk cuts h in two at a position on each side.
func cutHunk(h align.Hunk, a, b int) (before, after align.Hunk) {
	return align.Hunk{A0: h.A0, A1: a, B0: h.B0, B1: b}, align.Hunk{A0: a, A1: h.A1, B0: b, B1: h.B1}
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
