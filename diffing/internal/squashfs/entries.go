package squashfs

import (
	"cmp"
	"io"
	"slices"
	"strings"
)

const maxPath = 4096

// The types of inode. Each has an extended form, numbered seven higher.
const (
	typeDirectory = iota + 1
	typeFile
	typeSymlink
	typeBlockDevice
	typeCharDevice
	typeFifo
	typeSocket
)

// Entry is a file, folder, link or device.
type Entry struct {
	Path string
	// Mode holds the type and the permissions, as in stat(2).
	Mode, UID, GID, Mtime, Size, Device int64
	Target                              string
	content                             fileReader
}

// child is an entry that a folder names and that has not been read yet.
type child struct {
	path  string
	inode int64
}

// Next returns the next entry, each folder before what it holds, or nil at the end.
func (m *Image) Next() (*Entry, error) {
	if len(m.pending) == 0 {
		return nil, nil
	}
	c := m.pending[len(m.pending)-1]
	m.pending = m.pending[:len(m.pending)-1]
	r := m.metadataAt(m.InodeTable+c.inode>>16, int(c.inode&0xffff))
	kind, permissions := r.uint16(), r.uint16()
	uid, gid := m.lookup(m.IDTable, r.uint16(), 4), m.lookup(m.IDTable, r.uint16(), 4)
	e := &Entry{Path: c.path, UID: uid.uint32(), GID: gid.uint32(), Mtime: r.uint32()}
	r.uint32() // the inode's number
	extended := kind > typeSocket
	if extended {
		kind -= typeSocket
	}
	if err := cmp.Or(r.err, uid.err, gid.err); err != nil || kind < typeDirectory || kind > typeSocket {
		return nil, cmp.Or(err, errDamaged)
	}
	e.Mode = [...]int64{0, 4, 8, 10, 6, 2, 1, 12}[kind]<<12 | permissions&0o7777
	switch kind {
	case typeDirectory:
		return e, m.enter(c, r, extended)
	case typeFile:
		m.readFile(e, r, extended)
	case typeSymlink:
		r.uint32() // links
		e.Target = string(r.bytes(int(min(r.uint32(), maxPath))))
	case typeBlockDevice, typeCharDevice:
		r.uint32() // links
		e.Device = r.uint32()
	}
	return e, r.err
}

// enter queues a folder's entries.
func (m *Image) enter(folder child, inode *metadata, extended bool) error {
	var block, size, offset int64
	if extended {
		_, size, block, _, _, offset = inode.uint32(), inode.uint32(), inode.uint32(), inode.uint32(), inode.uint16(), inode.uint16()
	} else {
		block, _, size, offset = inode.uint32(), inode.uint32(), inode.uint16(), inode.uint16()
	}
	if inode.err != nil || m.entered[folder.inode] || len(folder.path) > maxPath {
		return cmp.Or(inode.err, errDamaged)
	}
	m.entered[folder.inode] = true
	r := m.metadataAt(m.DirectoryTable+block, int(offset))
	first := len(m.pending)
	const dots, headerSize, entrySize, maxName, maxPending = 3, 12, 8, 256, 1 << 21
	for size -= dots; size > 0 && r.err == nil; size -= headerSize {
		count, start, _ := r.uint32()+1, r.uint32(), r.uint32()
		for ; count > 0 && r.err == nil; count-- {
			at, _, _, nameSize := r.uint16(), r.uint16(), r.uint16(), r.uint16()+1
			if size -= entrySize + nameSize; size < 0 || nameSize > maxName || len(m.pending) > maxPending {
				return errDamaged
			}
			path := strings.TrimPrefix(folder.path+"/", "./") + string(r.bytes(int(nameSize)))
			m.pending = append(m.pending, child{path, start<<16 | at})
		}
	}
	slices.Reverse(m.pending[first:])
	return r.err
}

func (m *Image) readFile(e *Entry, r *metadata, extended bool) {
	f := fileReader{image: m}
	if extended {
		f.offset, f.left, _, _, f.fragment, f.fragmentOffset, _ = r.uint64(), r.uint64(), r.uint64(), r.uint32(), r.uint32(), r.uint32(), r.uint32()
	} else {
		f.offset, f.fragment, f.fragmentOffset, f.left = r.uint32(), r.uint32(), r.uint32(), r.uint32()
	}
	f.sizes = *r
	e.Size, e.content = f.left, f
}

// Open returns a reader of the entry's content, which only a file has.
func (e *Entry) Open() io.Reader {
	r := e.content
	return &r
}

// fileReader reads a file's blocks, then its tail from a shared fragment.
type fileReader struct {
	image                    *Image
	sizes                    metadata
	offset, left             int64
	fragment, fragmentOffset int64
	data                     []byte
}

func (f *fileReader) Read(p []byte) (n int, err error) {
	if len(f.data) == 0 {
		if f.left <= 0 {
			return 0, io.EOF
		}
		if f.data, err = f.nextBlock(); err != nil {
			return 0, err
		}
		f.left -= int64(len(f.data))
	}
	n = copy(p, f.data)
	f.data = f.data[n:]
	return n, nil
}

func (f *fileReader) nextBlock() ([]byte, error) {
	const noFragment, storedBit = 1<<32 - 1, 1 << 24
	m := f.image
	keyOf := func(offset, word int64) blockKey {
		return blockKey{offset, int(word &^ storedBit), word&storedBit == 0}
	}
	want := min(f.left, int64(m.BlockSize))
	var data []byte
	var err error
	if want < int64(m.BlockSize) && f.fragment != noFragment {
		entry := m.lookup(m.FragmentTable, f.fragment, 16)
		key := keyOf(entry.uint64(), entry.uint32())
		if err = entry.err; err == nil {
			data, err = m.sharedBlock(key, int(m.BlockSize))
		}
		data = data[min(f.fragmentOffset, int64(len(data))):]
	} else {
		key := keyOf(f.offset, f.sizes.uint32())
		if f.offset += int64(key.size); f.sizes.err != nil {
			return nil, f.sizes.err
		}
		if key.size == 0 { // a hole
			return make([]byte, want), nil
		}
		data, err = m.block(key, int(m.BlockSize))
	}
	if err != nil || int64(len(data)) < want {
		return nil, cmp.Or(err, errDamaged)
	}
	return data[:want], nil
}
