package formats

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/anchore/go-lzo"
	"github.com/klauspost/compress/zlib"
	"github.com/pierrec/lz4/v4"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/codecs"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

const squashfsMetadataSize, squashfsMaxBlock = 8192, 1 << 20

// squashfsImage reads version 4.0. It and its files are for one goroutine at a time.
type squashfsImage struct {
	Source
	super struct {
		Magic, Inodes, Time, BlockSize, Fragments        uint32
		Compressor, BlockLog, Flags, IDs, Major, Minor   uint16
		Root, BytesUsed, IDTable, XattrTable, InodeTable int64
		DirectoryTable, FragmentTable                    int64
	}
	decode codecs.Decoder
	// shared holds blocks of metadata and fragments, which many files need.
	shared map[blob.Extent][]byte
	cached int
	// content counts the files' sizes. Holes and shared blocks are content that no decoder counts.
	content int64
}

func listSquashfs(s Source) (Listing, error) {
	f := &squashfsImage{Source: s, shared: map[blob.Extent][]byte{}}
	super := &f.super
	if binary.Read(s.Whole.Reader(), little, super) != nil || super.BlockSize < 4096 || super.BlockSize > squashfsMaxBlock {
		return Listing{}, errDamaged
	}
	names := []string{1: "gzip", "lzma", "lzo", "xz", "lz4", "zstd"}
	if super.Major != 4 || super.Compressor == 0 || int(super.Compressor) >= len(names) {
		return Listing{}, fmt.Errorf("version %d with compressor %d is not known", super.Major, super.Compressor)
	}
	f.decode = []codecs.Decoder{1: zlib.NewReader, codecs.OpenXZ, wholeBlock(lzo.Decompress), codecs.OpenXZ, wholeBlock(lz4.UncompressBlock), codecs.OpenZstd}[super.Compressor]
	settings := fmt.Sprintf("%s, blocks of %d, flags %#x", names[super.Compressor], super.BlockSize, super.Flags)
	root, err := f.node(".", super.Root)
	list := listTree([]node{root}, field.Unix(field.HeaderTime, super.Time), field.Text(field.Compression, settings))
	list.Rest = func() (blob.Blob, error) {
		return blob.Uncovered(s.Whole, []blob.Extent{blob.At(0, super.BytesUsed)}), nil
	}
	return list, err
}

var squashfsBlocks = sync.Pool{New: func() any { return new([squashfsMaxBlock]byte) }}

// wholeBlock is for the compressors that have no streams.
func wholeBlock(decode func(packed, out []byte) (int, error)) codecs.Decoder {
	return func(block io.Reader) (io.ReadCloser, error) {
		packed, err := io.ReadAll(block)
		if err != nil {
			return nil, err
		}
		out := squashfsBlocks.Get().(*[squashfsMaxBlock]byte)
		defer squashfsBlocks.Put(out)
		n, err := decode(packed, out[:])
		return io.NopCloser(bytes.NewReader(bytes.Clone(out[:max(n, 0)]))), err
	}
}

// block reads at most limit bytes. One bit of its size says that it is stored as it is.
func (f *squashfsImage) block(offset, size, storedBit, limit int64) ([]byte, error) {
	if size&^storedBit > limit || !f.Whole.Holds(offset, size&^storedBit) {
		return nil, errDamaged
	}
	if size&storedBit != 0 {
		return f.Whole.Bytes(offset, size&^storedBit), nil
	}
	return f.decodeAll(f.decode, f.Whole.Bytes(offset, size), limit)
}

func (f *squashfsImage) sharedBlock(offset, size, storedBit, limit int64) (data []byte, err error) {
	const cacheSize = 16 << 20
	key := blob.At(offset, size)
	if data = f.shared[key]; data != nil {
		return data, nil
	}
	if data, err = f.block(offset, size, storedBit, limit); err != nil {
		return nil, err
	}
	if f.cached += cap(data) + 64; f.cached > cacheSize {
		clear(f.shared)
		f.cached = 0
	}
	f.shared[key] = data
	return data, nil
}

// squashfsTable reads across a chain of metadata blocks. Like a cursor, it keeps its first error.
type squashfsTable struct {
	image      *squashfsImage
	next, skip int64
	data       []byte
	err        error
}

func (t *squashfsTable) take(n int64) []byte {
	const storedBit = 1 << 15
	out := make([]byte, n)
	for done := 0; done < len(out) && t.err == nil; {
		if len(t.data) == 0 {
			size := le(t.image.Whole.Bytes(t.next, 2), 0, 2)
			data, err := t.image.sharedBlock(t.next+2, size, storedBit, squashfsMetadataSize)
			if len(data) == 0 || t.skip > int64(len(data)) {
				t.err = cmp.Or(err, errDamaged)
				break
			}
			t.data, t.skip, t.next = data[t.skip:], 0, t.next+2+size&^storedBit
		}
		copied := copy(out[done:], t.data)
		done, t.data = done+copied, t.data[copied:]
	}
	return out
}

// lookup returns an entry of the id or fragment table.
func (f *squashfsImage) lookup(table, index, size int64) ([]byte, error) {
	block := le(f.Whole.Bytes(table+index*size/squashfsMetadataSize*8, 8), 0, 8)
	t := squashfsTable{image: f, next: block, skip: index * size % squashfsMetadataSize}
	entry := t.take(size)
	return entry, t.err
}

