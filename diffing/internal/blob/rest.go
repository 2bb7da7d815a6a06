package blob

import (
	"bytes"
	"cmp"
	"io"
	"slices"
)

// maxRest bounds the bytes outside a container's members that are held in memory.
const maxRest = 16 << 20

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
		if gap := whole.Slice(position, e.Offset-position); gap.Size > maxRest || len(bytes.Trim(gap.Load(nil), "\x00")) > 0 {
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
		if len(rest) > maxRest {
			file, seekable := r.(*io.SectionReader)
			if !seekable {
				return Blob{}, LimitError{maxRest, "bytes after the end of a stream"}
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
