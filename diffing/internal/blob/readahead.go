package blob

import (
	"cmp"
	"io"

	"github.com/sandrepro/sandrepro/internal/guard"
)

// chunksAhead lets a decoder run on while its reader deals with a member.
const chunksAhead = 16

// aheadReader reads its source on a goroutine of its own.
type aheadReader struct {
	source  io.Closer
	ready   chan aheadChunk
	stop    chan struct{}
	current aheadChunk
}

type aheadChunk struct {
	buffer []byte
	data   []byte
	err    error
}

// ReadAhead lets both sides decode at once where the packed size is worth a
// goroutine. The caller must close the result.
func ReadAhead(source io.ReadCloser, size int64) io.ReadCloser {
	if size <= ChunkSize/4 {
		return source
	}
	r := &aheadReader{source: source, ready: make(chan aheadChunk, chunksAhead), stop: make(chan struct{})}
	go func() {
		defer close(r.ready)
		for chunk := (aheadChunk{}); chunk.err == nil; {
			chunk.buffer = Chunk()
			chunk.data = nil
			chunk.err = guard.Call(func() (err error) { chunk.data, err = Fill(source, chunk.buffer); return err })
			if len(chunk.data) < ChunkSize {
				chunk.err = cmp.Or(chunk.err, io.EOF)
			}
			select {
			case <-r.stop:
				return
			default:
				r.ready <- chunk
			}
		}
	}()
	return r
}

func (r *aheadReader) Read(p []byte) (int, error) {
	for len(r.current.data) == 0 {
		if r.current.err != nil {
			return 0, r.current.err
		}
		r.current.recycle()
		r.current = <-r.ready
	}
	n := copy(p, r.current.data)
	r.current.data = r.current.data[n:]
	return n, nil
}

// Close closes the source once it is no longer being read.
func (r *aheadReader) Close() error {
	close(r.stop)
	for chunk := range r.ready {
		chunk.recycle()
	}
	r.current.recycle()
	r.current = aheadChunk{err: io.ErrClosedPipe}
	return r.source.Close()
}

func (c aheadChunk) recycle() {
	if c.buffer != nil {
		Recycle(c.buffer)
	}
}
