package diffing

import (
	"debug/elf"
	"fmt"
	"io"
	"strings"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// elfFile is one side of an ELF pair.
type elfFile struct {
	*elf.File
	whole blob.Blob
	side  int
}

// sectionPair is a section and its namesake; one of them may be nil.
type sectionPair struct {
	name string
	a, b *elf.Section
}

func openELF(whole blob.Blob, side int) (f elfFile, err error) {
	// The library's documentation warns that malformed files may panic it.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	f = elfFile{whole: whole, side: side}
	if f.File, err = elf.NewFile(whole.Reader()); err != nil {
		return f, err
	}
	var total int64
	for _, s := range f.Sections {
		if s.Type != elf.SHT_NOBITS && s.Type != elf.SHT_NULL && !whole.Holds(int64(s.Offset), int64(s.FileSize)) {
			return f, fmt.Errorf("section %s lies outside the file", s.Name)
		}
		if total += f.stored(s).Size; total > whole.Size {
			return f, fmt.Errorf("section %s overlaps others", s.Name)
		}
	}
	return f, nil
}

// stored returns a section's bytes as they are in the file.
func (f elfFile) stored(s *elf.Section) blob.Blob {
	if s.Type == elf.SHT_NOBITS || s.Type == elf.SHT_NULL {
		return blob.Blob{}
	}
	return f.whole.Slice(int64(s.Offset), int64(s.FileSize))
}

func isCompressed(s *elf.Section) bool {
	return s.Flags&elf.SHF_COMPRESSED != 0 || strings.HasPrefix(s.Name, ".zdebug")
}

// elfComparison compares two ELF files section by section.
type elfComparison struct {
	*comparison
	at     location
	a, b   elfFile
	shifts *addressShifts
	held   *spools
	linked [2]*indexedSymbols
}

func (c *comparison) compareELF(at location, a, b blob.Blob) error {
	x, errA := openELF(a, 0)
	y, errB := openELF(b, 1)
	if err := eitherSide(errA, errB); err != nil {
		return err
	}
	if len(x.Sections) == 0 || len(y.Sections) == 0 {
		c.compareContent(at, a, b)
		return nil
	}
	if err := eitherSide(c.budgets[0].CountMembers(len(x.Sections)), c.budgets[1].CountMembers(len(y.Sections))); err != nil {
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
			e.compareFields(at, []field.Field{field.Number(FieldSize, p.a.Size)}, []field.Field{field.Number(FieldSize, p.b.Size)}, false)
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
		a, b = e.held[0].Content(), e.held[1].Content()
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
		return f.stored(s).Reader()
	}
	return e.budgets[f.side].Meter(s.Open())
}

func sectionFields(s *elf.Section) []field.Field {
	return []field.Field{
		field.Text(FieldType, s.Type.String()),
		field.Text("flags", s.Flags.String()),
		field.Text(FieldLayout, fmt.Sprintf("%d bytes at %#x, address %#x, aligned to %d, link %d, info %d", s.Size, s.Offset, s.Addr, s.Addralign, s.Link, s.Info)).AsDerived(),
	}
}

func (f elfFile) fields() []field.Field {
	var layout, kinds strings.Builder
	fmt.Fprintf(&layout, "entry %#x", f.Entry)
	for _, p := range f.Progs {
		fmt.Fprintf(&layout, ", %#x+%#x at %#x+%#x", p.Off, p.Filesz, p.Vaddr, p.Memsz)
		fmt.Fprintf(&kinds, "%v %v, ", p.Type, p.Flags)
	}
	return []field.Field{
		field.Text("target", fmt.Sprint(f.Class, f.Data, f.OSABI, f.ABIVersion, f.Type, f.Machine)),
		field.Text("segments", strings.TrimSuffix(kinds.String(), ", ")),
		field.Text(FieldLayout, layout.String()).AsDerived(),
	}
}

// rest returns what lies outside the headers and sections, such as a signature.
func (f elfFile) rest() blob.Blob {
	header := f.whole.Bytes(0, 64)
	// Where the header keeps its tables' offsets and entry sizes depends on the class.
	word, sizes := func(i int) int64 { return int64(f.ByteOrder.Uint64(header[32+8*i:])) }, 52
	if f.Class == elf.ELFCLASS32 {
		word, sizes = func(i int) int64 { return int64(f.ByteOrder.Uint32(header[28+4*i:])) }, 40
	}
	half := func(i int) int64 { return int64(f.ByteOrder.Uint16(header[sizes+2*i:])) }
	covered := []blob.Extent{blob.At(0, half(0)), blob.At(word(0), half(1)*int64(len(f.Progs))), blob.At(word(1), half(3)*int64(len(f.Sections)))}
	for _, s := range f.Sections {
		if size := f.stored(s).Size; size > 0 {
			covered = append(covered, blob.At(int64(s.Offset), size))
		}
	}
	return blob.Uncovered(f.whole, covered)
}
