package diffing

import (
	"debug/elf"
	"fmt"
	"io"
	"strings"
)

// elfFile is one side of an ELF pair.
type elfFile struct {
	*elf.File
	whole blob
	side  int
}

// sectionPair is a section and its namesake; one of them may be nil.
type sectionPair struct {
	name string
	a, b *elf.Section
}

func openELF(whole blob, side int) (f elfFile, err error) {
	// The library's documentation warns that malformed files may panic it.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	f = elfFile{whole: whole, side: side}
	if f.File, err = elf.NewFile(whole.reader()); err != nil {
		return f, err
	}
	var total int64
	for _, s := range f.Sections {
		if s.Type != elf.SHT_NOBITS && s.Type != elf.SHT_NULL && !whole.holds(int64(s.Offset), int64(s.FileSize)) {
			return f, fmt.Errorf("section %s lies outside the file", s.Name)
		}
		if total += f.stored(s).size; total > whole.size {
			return f, fmt.Errorf("section %s overlaps others", s.Name)
		}
	}
	return f, nil
}

// stored returns a section's bytes as they are in the file.
func (f elfFile) stored(s *elf.Section) blob {
	if s.Type == elf.SHT_NOBITS || s.Type == elf.SHT_NULL {
		return blob{}
	}
	return f.whole.slice(int64(s.Offset), int64(s.FileSize))
}

func isCompressed(s *elf.Section) bool {
	return s.Flags&elf.SHF_COMPRESSED != 0 || strings.HasPrefix(s.Name, ".zdebug")
}

// elfComparison compares two ELF files section by section.
type elfComparison struct {
	*comparison
	at     place
	a, b   elfFile
	shifts *addressShifts
	held   *spools
	linked [2]*indexedSymbols
}

func (c *comparison) compareELF(at place, a, b blob) error {
	x, errA := openELF(a, 0)
	y, errB := openELF(b, 1)
	if err := eitherSide(errA, errB); err != nil {
		return err
	}
	if len(x.Sections) == 0 || len(y.Sections) == 0 {
		c.compareContent(at, a, b)
		return nil
	}
	if err := eitherSide(c.countMembers(0, len(x.Sections)), c.countMembers(1, len(y.Sections))); err != nil {
		return err
	}
	e := elfComparison{comparison: c, at: at.in(ELF), a: x, b: y, held: c.newSpools()}
	defer e.held.reset()
	before := c.found
	pairs, order := pairSections(x, y)
	differing := e.sortSections(pairs)
	e.shifts = e.findShifts(pairs, differing[roleContent])
	if d, differs := order.difference(); differs {
		c.add(e.at, d)
	}
	c.compare(e.at.member(restName), x.rest(), y.rest())
	// Each role is looked at once it is known whether an earlier one explains it.
	for role, sections := range differing {
		explained := c.found > before
		for _, p := range sections {
			if err := e.compareSection(p, sectionRole(role), explained); err != nil {
				return err
			}
		}
	}
	explained := c.found > before
	for _, p := range pairs {
		if p.a != nil && p.b != nil && p.a.SectionHeader != p.b.SectionHeader {
			c.compareFields(e.at.member(p.name), sectionFields(p.a), sectionFields(p.b), explained)
		}
	}
	c.compareFields(e.at, x.fields(), y.fields(), explained)
	return nil
}

// sortSections records the sections that were added, removed or renamed, and
// returns by their roles those whose stored bytes differ.
func (e *elfComparison) sortSections(pairs []sectionPair) (differing [roleCount][]sectionPair) {
	for _, p := range pairs {
		at := e.at.member(p.name)
		if p.a != nil && p.b != nil && p.name != p.b.Name {
			e.add(at, renamed(p.name, p.b.Name))
		}
		switch {
		case p.b == nil:
			e.add(at, onOneSide(OnlyFirst, p.name))
		case p.a == nil:
			e.add(at, onOneSide(OnlySecond, p.name))
		case p.a.Type == elf.SHT_NOBITS && p.b.Type == elf.SHT_NOBITS && p.name != ".relro_padding": // its size is all its content
			e.compareFields(at, []field{numberField(FieldSize, p.a.Size)}, []field{numberField(FieldSize, p.b.Size)}, false)
		case !e.equal(e.a.stored(p.a), e.b.stored(p.b)):
			differing[roleOf(p.a)] = append(differing[roleOf(p.a)], p)
		}
	}
	return differing
}

