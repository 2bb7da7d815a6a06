package tree

import (
	"errors"

	"golang.org/x/sys/unix"
)

// maxChunk keeps one call below the 2 GB that the kernel moves at a time.
const maxChunk = 1 << 30

// content copies a file's first size bytes: by reflink if they are the whole file
// and the file system can, and otherwise within the kernel, leaving holes as holes.
func (c *copying) content(source, target int, size int64, sparse, whole bool) error {
	if size == 0 {
		return nil
	}
	if whole && !c.noClone.Load() {
		if unix.IoctlFileClone(target, source) == nil {
			return nil
		}
		c.noClone.Store(true)
	}
	if !sparse {
		return copyRange(source, target, 0, size)
	}
	for end := int64(0); end < size; {
		start, err := unix.Seek(source, end, unix.SEEK_DATA)
		if errors.Is(err, unix.ENXIO) {
			break
		} else if err != nil {
			return err
		}
		if end, err = unix.Seek(source, start, unix.SEEK_HOLE); err != nil {
			return err
		}
		if _, err := unix.Seek(target, start, unix.SEEK_SET); err != nil {
			return err
		}
		if err := copyRange(source, target, start, min(end, size)); err != nil {
			return err
		}
	}
	return unix.Ftruncate(target, size)
}

// copyRange appends the source's bytes from start to end at the target's position.
func copyRange(source, target int, start, end int64) error {
	for start < end {
		length := int(min(end-start, maxChunk))
		n, err := unix.CopyFileRange(source, &start, target, nil, length, 0)
		if err != nil {
			// copy_file_range refuses to cross most file systems. sendfile does not,
			// and meets any real fault again.
			n, err = unix.Sendfile(target, source, &start, length)
		}
		if err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
		if n == 0 {
			break
		}
	}
	return nil
}
