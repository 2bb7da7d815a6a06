package codecs

/*
#cgo LDFLAGS: -llzma
#include <lzma.h>
#include <stdlib.h>

// The stream must not keep pointers to Go's memory between calls.
static lzma_ret step(lzma_stream *s, uint8_t *in, size_t in_len, uint8_t *out, size_t out_len, lzma_action action) {
	s->next_in = in;
	s->avail_in = in_len;
	s->next_out = out;
	s->avail_out = out_len;
	lzma_ret ret = lzma_code(s, action);
	s->next_in = NULL;
	s->next_out = NULL;
	return ret;
}
*/
import "C"

import (
	"errors"
	"io"
	"unsafe"
)

// memoryLimit is four times the dictionary of xz -9.
const memoryLimit = 257 << 20

// xzReader uses liblzma, which is twice as fast as the decoders in Go and knows every filter.
type xzReader struct {
	source  io.Reader
	stream  *C.lzma_stream
	buffer  []byte
	pending []byte
	action  C.lzma_action
	err     error
}

// OpenXZ decodes the xz streams in source, or one in the lzma or lzip format.
// The caller must close it.
func OpenXZ(source io.Reader) (io.ReadCloser, error) {
	r := &xzReader{
		source: source,
		stream: (*C.lzma_stream)(C.calloc(1, C.sizeof_lzma_stream)),
		buffer: make([]byte, 32<<10),
		action: C.LZMA_RUN,
	}
	if r.stream == nil || C.lzma_auto_decoder(r.stream, memoryLimit, C.LZMA_CONCATENATED) != C.LZMA_OK {
		return nil, errors.Join(errors.New("liblzma is out of memory"), r.Close())
	}
	return r, nil
}

func (r *xzReader) Read(out []byte) (int, error) {
	n := 0
	for n == 0 && len(out) > 0 && r.err == nil {
		if len(r.pending) == 0 && r.action == C.LZMA_RUN {
			got, err := r.source.Read(r.buffer)
			r.pending = r.buffer[:got]
			if errors.Is(err, io.EOF) {
				r.action = C.LZMA_FINISH
			} else if err != nil {
				return 0, err
			}
		}
		status := C.step(r.stream, pointer(r.pending), C.size_t(len(r.pending)), pointer(out), C.size_t(len(out)), r.action)
		r.pending = r.pending[len(r.pending)-int(r.stream.avail_in):]
		n = len(out) - int(r.stream.avail_out)
		r.err = statusError(status)
	}
	return n, r.err
}

func (r *xzReader) Close() error {
	C.lzma_end(r.stream)
	C.free(unsafe.Pointer(r.stream))
	r.stream, r.err = nil, io.ErrClosedPipe
	return nil
}

func pointer(data []byte) *C.uint8_t {
	if len(data) == 0 {
		return nil
	}
	return (*C.uint8_t)(&data[0])
}

func statusError(status C.lzma_ret) error {
	switch status {
	case C.LZMA_OK:
		return nil
	case C.LZMA_STREAM_END:
		return io.EOF
	case C.LZMA_BUF_ERROR:
		return io.ErrUnexpectedEOF
	case C.LZMA_MEMLIMIT_ERROR, C.LZMA_MEM_ERROR:
		return errors.New("the dictionary is over the limit of 256 MiB")
	}
	return errors.New("corrupt data")
}
