package blob

import (
	"bytes"
	"cmp"
	"io"
	"slices"
)

// MaxRest bounds the bytes outside a container's members that are held in memory.
const MaxRest = 16 << 20

// Extent is a range of a container.
type Extent struct{ Offset, Size int64 }

// At returns the extent of size bytes at offset.
func At(offset, size int64) Extent { return Extent{offset, size} }

// Uncovered returns the bytes outside the given extents. Padding is left out,
// since its length follows from the members' sizes.
func Uncovered(whole Blob, covered []Extent) Blob {
	slices.SortFunc(covered, func(a, b Extent) int { return cmp.Compare(a.Offset, b.Offset) })
	rest := &Scattered{Image: whole}
	var position, size int64
	for _, e := range append(covered, Extent{Offset: whole.Size}) {
		// A payload, such as an installer's, may be too large to look at here.
		if gap := whole.Slice(position, e.Offset-position); gap.Size > MaxRest || len(bytes.Trim(gap.Load(nil), "\x00")) > 0 {
			if rest.Add(size, position, gap.Size) != nil {
				return whole
			}
			size += gap.Size
		}
		if whole.Holds(e.Offset, e.Size) {
			position = max(position, e.Offset+e.Size)
		}
	}
	return OfFile(rest, size)
}

// Without returns whole with zeros in the covered extents, for an image in which nothing shifts.
func Without(whole Blob, covered []Extent) (Blob, error) {
	slices.SortFunc(covered, func(a, b Extent) int { return cmp.Compare(a.Offset, b.Offset) })
	rest, position := &Scattered{Image: whole}, int64(0)
	for _, e := range append(covered, Extent{Offset: whole.Size}) {
		if size := min(e.Offset, whole.Size) - position; size > 0 {
			if err := rest.Add(position, position, size); err != nil {
				return Blob{}, err
			}
		}
		position = max(position, e.Offset+e.Size)
	}
	return OfFile(rest, whole.Size), nil
}

// Slack gathers what a container holds where it should have zeros, or nothing.
type Slack struct{ data []byte }

// Add keeps parts without the zeros around them.
func (s *Slack) Add(parts ...[]byte) {
	for _, part := range parts {
		if len(s.data) <= MaxRest { // Any more fails in Rest.
			s.data = append(s.data, bytes.Trim(part, "\x00")...)
		}
	}
}

// Rest is like [TrailingData], with the slack first.
func (s *Slack) Rest(r io.Reader) (Blob, error) {
	if len(s.data) > 0 {
		r = io.MultiReader(bytes.NewReader(s.data), r)
	}
	return TrailingData(r)
}

// TrailingData reads what follows an archive's end, without the padding before it.
func TrailingData(r io.Reader) (Blob, error) {
	var rest []byte
	buffer := Chunk()
	defer Recycle(buffer)
	for ended := false; !ended; {
		data, err := Fill(r, buffer)
		if err != nil {
			return Blob{}, err
		}
		if rest = append(rest, data...); len(rest) == len(data) {
			rest = rest[:copy(rest, bytes.TrimLeft(data, "\x00"))]
		}
		if len(rest) > MaxRest {
			file, seekable := r.(*io.SectionReader)
			if !seekable {
				return Blob{}, LimitError{MaxRest, "bytes after the end of a stream"}
			}
			read, _ := file.Seek(0, io.SeekCurrent) // cannot fail
			return Blob{file: file, Size: file.Size()}.From(read - int64(len(rest))), nil
		}
		ended = len(data) < ChunkSize
	}
	return Of(rest), nil
}

// Blanked returns b with zeros in some extents.
func (b Blob) Blanked(extents []Extent) Blob {
	return OfFile(blankedReader{b.Reader(), extents}, b.Size)
}

// blankedReader reads zeros within some extents.
type blankedReader struct {
	file    io.ReaderAt
	blanked []Extent
}

func (r blankedReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(p, offset)
	for _, e := range r.blanked {
		if from, to := max(e.Offset-offset, 0), min(e.Offset+e.Size-offset, int64(n)); from < to {
			clear(p[from:to])
		}
	}
	return n, err
}
