package blame

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// maxContent is how much of an intermediate file is looked at.
const maxContent = 16 << 20

// readFile returns the start of a regular file. A build can leave anything at a
// path, so it neither follows a link nor waits on a FIFO.
func readFile(name string, limit int64) ([]byte, bool) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	data := make([]byte, min(info.Size(), limit))
	_, err = io.ReadFull(file, data)
	return data, err == nil
}

// likeness is how a file that the build wrote compares between the two trees.
type likeness uint8

const (
	unexamined likeness = iota
	alike
	unlike
	// gone is for a file that was deleted, or lay outside the tree.
	gone
)

// content returns what the first build left at a path of its trace.
func (lo *locator) content(file int) ([]byte, bool) {
	name, ok := lo.in.First.relative(lo.graph.files[file])
	if !ok {
		return nil, false
	}
	return readFile(filepath.Join(lo.in.First.Tree, name), maxContent)
}

func (lo *locator) likeness(file int) likeness {
	if lo.likenesses[file] == unexamined {
		lo.likenesses[file] = lo.compare(file)
	}
	return lo.likenesses[file]
}

func (lo *locator) compare(file int) likeness {
	name, inTree := lo.in.First.relative(lo.graph.files[file])
	first, ok := lo.content(file)
	if !ok {
		if info, err := os.Lstat(filepath.Join(lo.in.First.Tree, name)); inTree && err == nil && info.IsDir() {
			return alike
		}
		return gone
	}
	switch second, _ := readFile(filepath.Join(lo.in.Second.Tree, name), maxContent); {
	case !bytes.Equal(first, second):
		return unlike
	case len(first) == maxContent:
		return gone
	}
	return alike
}
