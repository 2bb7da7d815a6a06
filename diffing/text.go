package diffing

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/internal/align"
)

const (
	// A line longer than longLine, as in minified code, is compared in pieces.
	longLine = 4096
	// Changes in a long line that fewer bytes separate are one.
	piecesApart = 16
	// pieceContext is kept on each side of a change in a long line.
	pieceContext = 256
)

// hashSeed varies between runs, so no input can be made to collide. No
// verdict rests on these hashes, only how a difference is described.
var hashSeed = maphash.MakeSeed()

func hashOf(data []byte) uint64 { return maphash.Bytes(hashSeed, data) }

// isText reports whether content starts without the control characters that
// only binaries have. Any encoding that extends ASCII passes.
func isText(content blob.Blob) bool {
	return !slices.ContainsFunc(content.Bytes(0, 8<<10), func(c byte) bool {
		return c < '\a' || c > '\r' && c < ' ' && c != '\x1b'
	})
}

// compareText records the lines that differ.
func (c *comparison) compareText(at location, a, b blob.Blob) {
	// An image's JSON is one line, in which a date must not hide among digests.
	cutter := lineCutter{longest: longLine, apart: piecesApart}
	if isImageIndex(at.name()) {
		cutter = lineCutter{fields: true}
	}
	var changes changeSet
	c.eachWindow(a, b, windowing{size: min(textWindow(a), textWindow(b)), align: cutter.align, lines: true}, func(w window) {
		blocks := make([]block, len(w.hunks))
		for i, h := range w.hunks {
			blocks[i] = block{h, cutter.units(w.a, h.A0, h.A1), cutter.units(w.b, h.B0, h.B1)}
		}
		linesA, linesB := lineCounter{text: w.a, line: w.line[0] + 1}, lineCounter{text: w.b, line: w.line[1] + 1}
		for _, ch := range splitChanges(w.a, w.b, blocks, false) {
			build := func() Difference {
				d := w.differenceOf(Text, ch, wholeLines)
				d.First.Line = linesA.at(int(d.First.Offset-w.offset[0]) - d.First.Start)
				d.Second.Line = linesB.at(int(d.Second.Offset-w.offset[1]) - d.Second.Start)
				return d
			}
			if len(at.inside) > 0 && onlyDigestsDiffer(w.a[ch.A0:ch.A1], w.b[ch.B0:ch.B1]) {
				c.addDigest(at, build(), digestSubject(w.a, ch.A0, ch.A1))
			} else {
				c.addChange(at, &changes, build)
			}
		}
	})
}

// textWindow is smaller for very short lines, as memory goes by their number.
func textWindow(text blob.Blob) int64 {
	const mostLines = 300_000
	if text.Size < mostLines {
		return windowSize
	}
	buffer := blob.Chunk()
	defer blob.Recycle(buffer)
	densest := 1
	for offset := int64(0); offset < text.Size; offset += blob.ChunkSize {
		densest = max(densest, bytes.Count(text.Slice(offset, blob.ChunkSize).Load(buffer), newline))
	}
	return min(windowSize, blob.ChunkSize*mostLines/int64(densest))
}

// lineCutter cuts text into lines, and lines over a length into pieces.
type lineCutter struct {
	longest int
	apart   int
	// fields keeps the pieces of one line apart, as if they were lines.
	fields bool
}

// cut returns the hash of each line or piece, and their bounds.
func (l lineCutter) cut(text []byte) (hashes []uint64, bounds []int32) {
	n := bytes.Count(text, newline) + 1
	hashes, bounds = make([]uint64, 0, n), make([]int32, 1, n+1)
	end := 0
	for line := range bytes.Lines(text) {
		long := len(line) > l.longest
		for len(line) > 0 {
			n := len(line)
			if long {
				n = l.pieceLength(line)
			}
			end += n
			hashes, bounds = append(hashes, hashOf(line[:n])), append(bounds, int32(end))
			line = line[n:]
		}
	}
	return hashes, bounds
}

// pieceLength cuts by content, so that the pieces after an insertion are the same.
func (l lineCutter) pieceLength(line []byte) int {
	for i, c := range line {
		if c == ',' || !l.fields && (c == ';' || c == ' ' || c == '>' || c == '}') {
			return i + 1
		}
	}
	return len(line)
}

func (l lineCutter) align(a, b []byte) []align.Hunk {
	var hashes [2][]uint64
	var bounds [2][]int32
	_ = onBothSides(len(a) > blob.ChunkSize, func(side int) error {
		hashes[side], bounds[side] = l.cut([2][]byte{a, b}[side])
		return nil
	})
	var hunks []align.Hunk
	for _, t := range align.Tokens(hashes[0], hashes[1]) {
		h := align.Hunk{A0: int(bounds[0][t.A0]), A1: int(bounds[0][t.A1]), B0: int(bounds[1][t.B0]), B1: int(bounds[1][t.B1])}
		if n := len(hunks) - 1; n >= 0 && h.A0-hunks[n].A1 < l.apart && !bytes.Contains(a[hunks[n].A1:h.A0], newline) {
			hunks[n].A1, hunks[n].B1 = h.A1, h.B1
		} else {
			hunks = append(hunks, h)
		}
	}
	return hunks
}

// units returns the lines of text[from:to], and the pieces of one that is too long to show.
func (l lineCutter) units(text []byte, from, to int) []span {
	units := make([]span, 0, bytes.Count(text[from:to], newline)+1)
	for line := range bytes.Lines(text[from:to]) {
		inPieces := l.fields || len(line) > maxExcerpt
		for len(line) > 0 {
			n := len(line)
			if inPieces {
				n = l.pieceLength(line[:min(n, maxExcerpt)])
			}
			units = append(units, span{from, from + n})
			from, line = from+n, line[n:]
		}
	}
	return units
}

// wholeLines extends a piece of a long line towards the line's ends.
func wholeLines(text []byte, s span) span {
	midLine := func(i int) bool { return i > 0 && text[i-1] != '\n' }
	for limit := s.to + pieceContext; s.to < min(limit, len(text)) && midLine(s.to); {
		s.to++
	}
	for limit := s.from - pieceContext; s.from > limit && midLine(s.from); {
		s.from--
	}
	return s
}

// lineCounter numbers positions, quickly if each is near the last.
type lineCounter struct {
	text     []byte
	position int
	line     int
}

func (l *lineCounter) at(position int) int {
	if position < l.position {
		l.line -= bytes.Count(l.text[position:l.position], newline)
	} else {
		l.line += bytes.Count(l.text[l.position:position], newline)
	}
	l.position = position
	return l.line
}
