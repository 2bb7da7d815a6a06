package diffing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/sandrepro/sandrepro/diffing/internal/align"
)

// comparison is the state of comparing one pair of files.
type comparison struct {
	ctx context.Context
	// fail ends the comparison with an error that is not the files' fault.
	fail     func(error)
	opts     Options
	members  [2]atomic.Int64
	expanded [2]atomic.Int64
	collector
}

func newComparison(ctx context.Context, opts Options) *comparison {
	ctx, fail := context.WithCancelCause(ctx)
	return &comparison{ctx: ctx, fail: fail, opts: opts, collector: collector{max: opts.withDefaults(0).MaxDifferences}}
}

// place is where in a file the comparison is.
type place struct {
	inside []string
	format Format
	depth  int
	note   string
}

// in returns the same place, seen as a container of the given format.
func (p place) in(format Format) place {
	p.format = format
	return p
}

func (p place) member(name string) place {
	p.inside = append(slices.Clip(p.inside), name)
	return p
}

func (p place) noting(note string) place {
	p.note = note
	return p
}

// name returns the innermost member's name.
func (p place) name() string {
	if len(p.inside) == 0 {
		return ""
	}
	return p.inside[len(p.inside)-1]
}

// compare records how a and b differ, if they do.
func (c *comparison) compare(at place, a, b blob) {
	if !c.equal(a, b) {
		c.compareUnequal(at, a, b)
	}
}

// compareUnequal records at least one difference that follows from no other.
func (c *comparison) compareUnequal(at place, a, b blob) {
	name, open := sharedFormat(a, b)
	if open == nil {
		c.compareContent(at, a, b)
		return
	}
	before := c.found
	var err error = limitError{int64(c.opts.MaxDepth), "nested containers"}
	if at.depth < c.opts.MaxDepth {
		inner := at
		inner.depth++
		err = open(c, inner, a, b)
	}
	var limit limitError
	switch {
	case c.ctx.Err() != nil:
	case errors.As(err, &limit):
		c.leave(at.inside, limit.Error())
		c.firstUnequalByte(at.noting(fmt.Sprintf("%s not compared further: %v", name, limit)), a, b)
	case err != nil:
		c.compareContent(at.noting(fmt.Sprintf("compared as bytes: damaged or unsupported %s on %v", name, err)), a, b)
	case c.found == before:
		c.compareContent(at.noting(fmt.Sprintf("compared as bytes: the %s's members and fields are equal", name)), a, b)
	}
}

// compareContent compares unequal content that is not opened further.
func (c *comparison) compareContent(at place, a, b blob) {
	before := c.found
	if isText(a) && isText(b) {
		c.compareText(at, a, b)
	} else {
		c.compareBinary(at, a, b, binaryRules{minString: minString})
	}
	if c.found == before {
		c.firstUnequalByte(at, a, b)
	}
}

// firstUnequalByte records where a and b part, and looks no further.
func (c *comparison) firstUnequalByte(at place, a, b blob) {
	c.add(at, c.partingPoint(a, b))
}

func (c *comparison) partingPoint(a, b blob) Difference {
	const shown = 16
	offset := c.commonPrefix(a, b)
	start := max(offset-shown, 0)
	w := window{a: a.read(start, 2*shown), b: b.read(start, 2*shown), offset: [2]int64{start, start}}
	return w.binaryDifference(change{Hunk: align.Hunk{A0: int(offset - start), A1: len(w.a), B0: int(offset - start), B1: len(w.b)}})
}
