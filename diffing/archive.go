package diffing

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
	"github.com/sandrepro/sandrepro/diffing/internal/formats"
)

type member = formats.Member

// restName stands for the bytes of a container that belong to no member.
const restName = "(other bytes)"

// archiveWalk reads two archives in step, once. A member whose counterpart has
// not come yet waits for it.
type archiveWalk struct {
	c        *comparison
	at       location
	listings [2]formats.Listing
	current  [2]*member
	read     [2]int
	waiting  [2]map[string][]*member
	// parked holds the content of waiting members of a stream, and held
	// that of the pair being compared.
	parked, held *spools
	order        memberOrder
	derived      []Difference
}

func (c *comparison) compareArchives(at location, format formats.Format, sources [2]formats.Source) error {
	at = at.in(Format(format.Name))
	w := archiveWalk{c: c, at: at, parked: c.newSpools(), held: c.newSpools(), waiting: [2]map[string][]*member{{}, {}}}
	defer w.parked.reset()
	defer w.held.reset()
	defer func() {
		for _, list := range w.listings {
			if list.Decoder != nil {
				release(list.Decoder)
			}
		}
	}()
	before := c.found
	err := onBothSides(sources[0].Whole.Size > blob.ChunkSize, func(side int) (err error) {
		sources[side].Budget = &c.budgets[side]
		if w.listings[side], err = format.List(sources[side]); err != nil {
			return err
		}
		return w.advance(side)
	})
	for err == nil && (w.current[0] != nil || w.current[1] != nil) {
		err = w.step()
	}
	if err == nil {
		err = w.pairLeftovers()
	}
	if err != nil {
		return err
	}
	if d, differs := w.order.difference(); differs {
		c.add(at, d)
	}
	c.compareFields(at, w.listings[0].Fields, w.listings[1].Fields, c.found > before)
	if c.found > before {
		for _, d := range w.derived {
			d.Follows = true
			c.add(location{inside: d.Inside, format: at.format}, d)
		}
	}
	return w.compareRest()
}

func (w *archiveWalk) advance(side int) (err error) {
	if w.current[side], err = w.listings[side].Next(); err != nil || w.current[side] == nil {
		return err
	}
	w.current[side].Position = w.read[side]
	w.read[side]++
	return w.c.budgets[side].CountMembers(1)
}

// step disposes of the current member of one side or both.
func (w *archiveWalk) step() error {
	for side, m := range w.current {
		if m == nil || len(w.waiting[1-side][m.Name]) == 0 {
			continue
		}
		var pair [2]*member
		pair[side], pair[1-side] = m, w.takeWaiting(1-side, m.Name)
		w.order.add(pair[0], pair[1])
		if err := w.comparePair(pair[0], pair[1]); err != nil {
			return err
		}
		var errs [2]error
		errs[side] = w.advance(side)
		return eitherSide(errs[0], errs[1])
	}
	a, b := w.current[0], w.current[1]
	if a != nil && b != nil && a.Name == b.Name {
		// With nothing waiting, this pair cannot be out of order with any other.
		if len(w.waiting[0])+len(w.waiting[1]) > 0 {
			w.order.add(a, b)
		}
		if err := w.comparePair(a, b); err != nil {
			return err
		}
		return eitherSide(w.advance(0), w.advance(1))
	}
	return eitherSide(w.park(0), w.park(1))
}

func (w *archiveWalk) takeWaiting(side int, name string) *member {
	queue := w.waiting[side][name]
	if w.waiting[side][name] = queue[1:]; len(queue) == 1 {
		delete(w.waiting[side], name)
	}
	return queue[0]
}

// park makes a side's current member wait, and moves on.
func (w *archiveWalk) park(side int) (err error) {
	m := w.current[side]
	if m == nil {
		return nil
	}
	if m.Stream != nil {
		if m.Stored, err = w.parked[side].Add(m.Stream); err != nil {
			return err
		}
		m.Stream = nil
	}
	w.waiting[side][m.Name] = append(w.waiting[side][m.Name], m)
	return w.advance(side)
}

func (w *archiveWalk) comparePair(a, b *member) error {
	at := w.at.member(a.Name)
	before := w.c.found
	if a.Derived && b.Derived {
		if !w.c.equal(a.Stored, b.Stored) {
			d := w.c.partingPoint(a.Stored, b.Stored)
			d.Inside = at.inside
			w.derived = append(w.derived, d)
		}
	} else if err := w.compareMemberContent(at, a, b); err != nil {
		return err
	}
	w.c.compareFields(at, a.Fields, b.Fields, w.c.found > before)
	w.c.compareFields(at, setID(a), setID(b), true)
	return nil
}

// setID returns the mode and owner of a file that runs with its owner's rights. Their own
// fields cannot tell, since like changes of files and folders are folded into one.
func setID(m *member) []field.Field {
	if mode := m.Field(string(FieldMode)); mode >= "2000" && m.Type() != "directory" {
		return []field.Field{field.Text(FieldSetID, mode+" "+m.Field(string(FieldOwner))).AsDerived()}
	}
	return nil
}

