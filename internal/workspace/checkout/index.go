package checkout

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"time"
)

// The layout of git's index, from gitformat-index(5).
const (
	headerSize   = 12
	mtimeOffset  = 8  // in an entry: seconds, then nanoseconds
	statSize     = 40 // an entry's fields before the object's name
	extendedFlag = 0x4000
)

// redate returns an index whose entries bear the mtimes of the copy, for each file
// that the index took for unchanged. A clone is then clean at once, even to
// `git diff-index`, and nobody has hashed the tree. An index that cannot be read
// is returned as it is, which costs git a refresh and no more.
func redate(original []byte, isSHA256 bool, dates func(path string) (was, is time.Time, ok bool)) []byte {
	hash := sha1.New()
	if isSHA256 {
		hash = sha256.New()
	}
	if len(original) < headerSize+hash.Size() || string(original[:4]) != "DIRC" {
		return original
	}
	index := slices.Clone(original[:len(original)-hash.Size()])
	order := binary.BigEndian
	version, count := order.Uint32(index[4:]), order.Uint32(index[8:])
	if version < 2 || version > 4 {
		return original
	}
	var path []byte
	rest := index[headerSize:]
	for range count {
		var size int
		if path, size = readEntry(rest, version, hash.Size(), path); size == 0 {
			return original
		}
		if was, is, ok := dates(string(path)); ok {
			seconds, nanoseconds := rest[mtimeOffset:], rest[mtimeOffset+4:]
			if order.Uint32(seconds) != uint32(was.Unix()) || order.Uint32(nanoseconds) != uint32(was.Nanosecond()) {
				is = time.Unix(0, 0)
			}
			order.PutUint32(seconds, uint32(is.Unix()))
			order.PutUint32(nanoseconds, uint32(is.Nanosecond()))
		}
		rest = rest[size:]
	}
	hash.Write(index)
	return hash.Sum(index)
}

// readEntry returns the path of the entry that data begins with, and the entry's
// size, or 0 if it is damaged. It reuses the previous entry's path.
func readEntry(data []byte, version uint32, hashSize int, previous []byte) (path []byte, size int) {
	size = statSize + hashSize + 2
	if len(data) < size+2 {
		return nil, 0
	}
	if binary.BigEndian.Uint16(data[size-2:])&extendedFlag != 0 {
		size += 2
	}
	// Version 4 gives the number of bytes to drop from the previous path, and does not pad.
	drop := len(previous)
	if version == 4 {
		drop = -1
		for more := true; more; size++ {
			if size == len(data) || drop > len(previous) {
				return nil, 0
			}
			drop = (drop+1)<<7 | int(data[size]&0x7f)
			more = data[size]&0x80 != 0
		}
	}
	suffix, _, ended := bytes.Cut(data[size:], []byte{0})
	size += len(suffix) + 1
	if version != 4 {
		size = (size + 7) &^ 7
	}
	if !ended || drop > len(previous) || size > len(data) {
		return nil, 0
	}
	return append(previous[:len(previous)-drop], suffix...), size
}
