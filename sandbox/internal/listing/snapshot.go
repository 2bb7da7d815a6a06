package listing

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

const (
	// Cursors fit in 31 bits, for 32-bit programs and every file system's lseek. They lie
	// above those of /proc, which the kernel lists itself and counts by process id.
	firstCursor  = 1 << 23
	endOfListing = 1<<31 - 16

	// Snapshots that were read to their end are kept only for seekdir. The others are
	// in use or abandoned, which cannot be told apart, and go only in an emergency.
	keptFinished   = 4 << 20
	keptUnfinished = 128 << 20
	snapshotCost   = 128
)

// listings holds the snapshots of folders, oldest first. Each has a range of cursors.
type listings struct {
	order     spec.DirOrder
	listed    func(c *intercept.Call, fd int) func(inode uint64) uint64
	snapshots []*snapshot
	next      int64
	// size is the memory in use, and limit the size at which to prune.
	size, limit int
	buf         [32 << 10]byte
}

// snapshot is a folder's entries, in order.
type snapshot struct {
	records  []byte // struct linux_dirent64, as the kernel gave them
	order    []int32
	base     int64
	finished bool
}

// The fields of struct linux_dirent64.
var (
	direntInode, direntNext  = abi.At(0, 8), abi.At(8, 8)
	direntLength, direntType = abi.At(16, 2), abi.At(18, 1)
)

const direntName = 19

func (s *snapshot) record(at int32) []byte {
	return s.records[at:][:direntLength.Get(s.records[at:])]
}

func nameOf(record []byte) []byte {
	return record[direntName:][:bytes.IndexByte(record[direntName:], 0)]
}

func (s *snapshot) size() int { return len(s.records) + 4*len(s.order) + snapshotCost }

func (l *listings) add(records []byte, order spec.DirOrder) *snapshot {
	s := &snapshot{records: records}
	for at := 0; at < len(records); at += int(direntLength.Get(records[at:])) {
		s.order = append(s.order, int32(at))
	}
	slices.SortFunc(s.order, func(a, b int32) int { return compareNames(nameOf(records[a:]), nameOf(records[b:]), order) })
	if l.next < firstCursor || l.next+int64(len(s.order)) >= endOfListing {
		l.next = firstCursor
	}
	s.base = l.next
	l.next += int64(len(s.order))
	if l.size > l.limit {
		l.prune()
	}
	l.snapshots, l.size = append(l.snapshots, s), l.size+s.size()
	return s
}

func compareNames(a, b []byte, order spec.DirOrder) int {
	rank := func(name []byte) int {
		if string(name) == "." || string(name) == ".." {
			return len(name)
		}
		return 3
	}
	if order == spec.Reversed {
		return cmp.Or(rank(a)-rank(b), bytes.Compare(b, a))
	}
	return cmp.Or(rank(a)-rank(b), bytes.Compare(a, b))
}

func (l *listings) prune() {
	drop := func(limit int, finishedOnly bool) {
		l.snapshots = slices.DeleteFunc(l.snapshots, func(s *snapshot) bool {
			gone := l.size > limit && (s.finished || !finishedOnly)
			if gone {
				l.size -= s.size()
			}
			return gone
		})
	}
	drop(keptFinished, true)
	drop(keptUnfinished, false)
	l.limit = l.size + keptFinished
}

// find returns the snapshot that a cursor points into, or nil.
func (l *listings) find(cursor int64) *snapshot {
	for _, s := range slices.Backward(l.snapshots) {
		if cursor >= s.base && cursor < s.base+int64(len(s.order)) {
			return s
		}
	}
	return nil
}

// direntFormat appends one entry, with the cursor of the one after it.
type direntFormat func(buf, record []byte, next int64) []byte

// encode returns as many entries from the cursor on as fit, and the cursor after them.
func (s *snapshot) encode(cursor int64, room int, format direntFormat) ([]byte, int64) {
	var buf []byte
	for i := int(cursor - s.base); i < len(s.order); i++ {
		next := cursor + 1
		if i == len(s.order)-1 {
			next = endOfListing
		}
		longer := format(buf, s.record(s.order[i]), next)
		if len(longer) > room {
			return buf, cursor
		}
		buf, cursor = longer, next
	}
	return buf, endOfListing
}

func appendDirent64(buf, record []byte, next int64) []byte {
	buf = append(buf, record...)
	direntNext.Put(buf[len(buf)-len(record):], uint64(next))
	return buf
}

// oldDirentFormat is struct linux_dirent, whose fields are longs and whose type comes last.
func oldDirentFormat(word int) direntFormat {
	return func(buf, record []byte, next int64) []byte {
		name := nameOf(record)
		entry := make([]byte, (2*word+2+len(name)+2+word-1)/word*word)
		abi.At(0, word).Put(entry, direntInode.Get(record))
		abi.At(word, word).Put(entry, uint64(next))
		abi.At(2*word, 2).Put(entry, uint64(len(entry)))
		copy(entry[2*word+2:], name)
		entry[len(entry)-1] = byte(direntType.Get(record))
		return append(buf, entry...)
	}
}