func (w *archiveWalk) compareMemberContent(at location, a, b *member) error {
	streamed := a.Stream != nil || b.Stream != nil
	compareUnequal := w.c.compareUnequal
	if a.Name == "" {
		compareUnequal = w.c.compareContent
	}
	if !streamed && a.Unpack == nil && b.Unpack == nil {
		if !w.c.equal(a.Stored, b.Stored) {
			compareUnequal(at, a.Stored, b.Stored)
		}
		return nil
	}
	packed := !streamed && a.Stored.Size > 0 && b.Stored.Size > 0
	if packed && (a.Unpack == nil) == (b.Unpack == nil) && w.c.equal(a.Stored, b.Stored) {
		return nil
	}
	equal, err := w.holdUnequal(a, b)
	switch {
	case err != nil && packed && !errors.As(err, new(blob.LimitError)):
		// The other members can still be read.
		w.c.compareContent(at.noting(fmt.Sprintf("compared as stored: damaged on %v", err)), a.Stored, b.Stored)
	case err != nil:
		return err
	case !equal:
		compareUnequal(at, w.held[0].Content(), w.held[1].Content())
	case packed && a.Field(field.Compression) == b.Field(field.Compression):
		w.c.add(at, recompressed(a.Stored, b.Stored))
	}
	return nil
}

func (w *archiveWalk) holdUnequal(a, b *member) (equal bool, err error) {
	var content [2]io.Reader
	var errs [2]error
	for side, m := range [2]*member{a, b} {
		var r io.ReadCloser
		if r, errs[side] = m.Open(); errs[side] == nil {
			defer release(r)
		}
		content[side] = r
	}
	if err := eitherSide(errs[0], errs[1]); err != nil {
		return false, err
	}
	return w.held.holdUnequal(content[0], content[1])
}

// release closes something that was only read, which cannot lose data.
func release(c io.Closer) { _ = c.Close() }

func (w *archiveWalk) compareRest() error {
	if w.listings[0].Rest == nil || w.listings[1].Rest == nil {
		return nil
	}
	a, errA := w.listings[0].Rest()
	b, errB := w.listings[1].Rest()
	if err := eitherSide(errA, errB); err != nil {
		return err
	}
	w.c.compareTrailing(w.at, a, b)
	return nil
}

// compareTrailing compares what belongs to no member, without its padding. Another
// archive may follow, as in an initramfs, and needs its last zeros.
func (c *comparison) compareTrailing(at location, a, b blob.Blob) {
	if _, open := sharedFormat(a, b); open == nil && max(a.Size, b.Size) <= windowSize {
		a, b = blob.Of(bytes.TrimRight(a.Load(nil), "\x00")), blob.Of(bytes.TrimRight(b.Load(nil), "\x00"))
	}
	c.compare(at.member(restName), a, b)
}

// pairLeftovers pairs the members that are still waiting by content, and
// records the others as being on one side only.
func (w *archiveWalk) pairLeftovers() error {
	var left [2][]*member
	for side := range left {
		left[side] = slices.Concat(slices.Collect(maps.Values(w.waiting[side]))...)
		slices.SortFunc(left[side], func(a, b *member) int { return cmp.Compare(a.Position, b.Position) })
	}
	pairs, err := w.c.pairByContent(left)
	if err != nil {
		return err
	}
	for _, pair := range pairs {
		a, b := pair[0], pair[1]
		switch {
		case b == nil:
			w.c.add(w.at.member(a.Name), onOneSide(OnlyFirst, a.Name))
		case a == nil:
			w.c.add(w.at.member(b.Name), onOneSide(OnlySecond, b.Name))
		default:
			if err := w.compareRenamed(a, b); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *archiveWalk) compareRenamed(a, b *member) error {
	if err := w.comparePair(a, b); err != nil {
		return err
	}
	d := renamed(a.Name, b.Name)
	// If nothing else differs, the archive falls back to its bytes.
	d.Follows = isNamedByDigest(a.Name) && isNamedByDigest(b.Name)
	w.c.add(w.at.member(a.Name), d)
	return nil
}

func renamed(first, second string) Difference {
	return fieldDifference(field.Text(FieldName, first), field.Text(FieldName, second))
}

// onOneSide gives the name as that side's data, since a name can leak too.
func onOneSide(kind Kind, name string) Difference {
	side := Side{Data: []byte(name), End: len(name)}
	if kind == OnlyFirst {
		return Difference{Kind: kind, First: side}
	}
	return Difference{Kind: kind, Second: side}
}

// orderShown is how many names show each side's order.
const orderShown = 8

// memberOrder holds the positions of members that both archives have.
type memberOrder []orderedMember

type orderedMember struct {
	name     string
	position [2]int
}

func (o *memberOrder) add(a, b *member) {
	*o = append(*o, orderedMember{a.Name, [2]int{a.Position, b.Position}})
}

// difference shows both orders from the place where they part, and counts the
// members that are in another place.
func (o memberOrder) difference() (d Difference, differs bool) {
	var names [2][]string
	for side := range names {
		slices.SortFunc(o, func(x, y orderedMember) int { return cmp.Compare(x.position[side], y.position[side]) })
		for _, m := range o {
			names[side] = append(names[side], m.name)
		}
	}
	first, moved := len(o), 0
	for i := range o {
		if names[0][i] != names[1][i] {
			first = min(first, i)
			moved++
		}
	}
	show := func(side int) Side {
		data := []byte(strings.Join(names[side][first:min(first+orderShown, len(o))], "\n"))
		return Side{Data: data, End: len(data)}
	}
	return Difference{Kind: Metadata, Field: FieldMemberOrder, Reordered: true, Count: moved, First: show(0), Second: show(1)}, moved > 0
}
