package blob

import (
	"errors"
	"math"
	"sort"
)

// maxRuns bounds the pieces of one scattered file.
const maxRuns = 1 << 20

// Scattered is a file whose pieces lie anywhere in a file system's image. What no
// piece covers reads as zeros.
type Scattered struct {
	Image Blob
	runs  []run
}

type run struct{ at, from, size int64 }

// Add says that size bytes at an offset in the file come from one in the image.
// Pieces are added in the file's order.
func (s *Scattered) Add(at, from, size int64) error {
	last := &run{}
	if len(s.runs) > 0 {
		last = &s.runs[len(s.runs)-1]
	}
	switch {
	case !s.Image.Holds(from, size) || at < last.at+last.size:
		return errors.New("a file's blocks are out of order or outside the image")
	case last.size > 0 && at == last.at+last.size && from == last.from+last.size:
		last.size += size
	case len(s.runs) == maxRuns:
		return LimitError{maxRuns, "pieces of one file"}
	default:
		s.runs = append(s.runs, run{at, from, size})
	}
	return nil
}

// Blob returns the first size bytes of the file, unless adding its pieces ended with an error.
func (s *Scattered) Blob(size int64, err error) (Blob, error) {
	if err != nil {
		return Blob{}, err
	}
	return OfFile(s, size), nil
}

// ReadAt implements [io.ReaderAt].
func (s *Scattered) ReadAt(p []byte, offset int64) (int, error) {
	clear(p)
	end := offset + int64(len(p))
	for _, r := range s.runs[s.after(offset):] {
		if r.at >= end {
			break
		}
		from, to := max(r.at, offset), min(r.at+r.size, end)
		copy(p[from-offset:], s.Image.Slice(r.from+from-r.at, to-from).Load(p[from-offset:]))
	}
	return len(p), nil
}

// after returns the first piece that ends after offset.
func (s *Scattered) after(offset int64) int {
	return sort.Search(len(s.runs), func(i int) bool { return s.runs[i].at+s.runs[i].size > offset })
}

func (s *Scattered) nextData(offset int64) int64 {
	if i := s.after(offset); i < len(s.runs) {
		r := s.runs[i]
		offset = max(offset, r.at)
		return min(offset+s.Image.Hole(r.from+offset-r.at), r.at+r.size)
	}
	return math.MaxInt64
}
