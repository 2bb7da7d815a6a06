package diffing

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/codecs"
	"github.com/sandrepro/sandrepro/diffing/internal/formats"
	"github.com/sandrepro/sandrepro/internal/align"
)

// comparison is the state of comparing one pair of files.
type comparison struct {
	ctx context.Context
	// fail ends the comparison with an error that is not the files' fault.
	fail    func(error)
	opts    Options
	budgets [2]blob.Budget
	collector
}

func newComparison(ctx context.Context, opts Options) *comparison {
	ctx, fail := context.WithCancelCause(ctx)
	return &comparison{ctx: ctx, fail: fail, opts: opts, collector: collector{max: opts.withDefaults(0).MaxDifferences}}
}

// location is where in a file the comparison is.
type location struct {
	inside []string
	format Format
	depth  int
	note   string
}

// in returns the same place, seen as a container of the given format.
func (p location) in(format Format) location {
	p.format = format
	return p
}

// member returns the place of a member. A body with no name stays where it is.
func (p location) member(name string) location {
	if name != "" {
		p.inside = append(slices.Clip(p.inside), name)
	}
	return p
}

func (p location) noting(note string) location {
	p.note = note
	return p
}

// name returns the innermost member's name.
func (p location) name() string {
	if len(p.inside) == 0 {
		return ""
	}
	return p.inside[len(p.inside)-1]
}

// compare records how a and b differ, if they do.
func (c *comparison) compare(at location, a, b blob.Blob) {
	if !c.equal(a, b) {
		c.compareUnequal(at, a, b)
	}
}

// compareUnequal records at least one difference that follows from no other.
func (c *comparison) compareUnequal(at location, a, b blob.Blob) {
	name, open := sharedFormat(a, b)
	if open == nil {
		c.compareContent(at, a, b)
		return
	}
	before := c.found
	var err error = blob.LimitError{Limit: int64(c.opts.MaxDepth), Of: "nested containers"}
	if at.depth < c.opts.MaxDepth {
		inner := at
		inner.depth++
		err = open(c, inner, a, b)
	}
	var limit blob.LimitError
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

// opener compares two unequal containers. An error makes the caller fall back
// to their bytes.
type opener func(c *comparison, at location, a, b blob.Blob) error

// sharedFormat returns the format that both sides have, if any. Compression
// is undone even if only one side has it.
func sharedFormat(a, b blob.Blob) (string, opener) {
	headA, headB := a.Bytes(0, formats.HeadSize), b.Bytes(0, formats.HeadSize)
	if codec := cmp.Or(codecOf(headA), codecOf(headB)); codec != nil && a.Size > 0 && b.Size > 0 {
		return codec.Name, (*comparison).compareCompressed
	}
	if bytes.HasPrefix(headA, []byte(elf.ELFMAG)) && bytes.HasPrefix(headB, []byte(elf.ELFMAG)) {
		return string(ELF), (*comparison).compareELF
	}
	for _, format := range formats.All() {
		if format.Matches(headA, a) && format.Matches(headB, b) {
			return format.Name, func(c *comparison, at location, a, b blob.Blob) error {
				return c.compareArchives(at, format, [2]formats.Source{{Whole: a}, {Whole: b}})
			}
		}
	}
	return "", nil
}

// codecOf passes over a tar, whose first name may look like any magic.
func codecOf(head []byte) *codecs.Codec {
	if formats.IsTar(head, blob.Blob{}) {
		return nil
	}
	return codecs.Of(head)
}

// compareContent compares unequal content that is not opened further.
func (c *comparison) compareContent(at location, a, b blob.Blob) {
	before := c.found
	if isText(a) && isText(b) {
		c.compareText(at, a, b)
	} else {
		c.compareBinary(at, a, b, binaryRules{minString: minString, columns: at.format == Pyc})
	}
	if c.found == before {
		c.firstUnequalByte(at, a, b)
	}
}

// firstUnequalByte records where a and b part, and looks no further.
func (c *comparison) firstUnequalByte(at location, a, b blob.Blob) {
	c.add(at, c.partingPoint(a, b))
}

func (c *comparison) partingPoint(a, b blob.Blob) Difference {
	const shown = 16
	offset := c.commonPrefix(a, b)
	start := max(offset-shown, 0)
	w := window{a: a.Bytes(start, 2*shown), b: b.Bytes(start, 2*shown), offset: [2]int64{start, start}}
	return w.binaryDifference(change{Hunk: align.Hunk{A0: int(offset - start), A1: len(w.a), B0: int(offset - start), B1: len(w.b)}})
}

// commonPrefix returns the number of bytes that a and b start with.
func (c *comparison) commonPrefix(a, b blob.Blob) int64 {
	bufferA, bufferB := blob.Chunk(), blob.Chunk()
	defer blob.Recycle(bufferA)
	defer blob.Recycle(bufferB)
	size := min(a.Size, b.Size)
	for offset := int64(0); offset < size; offset += blob.ChunkSize {
		if size > blob.ChunkSize {
			offset += min(a.Hole(offset), b.Hole(offset))
		}
		n := min(blob.ChunkSize, size-offset)
		x, y := a.Slice(offset, n).Load(bufferA), b.Slice(offset, n).Load(bufferB)
		if c.ctx.Err() != nil {
			return offset
		}
		if !bytes.Equal(x, y) {
			i := 0
			for x[i] == y[i] {
				i++
			}
			return offset + int64(i)
		}
	}
	return size
}

func (c *comparison) equal(a, b blob.Blob) bool {
	return a.Size == b.Size && c.commonPrefix(a, b) == a.Size
}
