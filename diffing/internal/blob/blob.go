// Package blob reads content that may be too large to hold, within limits.
package blob

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// ChunkSize is the unit in which content is read and compared.
const ChunkSize = 128 << 10

var chunks = sync.Pool{New: func() any { return new([ChunkSize]byte) }}

// Chunk lends a buffer of [ChunkSize] bytes, which is given back with [Recycle].
func Chunk() []byte { return chunks.Get().(*[ChunkSize]byte)[:] }

// Recycle takes back what [Chunk] lent.
func Recycle(chunk []byte) { chunks.Put((*[ChunkSize]byte)(chunk[:ChunkSize])) }

// Blob is content that can be read at any offset: bytes in memory, or a part
// of a file.
type Blob struct {
	memory []byte
	file   io.ReaderAt
	start  int64
	Size   int64
}

// OfFile returns the first size bytes of file.
func OfFile(file io.ReaderAt, size int64) Blob { return Blob{file: file, Size: size} }

// OfDisk is like [OfFile], and tells fail of a read that fails.
func OfDisk(file *os.File, size int64, fail func(error)) Blob {
	return OfFile(checkedFile{file, fail}, size)
}

// Of returns data as a blob.
func Of(data []byte) Blob { return Blob{memory: data, Size: int64(len(data))} }

// Holds reports whether n bytes at offset lie within b. Both come from headers
// that may hold anything.
func (b Blob) Holds(offset, n int64) bool {
	return offset >= 0 && n >= 0 && offset <= b.Size && n <= b.Size-offset
}

// Slice returns as much of the n bytes at offset as b holds.
func (b Blob) Slice(offset, n int64) Blob {
	offset = min(max(offset, 0), b.Size)
	n = min(max(n, 0), b.Size-offset)
	if b.file == nil {
		return Of(b.memory[offset : offset+n : offset+n])
	}
	return Blob{file: b.file, start: b.start + offset, Size: n}
}

// From returns all from offset on.
func (b Blob) From(offset int64) Blob { return b.Slice(offset, b.Size) }

// Reader reads b from its start.
func (b Blob) Reader() *io.SectionReader {
	if b.file == nil {
		return io.NewSectionReader(bytes.NewReader(b.memory), 0, b.Size)
	}
	return io.NewSectionReader(b.file, b.start, b.Size)
}

// Bytes returns as much of the n bytes at offset as b holds. The result must
// not be changed.
func (b Blob) Bytes(offset, n int64) []byte { return b.Slice(offset, n).Load(nil) }

// Load returns all of b, in buffer if it has to be read and fits.
func (b Blob) Load(buffer []byte) []byte {
	if b.file == nil {
		return b.memory
	}
	if int64(cap(buffer)) < b.Size {
		buffer = make([]byte, b.Size)
	}
	// A failure is recorded by checkedFile and ends the whole comparison.
	_, _ = b.file.ReadAt(buffer[:b.Size], b.start)
	return buffer[:b.Size]
}

// checkedFile tells a failing disk from a damaged archive: parsers see both as
// errors, but only the first must fail the comparison.
type checkedFile struct {
	file *os.File
	fail func(error)
}

func (f checkedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		err = errors.New("a file shrank while it was compared; try again when nothing writes to it")
	}
	if err != nil {
		f.fail(err)
	}
	return n, err
}

// sparse is a file that knows its holes.
type sparse interface {
	// nextData returns the first offset from this one on that is in no hole.
	nextData(offset int64) int64
}

// Hole returns how many bytes from offset on are known to be zeros without reading them.
func (b Blob) Hole(offset int64) int64 {
	if file, ok := b.file.(sparse); ok && offset < b.Size {
		return min(file.nextData(b.start+offset)-b.start, b.Size) - offset
	}
	return 0
}

func (f checkedFile) nextData(offset int64) int64 {
	next, err := f.file.Seek(offset, unix.SEEK_DATA)
	if errors.Is(err, unix.ENXIO) { // only a hole is left
		return math.MaxInt64
	}
	return max(next, offset)
}