func (f *squashfsImage) node(name string, inode int64) (node, error) {
	// Each type has an extended form, numbered seven higher.
	const folder, file, symlink, blockDevice, charDevice, extended = 1, 2, 3, 4, 5, 7
	t := squashfsTable{image: f, next: f.super.InodeTable + inode>>16, skip: inode & 0xffff}
	head := t.take(16)
	kind := le(head, 0, 2)
	uid, errUser := f.lookup(f.super.IDTable, le(head, 4, 2), 4)
	gid, errGroup := f.lookup(f.super.IDTable, le(head, 6, 2), 4)
	if err := cmp.Or(t.err, errUser, errGroup); err != nil || kind < 1 || kind > 2*extended {
		return node{}, cmp.Or(err, errDamaged)
	}
	n := node{id: inode, Member: part(name, nil, field.Type([...]int64{4, 8, 10, 6, 2, 1, 12}[(kind-1)%extended]<<12),
		field.Unix(field.Mtime, le(head, 8, 4)), field.Owner(le(uid, 0, 4), le(gid, 0, 4)), field.Mode(le(head, 2, 2)))}
	switch kind {
	case folder:
		body := t.take(12)
		n.children = func() ([]node, error) { return f.children(le(body, 0, 4), le(body, 10, 2), le(body, 8, 2)) }
	case folder + extended:
		body := t.take(20)
		n.children = func() ([]node, error) { return f.children(le(body, 8, 4), le(body, 18, 2), le(body, 4, 4)) }
	case file:
		body := t.take(16)
		return n, f.addContent(n.Member, squashfsFile{t, le(body, 0, 4), le(body, 12, 4), le(body, 4, 4), le(body, 8, 4), nil})
	case file + extended:
		body := t.take(40)
		return n, f.addContent(n.Member, squashfsFile{t, le(body, 0, 8), le(body, 8, 8), le(body, 28, 4), le(body, 32, 4), nil})
	case symlink, symlink + extended:
		n.Fields = append(n.Fields, field.Text(field.LinkTarget, string(t.take(min(le(t.take(8), 4, 4), maxName)))))
	case blockDevice, charDevice, blockDevice + extended, charDevice + extended:
		n.Fields = append(n.Fields, field.Number("device", le(t.take(8), 4, 4)))
	}
	return n, t.err
}

func (f *squashfsImage) children(block, offset, size int64) (nodes []node, err error) {
	const dots, headerSize, entrySize, longestName = 3, 12, 8, 256
	t := squashfsTable{image: f, next: f.super.DirectoryTable + block, skip: offset}
	for size -= dots; size > 0 && t.err == nil; size -= headerSize {
		header := t.take(headerSize)
		for count := le(header, 0, 4) + 1; count > 0 && t.err == nil; count-- {
			entry := t.take(entrySize)
			nameSize := le(entry, 6, 2) + 1
			if size -= entrySize + nameSize; size < 0 || nameSize > longestName || int64(len(nodes)) > f.Budget.MaxMembers {
				return nil, errDamaged
			}
			n, err := f.node(string(t.take(nameSize)), le(header, 4, 4)<<16|le(entry, 0, 2))
			if err != nil {
				return nil, err
			}
			nodes = append(nodes, n)
		}
	}
	return nodes, t.err
}

func (f *squashfsImage) addContent(m *Member, file squashfsFile) error {
	if f.content += min(max(file.left, 0), f.Budget.MaxExpanded+1); f.content > f.Budget.MaxExpanded {
		return f.Budget.CountExpanded(f.content)
	}
	m.Fields = append(m.Fields, field.Number(field.Size, file.left).AsDerived())
	m.Unpack = func() (io.ReadCloser, error) { return blob.ReadAhead(io.NopCloser(new(file)), file.left), nil }
	return file.sizes.err
}

// squashfsFile reads a file's blocks, then its tail from a shared fragment.
type squashfsFile struct {
	sizes                                  squashfsTable
	offset, left, fragment, fragmentOffset int64
	data                                   []byte
}

func (r *squashfsFile) Read(p []byte) (int, error) {
	if len(r.data) == 0 {
		if r.left <= 0 {
			return 0, io.EOF
		}
		want := min(r.left, int64(r.sizes.image.super.BlockSize))
		data, err := r.nextBlock(want)
		if err != nil || int64(len(data)) < want {
			return 0, cmp.Or(err, errDamaged)
		}
		r.data, r.left = data[:want], r.left-want
	}
	n := copy(p, r.data)
	r.data = r.data[n:]
	return n, nil
}

func (r *squashfsFile) nextBlock(want int64) ([]byte, error) {
	const noFragment, storedBit = 1<<32 - 1, 1 << 24
	f, limit := r.sizes.image, int64(r.sizes.image.super.BlockSize)
	if want < limit && r.fragment != noFragment {
		entry, errEntry := f.lookup(f.super.FragmentTable, r.fragment, 16)
		data, err := f.sharedBlock(le(entry, 0, 8), le(entry, 8, 4), storedBit, limit)
		return blob.Of(data).Bytes(r.fragmentOffset, want), cmp.Or(errEntry, err)
	}
	size := le(r.sizes.take(4), 0, 4)
	if size&^storedBit == 0 { // a hole
		return make([]byte, want), r.sizes.err
	}
	r.offset += size &^ storedBit
	return f.block(r.offset-size&^storedBit, size, storedBit, limit)
}
