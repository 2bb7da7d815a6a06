package diffing

import (
	"bytes"
	"cmp"
	"io"
	"slices"
)

const (
	// restName stands for the bytes of a container that belong to no member.
	restName = "(other bytes)"
	// maxRest bounds how much of them is gathered in memory.
	maxRest = 16 << 20
)

// extent is a range of a container.
type extent struct{ offset, size int64 }

// uncovered returns the bytes outside the given extents. Padding is left out,
// since its length follows from the members' sizes.
func uncovered(whole blob, covered []extent) blob {
	slices.SortFunc(covered, func(a, b extent) int { return cmp.Compare(a.offset, b.offset) })
	var rest []byte
	var position int64
	for _, e := range append(covered, extent{offset: whole.size}) {
		gap := whole.slice(position, e.offset-position)
		if gap.size+int64(len(rest)) > maxRest {
			return gap // a payload, such as an installer's, that dwarfs the rest
		}
		if data := gap.load(nil); len(bytes.Trim(data, "\x00")) > 0 {
			rest = append(rest, data...)
		}
		if whole.holds(e.offset, e.size) {
			position = max(position, e.offset+e.size)
		}
	}
	return blobOf(rest)
}

// trailingData reads what follows an archive's end, without its padding.
func trailingData(r io.Reader) (blob, error) {
	var rest []byte
	buffer := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(buffer)
	for ended := false; !ended; {
		data, err := fill(r, buffer[:])
		if err != nil {
			return blob{}, err
		}
		if rest = append(rest, data...); len(rest) == len(data) {
			rest = rest[:copy(rest, bytes.TrimLeft(data, "\x00"))]
		}
		if len(rest) > maxRest {
			file, seekable := r.(*io.SectionReader)
			if !seekable {
				return blob{}, limitError{maxRest, "bytes after the end of a stream"}
			}
			read, _ := file.Seek(0, io.SeekCurrent) // cannot fail
			return blob{file: file, size: file.Size()}.from(read - int64(len(rest))), nil
		}
		ended = len(data) < chunkSize
	}
	// Another archive may follow, as in an initramfs, and needs its last zeros.
	if _, open := sharedFormat(blobOf(rest), blobOf(rest)); open == nil {
		rest = bytes.TrimRight(rest, "\x00")
	}
	return blobOf(rest), nil
}
