// Package squashfs reads squashfs 4.0 images that may be damaged or hostile.
package squashfs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const (
	metadataSize = 8192
	// MaxBlockSize is the most that a block decodes to.
	MaxBlockSize = 1 << 20
	// cacheSize bounds the decoded blocks that are kept, in bytes.
	cacheSize = 16 << 20
)

var (
	errDamaged = errors.New("a table is inconsistent")
	little     = binary.LittleEndian
)

// Superblock is the image's header.
type Superblock struct {
	Magic, Inodes, Time, BlockSize, Fragments        uint32
	Compressor, BlockLog, Flags, IDs, Major, Minor   uint16
	Root, BytesUsed, IDTable, XattrTable, InodeTable int64
	DirectoryTable, FragmentTable, ExportTable       int64
}

// Decoder opens one block that was packed by the numbered compressor.
type Decoder func(compressor uint16, block io.Reader) (io.ReadCloser, error)

// Image is an open image. It and its files' readers are for one goroutine at a time.
type Image struct {
	Superblock
	file    io.ReaderAt
	decode  Decoder
	cache   map[blockKey][]byte
	cached  int
	pending []child
	entered map[int64]bool
}

type blockKey struct {
	offset int64
	size   int
	packed bool
}

// Open reads an image's header.
func Open(file io.ReaderAt, decode Decoder) (*Image, error) {
	m := &Image{file: file, decode: decode, cache: map[blockKey][]byte{}, entered: map[int64]bool{}}
	if err := binary.Read(io.NewSectionReader(file, 0, 96), little, &m.Superblock); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	if m.Major != 4 {
		return nil, fmt.Errorf("version %d is not known", m.Major)
	}
	if m.BlockSize < 4096 || m.BlockSize > MaxBlockSize {
		return nil, errDamaged
	}
	m.pending = []child{{path: ".", inode: m.Root}}
	return m, nil
}

func (m *Image) readAt(offset int64, size int) ([]byte, error) {
	data := make([]byte, size)
	if n, _ := m.file.ReadAt(data, offset); n < size {
		return nil, io.ErrUnexpectedEOF
	}
	return data, nil
}

// block reads a block of at most limit bytes once decoded.
func (m *Image) block(key blockKey, limit int) ([]byte, error) {
	if key.size > limit {
		return nil, errDamaged
	}
	data, err := m.readAt(key.offset, key.size)
	if err != nil || !key.packed {
		return data, err
	}
	r, err := m.decode(m.Compressor, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if data, err = io.ReadAll(io.LimitReader(r, int64(limit)+1)); len(data) > limit {
		return nil, errDamaged
	}
	return data, err
}

// sharedBlock is block for metadata and fragments, which many files need.
func (m *Image) sharedBlock(key blockKey, limit int) ([]byte, error) {
	if data, ok := m.cache[key]; ok {
		return data, nil
	}
	data, err := m.block(key, limit)
	if err != nil {
		return nil, err
	}
	if m.cached += cap(data) + 64; m.cached > cacheSize {
		clear(m.cache)
		m.cached = 0
	}
	m.cache[key] = data
	return data, nil
}

// metadata reads across a chain of metadata blocks and keeps its first error,
// after which it yields zeros.
type metadata struct {
	image *Image
	next  int64
	skip  int
	data  []byte
	err   error
}

func (m *Image) metadataAt(block int64, offset int) *metadata {
	return &metadata{image: m, next: block, skip: offset}
}

func (r *metadata) bytes(n int) []byte {
	out := make([]byte, n)
	for done := 0; done < n && r.err == nil; {
		if len(r.data) == 0 {
			r.err = r.load()
		}
		copied := copy(out[done:], r.data)
		done, r.data = done+copied, r.data[copied:]
	}
	return out
}

func (r *metadata) load() error {
	const storedBit = 1 << 15
	header, err := r.image.readAt(r.next, 2)
	if err != nil {
		return err
	}
	word := little.Uint16(header)
	key := blockKey{r.next + 2, int(word &^ storedBit), word&storedBit == 0}
	data, err := r.image.sharedBlock(key, metadataSize)
	if err != nil {
		return err
	}
	if len(data) == 0 || r.skip > len(data) {
		return errDamaged
	}
	r.data, r.skip, r.next = data[r.skip:], 0, key.offset+int64(key.size)
	return nil
}

func (r *metadata) uint16() int64 { return int64(little.Uint16(r.bytes(2))) }
func (r *metadata) uint32() int64 { return int64(little.Uint32(r.bytes(4))) }
func (r *metadata) uint64() int64 { return int64(little.Uint64(r.bytes(8))) }

// lookup returns a reader at an entry of the id or fragment table.
func (m *Image) lookup(table, index, entrySize int64) *metadata {
	position := index * entrySize
	pointer, err := m.readAt(table+position/metadataSize*8, 8)
	if err != nil {
		return &metadata{err: err}
	}
	return m.metadataAt(int64(little.Uint64(pointer)), int(position%metadataSize))
}
