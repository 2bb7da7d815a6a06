package diffing

import (
	"bytes"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/internal/align"
)

const (
	// windowSize is how much of each side is aligned at a time. An insertion
	// longer than this is not bridged.
	windowSize = 4 << 20
	// maxExcerpt bounds the differing bytes kept for one side of a difference.
	maxExcerpt = 64 << 10
	cutNote    = "only the start of a longer change is shown"
)

// window is a stretch of both sides, with the hunks in it.
type window struct {
	a, b   []byte
	offset [2]int64
	// line counts the newlines before the window.
	line  [2]int
	hunks []align.Hunk
}

// windowing is a way to align content that is too large to hold.
type windowing struct {
	size  int64
	align func(a, b []byte) []align.Hunk
	// lines is set for text.
	lines bool
}

// eachWindow aligns a and b a window at a time, so that memory does not grow
// with their size, and visits the windows that differ.
func (c *comparison) eachWindow(a, b blob.Blob, by windowing, visit func(window)) {
	var w window
	size := by.size
	for (w.offset[0] < a.Size || w.offset[1] < b.Size) && c.ctx.Err() == nil {
		if hole := min(a.Hole(w.offset[0]), b.Hole(w.offset[1])) - contextBytes; hole > 0 {
			w.offset[0], w.offset[1] = w.offset[0]+hole, w.offset[1]+hole
		}
		// Load writes to the old buffer only if that was read from a file too.
		w.a, w.b = a.Slice(w.offset[0], size).Load(w.a), b.Slice(w.offset[1], size).Load(w.b)
		last := w.offset[0]+size >= a.Size && w.offset[1]+size >= b.Size
		room := int(size)
		if by.lines && !last {
			room = w.evenLines(room)
		}
		w.hunks = nil
		if !bytes.Equal(w.a, w.b) {
			w.hunks = by.align(w.a, w.b)
		}
		usedA, usedB := len(w.a), len(w.b)
		if !last {
			usedA, usedB = w.settle(room)
		}
		if len(w.hunks) > 0 {
			visit(w)
		}
		if last {
			return
		}
		w.offset[0] += int64(usedA)
		w.offset[1] += int64(usedB)
		w.line[0] += bytes.Count(w.a[:usedA], newline)
		w.line[1] += bytes.Count(w.b[:usedB], newline)
	}
}

var newline = []byte{'\n'}

// evenLines cuts both sides to one number of whole lines, and returns the room
// that is left. Where every line changes, as from LF to CRLF, nothing else keeps
// the sides in step. It cuts nothing rather than over half.
func (w *window) evenLines(room int) int {
	lines := min(bytes.Count(w.a, newline), bytes.Count(w.b, newline))
	a, b := firstLines(w.a, lines), firstLines(w.b, lines)
	if min(len(a), len(b)) < room/2 {
		return room
	}
	w.a, w.b = a, b
	return min(len(a), len(b))
}

func firstLines(text []byte, n int) []byte {
	end := bytes.LastIndexByte(text, '\n') + 1
	for extra := bytes.Count(text, newline) - n; extra > 0; extra-- {
		end = bytes.LastIndexByte(text[:end-1], '\n') + 1
	}
	return text[:end]
}

// settle drops the hunks near the window's end, which may only be there
// because it ends, and returns where the next window starts: within an equal
// stretch, and at the start of a line if there is one.
func (w *window) settle(size int) (usedA, usedB int) {
	const minEqual = 32
	trusted, minProgress := size*7/8, size/16
	endA := len(w.a)
	for i := len(w.hunks); i >= 0; i-- {
		var fromA, fromB int
		if i > 0 {
			fromA, fromB = w.hunks[i-1].A1, w.hunks[i-1].B1
		}
		if n := min(endA-fromA, trusted-max(fromA, fromB)); n >= minEqual {
			n -= min(n/2, contextBytes)
			if start := bytes.LastIndexByte(w.a[fromA:fromA+n], '\n') + 1; start > 0 && n-start < longLine {
				n = start
			}
			if max(fromA, fromB)+n < minProgress {
				break
			}
			w.hunks = w.hunks[:i]
			return fromA + n, fromB + n
		}
		if i > 0 {
			endA = w.hunks[i-1].A0
		}
	}
	return len(w.a), len(w.b)
}

// excerpt returns data[from:to] within its context data[lo:hi]. It reports
// whether the differing part was cut.
func excerpt(data []byte, offset int64, lo, from, to, hi int) (s Side, cut bool) {
	if cut = to-from > maxExcerpt; cut {
		to, hi = from+maxExcerpt, from+maxExcerpt
	}
	s = Side{Start: from - lo, End: to - lo, Offset: offset + int64(from)}
	if hi > lo {
		s.Data = bytes.Clone(data[lo:hi])
	}
	return s, cut
}
