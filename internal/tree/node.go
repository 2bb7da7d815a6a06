// Package tree lists, copies and removes folders, in parallel and through
// descriptors, so that neither the number of files nor the length of a path is a limit.
// It also reads the files in them, and imports nothing else of this module.
package tree

import (
	"iter"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Node is a file, folder, link or FIFO as a [Scanner] found it.
type Node struct {
	Name string
	// Children is sorted by name.
	Children []*Node
	// Mode is st_mode: the type and the permissions.
	Mode  uint32
	Size  int64
	MTime time.Time
	Stamp Stamp
	// Marks is the caller's to use.
	Marks uint8

	// serial numbers the nodes of one scan from 0.
	serial         int32
	device         uint64
	linked, sparse bool
	target         string
}

func (n *Node) fill(stat *unix.Stat_t) {
	n.Mode, n.Size, n.MTime, n.Stamp = stat.Mode, stat.Size, time.Unix(stat.Mtim.Unix()), stampOf(stat)
	n.device, n.linked, n.sparse = stat.Dev, stat.Nlink > 1, stat.Blocks*512 < stat.Size
}

// LinkTo makes n a symbolic link, so that its copy is one.
func (n *Node) LinkTo(target string) { n.Mode, n.target = unix.S_IFLNK|0o777, target }

// Type is the file type bits of Mode, or 0 for nil.
func (n *Node) Type() uint32 {
	if n == nil {
		return 0
	}
	return n.Mode & unix.S_IFMT
}

// IsDir tells whether n is a folder. Nil is not.
func (n *Node) IsDir() bool { return n.Type() == unix.S_IFDIR }

// IsFile tells whether n is a regular file. Nil is not.
func (n *Node) IsFile() bool { return n.Type() == unix.S_IFREG }

// IsExecutable tells whether n is a regular file that its owner may run.
func (n *Node) IsExecutable() bool { return n.IsFile() && n.Mode&unix.S_IXUSR != 0 }

// Find returns the node at a clean relative path below n, or nil. It follows no links.
func (n *Node) Find(path string) *Node {
	if path == "." {
		return n
	}
	for name := range strings.SplitSeq(path, "/") {
		if n == nil {
			return nil
		}
		i, found := slices.BinarySearchFunc(n.Children, name, func(child *Node, name string) int {
			return strings.Compare(child.Name, name)
		})
		if !found {
			return nil
		}
		n = n.Children[i]
	}
	return n
}

// Has tells whether all the paths exist below n.
func (n *Node) Has(paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return n.Find(path) == nil })
}

// All yields n, as ".", and all that is below it, each folder before its contents.
func (n *Node) All() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) { n.walk(".", yield) }
}

func (n *Node) walk(path string, yield func(string, *Node) bool) bool {
	if !yield(path, n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(Join(path, child.Name), yield) {
			return false
		}
	}
	return true
}

// Pairs yields the children of two folders, paired by name and in order. The side
// that lacks a name has nil, and either folder may be nil itself.
func Pairs(first, second *Node) iter.Seq2[*Node, *Node] {
	return func(yield func(*Node, *Node) bool) {
		left, right := first.children(), second.children()
		for len(left) > 0 || len(right) > 0 {
			var a, b *Node
			switch {
			case len(right) == 0 || len(left) > 0 && left[0].Name < right[0].Name:
				a, left = left[0], left[1:]
			case len(left) == 0 || right[0].Name < left[0].Name:
				b, right = right[0], right[1:]
			default:
				a, b, left, right = left[0], right[0], left[1:], right[1:]
			}
			if !yield(a, b) {
				return
			}
		}
	}
}

func (n *Node) children() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}
