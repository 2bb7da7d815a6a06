package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

const ext4SuperAt = 1024

func isExt4(_ []byte, whole blob.Blob) bool {
	super := whole.Bytes(ext4SuperAt, 1024)
	return len(super) == 1024 && le(super, 0x38, 2) == 0xef53 && le(super, 0x18, 4) <= 6 && le(super, 0x4c, 4) <= 1
}

// ext4Image reads ext2, ext3 and ext4. The offsets are those of the kernel's
// Documentation/filesystems/ext4.
type ext4Image struct {
	Source
	super                                []byte
	blockSize, inodeSize, descriptorSize int64
}

func listExt4(s Source) (Listing, error) {
	const metaGroups, wide, rootInode = 0x10, 0x80, 2
	super := s.Whole.Bytes(ext4SuperAt, 1024)
	f := &ext4Image{s, super, 1024 << le(super, 0x18, 4), max(le(super, 0x58, 2), 128), 32}
	if le(super, 0x60, 4)&wide != 0 {
		f.descriptorSize = le(super, 0xfe, 2)
	}
	if le(super, 0x60, 4)&metaGroups != 0 || le(super, 0x28, 4) == 0 {
		return Listing{}, errors.New("it has meta_bg, or no inodes")
	}
	root, err := f.node(".", rootInode)
	seed := node{Member: part("(hash seed)", nil, field.Hex(field.UUID, super[0xec:0xfc]))}
	size := le(super, 4, 4) * f.blockSize
	list := listTree([]node{root, seed}, imageLength(s.Whole, size),
		field.Unix(field.HeaderTime, le(super, 0x108, 4)), field.Unix("write time", le(super, 0x30, 4)),
		field.Unix("check time", le(super, 0x40, 4)), field.Unix("mount time", le(super, 0x2c, 4)),
		field.Hex(field.UUID, super[0x68:0x78]), field.Text("label", cString(super[0x78:0x88])),
		field.Text("last mounted on", cString(super[0x88:0xc8])), field.Hex("features", super[0x5c:0x68]),
		field.Text("geometry", fmt.Sprintf("%d blocks of %d, %d inodes", le(super, 4, 4), f.blockSize, le(super, 0, 4))),
	)
	list.Rest = func() (blob.Blob, error) { return s.Whole.From(size), nil }
	return list, err
}

func (f *ext4Image) inode(number int64) []byte {
	perGroup := le(f.super, 0x28, 4)
	group := f.Whole.Bytes((le(f.super, 0x14, 4)+1)*f.blockSize+(number-1)/perGroup*f.descriptorSize, f.descriptorSize)
	table := le(group, 8, 4) | le(group, 0x28, 4)<<32
	return f.Whole.Bytes(table*f.blockSize+(number-1)%perGroup*f.inodeSize, f.inodeSize)
}

func (f *ext4Image) node(name string, number int64) (node, error) {
	inode := f.inode(number)
	if len(inode) < 128 {
		return node{}, errDamaged
	}
	// A large inode has two more bits of each time's seconds, and its nanoseconds.
	extra := blob.Of(inode).Bytes(0, 128+le(inode, 0x80, 2))
	when := func(name string, at, extraAt int64) field.Field {
		return field.Time(name, time.Unix(int64(int32(le(extra, at, 4)))+le(extra, extraAt, 4)&3<<32, le(extra, extraAt, 4)>>2))
	}
	mode := le(inode, 0, 2)
	m := part(name, nil, field.Type(mode), when(field.Mtime, 0x10, 0x88), when(field.Atime, 8, 0x8c), when(field.Ctime, 0xc, 0x84),
		when("creation time", 0x90, 0x94), field.Owner(le(inode, 2, 2)|le(inode, 0x78, 2)<<16, le(inode, 0x18, 2)|le(inode, 0x7a, 2)<<16),
		field.Mode(mode), field.Number("generation", le(inode, 0x64, 4)), field.Text("extended attributes", f.attributes(inode, len(extra))))
	content, err := f.content(inode)
	switch m.Type() {
	case "directory":
		return node{m, func() ([]node, error) { return f.children(content) }, number}, err
	case "symlink":
		m.Fields = append(m.Fields, field.Text(field.LinkTarget, string(content.Bytes(0, maxName))))
	default:
		m.Stored = content
	}
	return node{Member: m}, err
}

