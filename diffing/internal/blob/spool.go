package blob

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// SpoolMemory is how much a spool holds before it moves to a file.
const SpoolMemory = 8 << 20

// Spool makes a stream readable at any offset. Its file has no name.
type Spool struct {
	// Dir holds the file, and Fail is told if that cannot be written or read.
	Dir  string
	Fail func(error)

	memory  []byte
	file    *os.File
	written int64
}

func (s *Spool) Write(p []byte) (int, error) {
	if s.file == nil && len(s.memory)+len(p) <= SpoolMemory {
		s.memory = append(s.memory, p...)
	} else if err := s.writeFile(p); err != nil {
		err = fmt.Errorf("cannot hold a large member: %w; set TMPDIR to a writable folder with more room", err)
		s.Fail(err)
		return 0, err
	}
	s.written += int64(len(p))
	return len(p), nil
}

func (s *Spool) writeFile(p []byte) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.Dir, "sandrepro-diff-"); err != nil {
			return err
		}
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
		if _, err := s.file.Write(s.memory); err != nil {
			return err
		}
	}
	// Zeros, the bulk of disk images and of bombs, are left as a hole.
	if len(p) > 1 && p[0] == 0 && bytes.Equal(p[1:], p[:len(p)-1]) {
		return s.file.Truncate(s.written + int64(len(p)))
	}
	_, err = s.file.WriteAt(p, s.written)
	return err
}

// Content returns what was written so far. It is valid until reset.
func (s *Spool) Content() Blob {
	if s.file == nil {
		return Of(s.memory)
	}
	return OfDisk(s.file, s.written, s.Fail)
}

// Add appends the rest of r and returns that part.
func (s *Spool) Add(r io.Reader) (Blob, error) {
	buffer := Chunk()
	defer Recycle(buffer)
	start := s.written
	_, err := io.CopyBuffer(s, struct{ io.Reader }{r}, buffer)
	return s.Content().From(start), err
}

// Reset empties the spool and frees its file.
func (s *Spool) Reset() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed any more
	}
	*s = Spool{Dir: s.Dir, Fail: s.Fail, memory: s.memory[:0]}
}

// Fill reads until buffer is full or r ends. Unlike io.ReadFull, it keeps a
// clean end apart from a decoder's io.ErrUnexpectedEOF.
func Fill(r io.Reader, buffer []byte) ([]byte, error) {
	n := 0
	for n < len(buffer) {
		got, err := r.Read(buffer[n:])
		n += got
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return buffer[:n], err
		}
	}
	return buffer[:n], nil
}