// compareSection compares a section whose stored bytes differ. explained says
// whether the file has another difference that this one could follow from.
func (e *elfComparison) compareSection(p sectionPair, role sectionRole, explained bool) error {
	at := e.at.member(p.name)
	a, b := e.a.stored(p.a), e.b.stored(p.b)
	if isCompressed(p.a) || isCompressed(p.b) {
		equal, err := e.held.holdUnequal(e.expand(e.a, p.a), e.expand(e.b, p.b))
		if err != nil {
			return err
		}
		if equal {
			e.add(at, recompressed(a, b))
			return nil
		}
		a, b = e.held[0].content(), e.held[1].content()
	}
	before := e.found
	if role == roleTable {
		e.compareTable(at, p)
	}
	switch {
	case role == roleIdentity:
		e.compareIdentity(at, a, b, explained)
	case role == roleTable && (explained || e.found > before):
		d := e.partingPoint(a, b)
		d.Follows = true
		e.add(at, d)
	case role == roleDebug:
		e.compareBinary(at, a, b, binaryRules{minString: 2 * minString, table: true})
		if !explained && e.found == before {
			e.compareBinary(at, a, b, binaryRules{minString: 2 * minString})
		}
	case p.name == goBuildInfo && e.compareGoBuildInfo(at, a, b):
	default:
		if _, open := sharedFormat(a, b); open != nil && p.a.Flags&elf.SHF_EXECINSTR == 0 {
			e.compareUnequal(at, a, b)
		} else {
			e.compareBinary(at, a, b, e.shifts.rulesFor(p))
		}
	}
	return nil
}

func (e *elfComparison) expand(f elfFile, s *elf.Section) io.Reader {
	if !isCompressed(s) {
		return f.stored(s).reader()
	}
	return meter{s.Open(), e.comparison, f.side}
}

func sectionFields(s *elf.Section) []field {
	return []field{
		textField(FieldType, s.Type.String()),
		textField("flags", s.Flags.String()),
		textField(FieldLayout, fmt.Sprintf("%d bytes at %#x, address %#x, aligned to %d, link %d, info %d", s.Size, s.Offset, s.Addr, s.Addralign, s.Link, s.Info)).asDerived(),
	}
}

func (f elfFile) fields() []field {
	var layout, kinds strings.Builder
	fmt.Fprintf(&layout, "entry %#x", f.Entry)
	for _, p := range f.Progs {
		fmt.Fprintf(&layout, ", %#x+%#x at %#x+%#x", p.Off, p.Filesz, p.Vaddr, p.Memsz)
		fmt.Fprintf(&kinds, "%v %v, ", p.Type, p.Flags)
	}
	return []field{
		textField("target", fmt.Sprint(f.Class, f.Data, f.OSABI, f.ABIVersion, f.Type, f.Machine)),
		textField("segments", strings.TrimSuffix(kinds.String(), ", ")),
		textField(FieldLayout, layout.String()).asDerived(),
	}
}

// rest returns what lies outside the headers and sections, such as a signature.
func (f elfFile) rest() blob {
	header := f.whole.read(0, 64)
	// Where the header keeps its tables' offsets and entry sizes depends on the class.
	word, sizes := func(i int) int64 { return int64(f.ByteOrder.Uint64(header[32+8*i:])) }, 52
	if f.Class == elf.ELFCLASS32 {
		word, sizes = func(i int) int64 { return int64(f.ByteOrder.Uint32(header[28+4*i:])) }, 40
	}
	half := func(i int) int64 { return int64(f.ByteOrder.Uint16(header[sizes+2*i:])) }
	covered := []extent{{0, half(0)}, {word(0), half(1) * int64(len(f.Progs))}, {word(1), half(3) * int64(len(f.Sections))}}
	for _, s := range f.Sections {
		if size := f.stored(s).size; size > 0 {
			covered = append(covered, extent{int64(s.Offset), size})
		}
	}
	return uncovered(f.whole, covered)
}
