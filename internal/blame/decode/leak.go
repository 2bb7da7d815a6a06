package decode

import (
	"path"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
)

// pair holds one thing for each build.
type pair[T any] [2]T

// Shape is what an unexplained difference looks like.
type Shape int

// The shapes, from the most telling to the least.
const (
	Words     Shape = iota // readable text, or a field's value
	Reordered              // the same things in another order
	Noise                  // bytes that mean nothing by themselves
	Untold                 // the contents of two files whose names differ, which were never compared
)

// Leak is one stretch of an artifact that differs, and what its bytes tell of its cause.
type Leak struct {
	File *diffing.File
	Diff *diffing.Difference
	// at is the stretch within each side's Data.
	at pair[span]

	// Cause is empty if the bytes do not show one.
	Cause    string
	Fields   []string
	Evidence report.Evidence
	// Doubtful marks a value that other bytes could resemble by chance.
	Doubtful bool
	// InHeader is set if a container's writer stored the value by itself.
	InHeader bool
	// inDump is set if the leaf lists the environment.
	inDump bool

	Shape Shape
	// Guess is a cause that the value fits, but too loosely to settle it.
	Guess string
	// Follows names the file or member whose difference this one merely reflects.
	Follows string
	// decoded is the same leak in the plain text, if the stretch is encoded.
	decoded *Leak
}

// plain returns the leak as a person would read it.
func (l *Leak) plain() *Leak {
	if l.decoded != nil {
		return l.decoded
	}
	return l
}

func sideOf(d *diffing.Difference, side int) *diffing.Side {
	if side == 0 {
		return &d.First
	}
	return &d.Second
}

// Text returns the stretch as one build wrote it.
func (l *Leak) Text(side int) string {
	return string(sideOf(l.Diff, side).Data[l.at[side].start:l.at[side].end])
}

// Values returns the stretch on both sides, decoded, if it is text that can be searched for.
func (l *Leak) Values() (first, second string) {
	const shortest = 4
	if first = l.plain().Text(0); l.InHeader || l.Shape != Words || len(first) < shortest || !readable([]byte(first)) {
		return "", ""
	}
	return first, l.plain().Text(1)
}

// Around returns the first build's text on either side of the stretch, within
// its line or string.
func (l *Leak) Around() (before, after string) {
	const reach = 80
	data, at := l.plain().Diff.First.Data, l.plain().at[0]
	line := lineAround(data, at, reach)
	return string(data[line.start:at.start]), string(data[at.end:line.end])
}

// Leaf identifies the file, member, section or field that holds the stretch.
func (l *Leak) Leaf() string { return leafOf(l.File, l.Diff) }

func leafOf(file *diffing.File, d *diffing.Difference) string {
	return file.Path + "\x00" + strings.Join(d.Inside, "\x00") + "\x00" + string(d.Field)
}

// member identifies what holds the leak's leaf: a file, a member or a folder.
func (l *Leak) member() string { return memberOf(l.File, l.Diff) }

func memberOf(file *diffing.File, d *diffing.Difference) string {
	if n := len(d.Inside); n > 0 {
		return file.Path + "\x00" + strings.Join(d.Inside[:n-1], "\x00")
	}
	return path.Dir(file.Path)
}

// Names returns the base names of the artifact and of the members around the stretch.
func (l *Leak) Names() []string { return namesOf(l.File, l.Diff) }

func namesOf(file *diffing.File, d *diffing.Difference) []string {
	names := []string{path.Base(file.Path)}
	for _, member := range d.Inside {
		names = append(names, path.Base(member))
	}
	return names
}

// offsets is the stretch's position in its leaf in the first build.
func (l *Leak) offsets() span {
	base := int(l.Diff.First.Offset) - l.Diff.First.Start
	return span{base + l.at[0].start, base + l.at[0].end}
}

// wholeLeak returns a leak that spans all of a difference.
func wholeLeak(file *diffing.File, d *diffing.Difference) Leak {
	return Leak{File: file, Diff: d, at: pair[span]{{0, len(d.First.Data)}, {0, len(d.Second.Data)}}}
}
