package diffing

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

// chunkSize is the unit in which content is read and compared.
const chunkSize = 128 << 10

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// blob is content that can be read at any offset: bytes in memory, or a part
// of a file.
type blob struct {
	memory []byte
	file   io.ReaderAt
	start  int64
	size   int64
}

func blobOf(data []byte) blob { return blob{memory: data, size: int64(len(data))} }

// holds reports whether n bytes at offset lie within b. Both come from headers
// that may hold anything.
func (b blob) holds(offset, n int64) bool {
	return offset >= 0 && n >= 0 && offset <= b.size && n <= b.size-offset
}

// slice returns as much of the n bytes at offset as b holds.
func (b blob) slice(offset, n int64) blob {
	offset = min(max(offset, 0), b.size)
	n = min(max(n, 0), b.size-offset)
	if b.file == nil {
		return blobOf(b.memory[offset : offset+n : offset+n])
	}
	return blob{file: b.file, start: b.start + offset, size: n}
}

func (b blob) from(offset int64) blob { return b.slice(offset, b.size) }

func (b blob) reader() *io.SectionReader {
	if b.file == nil {
		return io.NewSectionReader(bytes.NewReader(b.memory), 0, b.size)
	}
	return io.NewSectionReader(b.file, b.start, b.size)
}

// read returns as much of the n bytes at offset as b holds. The result must
// not be changed.
func (b blob) read(offset, n int64) []byte { return b.slice(offset, n).load(nil) }

// load returns all of b, in buffer if it has to be read and fits.
func (b blob) load(buffer []byte) []byte {
	if b.file == nil {
		return b.memory
	}
	if int64(cap(buffer)) < b.size {
		buffer = make([]byte, b.size)
	}
	// A failure is recorded by checkedFile and ends the whole comparison.
	_, _ = b.file.ReadAt(buffer[:b.size], b.start)
	return buffer[:b.size]
}

// checkedFile tells a failing disk from a damaged archive: parsers see both as
// errors, but only the first must fail the comparison.
type checkedFile struct {
	file io.ReaderAt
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

// commonPrefix returns the number of bytes that a and b start with.
func (c *comparison) commonPrefix(a, b blob) int64 {
	bufferA, bufferB := chunks.Get().(*[chunkSize]byte), chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(bufferA)
	defer chunks.Put(bufferB)
	size := min(a.size, b.size)
	for offset := int64(0); offset < size; offset += chunkSize {
		n := min(chunkSize, size-offset)
		x, y := a.slice(offset, n).load(bufferA[:]), b.slice(offset, n).load(bufferB[:])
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

func (c *comparison) equal(a, b blob) bool {
	return a.size == b.size && c.commonPrefix(a, b) == a.size
}
