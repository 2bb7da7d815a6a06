package diffing

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/sandrepro/sandrepro/internal/guard"
)

// spoolMemory is how much a spool holds before it moves to a file.
const spoolMemory = 8 << 20

// spool makes a stream readable at any offset. Its file has no name.
type spool struct {
	c      *comparison
	memory []byte
	file   *os.File
	size   int64
}

func (s *spool) Write(p []byte) (int, error) {
	if s.file == nil && len(s.memory)+len(p) <= spoolMemory {
		s.memory = append(s.memory, p...)
	} else if err := s.writeFile(p); err != nil {
		err = fmt.Errorf("cannot hold a large member: %w; set TMPDIR to a writable folder with more room", err)
		s.c.fail(err)
		return 0, err
	}
	s.size += int64(len(p))
	return len(p), nil
}

func (s *spool) writeFile(p []byte) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.c.opts.TempDir, "sandrepro-diff-"); err != nil {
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
		return s.file.Truncate(s.size + int64(len(p)))
	}
	_, err = s.file.WriteAt(p, s.size)
	return err
}

// content returns what was written so far. It is valid until reset.
func (s *spool) content() blob {
	if s.file == nil {
		return blobOf(s.memory)
	}
	return blob{file: checkedFile{s.file, s.c.fail}, size: s.size}
}

// add appends the rest of r and returns that part.
func (s *spool) add(r io.Reader) (blob, error) {
	buffer := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(buffer)
	start := s.size
	_, err := io.CopyBuffer(s, struct{ io.Reader }{r}, buffer[:])
	return s.content().from(start), err
}

// reset empties the spool and frees its file.
func (s *spool) reset() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed any more
	}
	*s = spool{c: s.c, memory: s.memory[:0]}
}

// spools is one spool for each side.
type spools [2]spool

func (c *comparison) newSpools() *spools { return &spools{{c: c}, {c: c}} }

func (s *spools) reset() {
	s[0].reset()
	s[1].reset()
}

// holdUnequal reads two streams in step. Unless they are equal, the spools
// then hold them.
func (s *spools) holdUnequal(a, b io.Reader) (equal bool, err error) {
	s.reset()
	bufferA, bufferB := chunks.Get().(*[chunkSize]byte), chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(bufferA)
	defer chunks.Put(bufferB)
	for {
		x, errA := fill(a, bufferA[:])
		y, errB := fill(b, bufferB[:])
		if err := eitherSide(errA, errB); err != nil {
			return false, err
		}
		if !bytes.Equal(x, y) {
			shared := s[0].content()
			return false, onBothSides(shared.size > 0 || len(x) == chunkSize, func(side int) error {
				rest := io.MultiReader(bytes.NewReader(x), a)
				if side == 1 {
					rest = io.MultiReader(shared.reader(), bytes.NewReader(y), b)
				}
				_, err := s[side].add(rest)
				return err
			})
		}
		if len(x) < chunkSize {
			return true, nil
		}
		if _, err := s[0].Write(x); err != nil {
			return false, err
		}
	}
}

// fill reads until buffer is full or r ends. Unlike io.ReadFull, it keeps a
// clean end apart from a decoder's io.ErrUnexpectedEOF.
func fill(r io.Reader, buffer []byte) ([]byte, error) {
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

// onBothSides runs work for side 0 and side 1, at once if that pays.
func onBothSides(atOnce bool, work func(side int) error) error {
	if !atOnce {
		return eitherSide(work(0), work(1))
	}
	var second error
	var group sync.WaitGroup
	group.Go(func() { second = guard.Call(func() error { return work(1) }) })
	first := work(0)
	group.Wait()
	return eitherSide(first, second)
}

// eitherSide returns the first error, saying which side has it.
func eitherSide(first, second error) error {
	switch {
	case first != nil && second != nil:
		return fmt.Errorf("both sides: %w", first)
	case first != nil:
		return fmt.Errorf("the first side: %w", first)
	case second != nil:
		return fmt.Errorf("the second side: %w", second)
	}
	return nil
}