// attributes returns the extended attributes in an inode and in its block, as they are stored.
func (f *ext4Image) attributes(inode []byte, used int) string {
	const blockHeader = 32 // It has a checksum.
	data := inode[used:]
	if block := le(inode, 0x68, 4); block > 0 {
		data = slices.Concat(data, f.Whole.Bytes(block*f.blockSize+blockHeader, f.blockSize-blockHeader))
	}
	return string(bytes.ReplaceAll(data, []byte{0}, nil))
}

func (f *ext4Image) content(inode []byte) (blob.Blob, error) {
	const usesExtents, isInline, fileType, regular, folder, symlink, direct = 0x80000, 0x10000000, 0xf000, 0x8000, 0x4000, 0xa000, 12
	size, flags, blocks, kind := le(inode, 4, 4)|le(inode, 0x6c, 4)<<32, le(inode, 0x20, 4), inode[0x28:0x64], le(inode, 0, 2)&fileType
	switch {
	case flags&isInline != 0 && kind == folder:
		return blob.Blob{}, errors.New("it has inline_data")
	case flags&isInline != 0, kind == symlink && size < int64(len(blocks)): // Any more is in an attribute.
		return blob.Of(blocks).Slice(0, size), nil
	case kind != regular && kind != folder && kind != symlink: // a device's number
		return blob.Of(blocks), nil
	}
	file := &blob.Scattered{Image: f.Whole}
	err := f.Budget.CountExpanded(size)
	if err == nil && flags&usesExtents != 0 {
		return file.Blob(size, f.addExtents(file, blocks, le(blocks, 6, 2)))
	}
	at, span := int64(0), f.blockSize
	for i := int64(0); i < direct+3 && at < size && err == nil; i++ {
		if i >= direct {
			span *= f.blockSize / 4
		}
		err, at = f.addBlocks(file, le(blocks, 4*i, 4), at, span), at+span
	}
	return file.Blob(size, err)
}

func (f *ext4Image) addExtents(file *blob.Scattered, tree []byte, depth int64) error {
	const entrySize, deepest, unwritten = 12, 5, 32768
	err := f.Budget.CountExpanded(int64(len(tree)))
	if le(tree, 0, 2) != 0xf30a || le(tree, 6, 2) != depth || depth > deepest {
		return errDamaged
	}
	for entry := range slices.Chunk(blob.Of(tree).Bytes(entrySize, entrySize*le(tree, 2, 2)), entrySize) {
		switch {
		case err != nil:
			return err
		case depth > 0:
			err = f.addExtents(file, f.Whole.Bytes((le(entry, 4, 4)|le(entry, 8, 2)<<32)*f.blockSize, f.blockSize), depth-1)
		case le(entry, 4, 2) <= unwritten:
			err = file.Add(le(entry, 0, 4)*f.blockSize, (le(entry, 8, 4)|le(entry, 6, 2)<<32)*f.blockSize, le(entry, 4, 2)*f.blockSize)
		}
	}
	return err
}

// addBlocks maps span bytes of a file from a block of data, or one of pointers.
func (f *ext4Image) addBlocks(file *blob.Scattered, block, at, span int64) error {
	if block == 0 {
		return nil
	}
	if span == f.blockSize {
		return file.Add(at, block*f.blockSize, span)
	}
	pointers, err := f.Whole.Bytes(block*f.blockSize, f.blockSize), f.Budget.CountExpanded(f.blockSize)
	span /= f.blockSize / 4
	for i := int64(0); i < f.blockSize/4 && err == nil; i++ {
		err = f.addBlocks(file, le(pointers, 4*i, 4), at+i*span, span)
	}
	return err
}

func (f *ext4Image) children(folder blob.Blob) (nodes []node, err error) {
	c := load(folder, little)
	for c.more() {
		number, size := c.number(4), c.number(2)
		if size == 0xffff { // all of a block of 64 KiB
			size++
		}
		entry := c.take(size - 6)
		if name := string(blob.Of(entry).Bytes(2, le(entry, 0, 1))); number != 0 && name != "." && name != ".." {
			n, err := f.node(name, number)
			nodes, c.err = append(nodes, n), cmp.Or(c.err, err, f.Budget.CountExpanded(f.blockSize))
		}
	}
	if c.err != nil {
		return nil, c.err
	}
	return nodes, nil
}
