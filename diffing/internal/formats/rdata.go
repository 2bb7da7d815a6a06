package formats

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/klauspost/compress/zlib"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// isRData knows what saveRDS and save write, once it is decompressed.
func isRData(head []byte, _ blob.Blob) bool {
	if bytes.HasPrefix(head, []byte("RDX")) {
		head = head[min(len(head), 5):]
	}
	return bytes.HasPrefix(head, []byte("X\n\x00\x00\x00")) && (be(head, 5, 1) == 2 || be(head, 5, 1) == 3)
}

// rSymbol matches a symbol that is spelled out, as the name of a binding is the first time.
var rSymbol = pattern(`(?s)\x00\x00\x00\x01\x00.[\x00-\x7f]\x09\x00\x00\x00.([\w.]+)$`)

// listRData takes the times out of R's serialization. Its strings are compared as they stand.
func listRData(s Source) (Listing, error) {
	// One number, which is an object and has attributes. The class comes in those.
	const oneTime, attributes, longestName = "\x00\x00\x03\x0e\x00\x00\x00\x01", 120, 80
	c := load(s.Whole, big)
	var times fieldSet
	data := bytes.Clone(c.data)
	for at := 0; ; {
		i := bytes.Index(data[at:], []byte(oneTime))
		if i < 0 {
			return listOf([]*Member{part("", data)}, times.list...), c.err
		}
		name := "POSIXct"
		if match := rSymbol().FindSubmatch(data[max(at, at+i-longestName) : at+i]); match != nil {
			name = string(match[1])
		}
		at += i + len(oneTime)
		seconds := math.Float64frombits(uint64(be(data, int64(at), 8)))
		if bytes.Contains(blob.Of(data).Bytes(int64(at)+8, attributes), []byte("\x07POSIXct")) && seconds >= 0 && seconds < 1<<33 {
			times.add(field.Time(name, time.UnixMicro(int64(math.Round(seconds*1e6)))))
			clear(data[at : at+8])
		}
	}
}

// isRDB knows a package's lazy-load database by its first entry.
func isRDB(head []byte, _ blob.Blob) bool {
	if be(head, 4, 2) != 0x789c {
		return false
	}
	z, err := zlib.NewReader(bytes.NewReader(head[4:]))
	if err != nil {
		return false
	}
	start, _ := blob.Fill(z, make([]byte, 6))
	return isRData(start, blob.Blob{})
}

// listRDB gives the entries by number, since their names are in the .rdx file.
// Each is its size and then a zlib stream, which has to be read to find the next.
func listRDB(s Source) (Listing, error) {
	input, number := bufio.NewReader(s.Whole.Reader()), 0
	var entry io.Reader = bytes.NewReader(nil)
	return Listing{Next: func() (*Member, error) {
		if _, err := io.Copy(io.Discard, entry); err != nil {
			return nil, err
		}
		if n, _ := input.Discard(4); n == 0 {
			return nil, nil
		}
		z, err := zlib.NewReader(input)
		entry, number = s.Budget.Meter(z), number+1
		return &Member{Name: fmt.Sprint("entry ", number), Stream: entry}, err
	}}, nil
}
