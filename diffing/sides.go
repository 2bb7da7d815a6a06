package diffing

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/internal/guard"
)

// spools is one spool for each side.
type spools [2]blob.Spool

func (c *comparison) newSpools() *spools {
	empty := blob.Spool{Dir: c.opts.TempDir, Fail: c.fail}
	return &spools{empty, empty}
}

func (s *spools) reset() {
	s[0].Reset()
	s[1].Reset()
}

// holdUnequal reads two streams in step. Unless they are equal, the spools
// then hold them.
func (s *spools) holdUnequal(a, b io.Reader) (equal bool, err error) {
	s.reset()
	bufferA, bufferB := blob.Chunk(), blob.Chunk()
	defer blob.Recycle(bufferA)
	defer blob.Recycle(bufferB)
	for {
		x, errA := blob.Fill(a, bufferA)
		y, errB := blob.Fill(b, bufferB)
		if err := eitherSide(errA, errB); err != nil {
			return false, err
		}
		if !bytes.Equal(x, y) {
			shared := s[0].Content()
			return false, onBothSides(shared.Size > 0 || len(x) == blob.ChunkSize, func(side int) error {
				rest := io.MultiReader(bytes.NewReader(x), a)
				if side == 1 {
					rest = io.MultiReader(shared.Reader(), bytes.NewReader(y), b)
				}
				_, err := s[side].Add(rest)
				return err
			})
		}
		if len(x) < blob.ChunkSize {
			return true, nil
		}
		if _, err := s[0].Write(x); err != nil {
			return false, err
		}
	}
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
