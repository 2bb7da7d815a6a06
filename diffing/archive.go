package diffing

import (
	"errors"
	"fmt"
	"io"
)

// archiveWalk reads two archives in step, once. A member whose counterpart has
// not come yet waits for it.
type archiveWalk struct {
	c        *comparison
	at       place
	listings [2]listing
	current  [2]*member
	read     [2]int
	waiting  [2]map[string][]*member
	// parked holds the content of waiting members of a stream, and held
	// that of the pair being compared.
	parked, held *spools
	order        memberOrder
	derived      []Difference
}

func (c *comparison) compareArchives(at place, list lister, sources [2]source) error {
	w := archiveWalk{c: c, at: at, parked: c.newSpools(), held: c.newSpools(), waiting: [2]map[string][]*member{{}, {}}}
	defer w.parked.reset()
	defer w.held.reset()
	before := c.found
	err := onBothSides(sources[0].whole.size > chunkSize, func(side int) (err error) {
		if w.listings[side], err = list(sources[side]); err != nil {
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
	c.compareFields(at, w.listings[0].fields, w.listings[1].fields, c.found > before)
	if c.found > before {
		for _, d := range w.derived {
			d.Follows = true
			c.add(place{inside: d.Inside, format: at.format}, d)
		}
	}
	return w.compareRest()
}

func (w *archiveWalk) advance(side int) (err error) {
	if w.current[side], err = w.listings[side].next(); err != nil || w.current[side] == nil {
		return err
	}
	w.current[side].position = w.read[side]
	w.read[side]++
	return w.c.countMembers(side, 1)
}

// step disposes of the current member of one side or both.
func (w *archiveWalk) step() error {
	for side, m := range w.current {
		if m == nil || len(w.waiting[1-side][m.name]) == 0 {
			continue
		}
		var pair [2]*member
		pair[side], pair[1-side] = m, w.takeWaiting(1-side, m.name)
		w.order.add(pair[0], pair[1])
		if err := w.comparePair(pair[0], pair[1]); err != nil {
			return err
		}
		var errs [2]error
		errs[side] = w.advance(side)
		return eitherSide(errs[0], errs[1])
	}
	a, b := w.current[0], w.current[1]
	if a != nil && b != nil && a.name == b.name {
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
	if m.stream != nil {
		if m.stored, err = w.parked[side].add(m.stream); err != nil {
			return err
		}
		m.stream = nil
	}
	w.waiting[side][m.name] = append(w.waiting[side][m.name], m)
	return w.advance(side)
}

func (w *archiveWalk) comparePair(a, b *member) error {
	at := w.at.member(a.name)
	before := w.c.found
	if a.derived && b.derived {
		if !w.c.equal(a.stored, b.stored) {
			d := w.c.partingPoint(a.stored, b.stored)
			d.Inside = at.inside
			w.derived = append(w.derived, d)
		}
	} else if err := w.compareMemberContent(at, a, b); err != nil {
		return err
	}
	w.c.compareFields(at, a.fields, b.fields, w.c.found > before)
	return nil
}

func (w *archiveWalk) compareMemberContent(at place, a, b *member) error {
	streamed := a.stream != nil || b.stream != nil
	if !streamed && a.unpack == nil && b.unpack == nil {
		w.c.compare(at, a.stored, b.stored)
		return nil
	}
	packed := !streamed && a.stored.size > 0 && b.stored.size > 0
	if packed && (a.unpack == nil) == (b.unpack == nil) && w.c.equal(a.stored, b.stored) {
		return nil
	}
	equal, err := w.holdUnequal(a, b)
	switch {
	case err != nil && packed && !errors.As(err, new(limitError)):
		// The other members can still be read.
		w.c.compareContent(at.noting(fmt.Sprintf("compared as stored: damaged on %v", err)), a.stored, b.stored)
	case err != nil:
		return err
	case !equal:
		w.c.compareUnequal(at, w.held[0].content(), w.held[1].content())
	case packed && a.field(FieldCompression) == b.field(FieldCompression):
		w.c.add(at, recompressed(a.stored, b.stored))
	}
	return nil
}

func (w *archiveWalk) holdUnequal(a, b *member) (equal bool, err error) {
	var content [2]io.Reader
	var errs [2]error
	for side, m := range [2]*member{a, b} {
		var r io.ReadCloser
		if r, errs[side] = m.open(); errs[side] == nil {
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
	if w.listings[0].rest == nil {
		return nil
	}
	a, errA := w.listings[0].rest()
	b, errB := w.listings[1].rest()
	if err := eitherSide(errA, errB); err != nil {
		return err
	}
	w.c.compare(w.at.member(restName), a, b)
	return nil
}
