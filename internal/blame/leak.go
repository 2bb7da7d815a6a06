package blame

import (
	"path"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
)

// span is a range of bytes.
type span struct{ start, end int }

func (s span) len() int             { return s.end - s.start }
func (s span) overlaps(o span) bool { return s.start < o.end && o.start < s.end }

// widen adds room on both sides, within a text of the given size.
func (s span) widen(by, size int) span { return span{max(s.start-by, 0), min(s.end+by, size)} }

// pair holds one thing for each build.
type pair[T any] [2]T

// shape is what an unexplained difference looks like.
type shape int

const (
	words     shape = iota // readable text, or a field's value
	reordered              // the same things in another order
	noise                  // bytes that mean nothing by themselves
	untold                 // whatever the comparison left out of a file
)

// leak is one stretch of an artifact that differs, and what is known of its cause.
type leak struct {
	file *diffing.File
	diff *diffing.Difference
	// at is the stretch within each side's Data.
	at pair[span]

	// cause is empty until it is settled.
	cause    string
	fields   []string
	evidence report.Evidence
	// inHeader is set if a container's writer stored the value by itself.
	inHeader bool
	// inDump is set if the leaf lists the environment.
	inDump bool
	// tally is that of the whole leaf: see [tallyOf].
	tally string

	shape shape
	// guess is a cause that the value fits, but too loosely to settle it.
	// A good one is taken if a line that reads that cause feeds the leak.
	guess     string
	goodGuess bool
	// follows names the file or member whose difference this one merely reflects.
	follows string
	// decoded is the same leak in the plain text, if the stretch is encoded.
	decoded *leak
}

// plain returns the leak as a person would read it.
func (l *leak) plain() *leak {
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

// text returns the stretch as one build wrote it.
func (l *leak) text(side int) string {
	return string(sideOf(l.diff, side).Data[l.at[side].start:l.at[side].end])
}

// around returns the first build's text on either side of the stretch, within
// its line or string.
func (l *leak) around() (before, after string) {
	const reach = 80
	data, at := l.plain().diff.First.Data, l.plain().at[0]
	line := lineAround(data, at, reach)
	return string(data[line.start:at.start]), string(data[at.end:line.end])
}

// lineAround widens a span over printable text, by at most reach each way.
func lineAround(data []byte, at span, reach int) span {
	limit := at.widen(reach, len(data))
	for at.start > limit.start && inLine(data[at.start-1]) {
		at.start--
	}
	for at.end < limit.end && inLine(data[at.end]) {
		at.end++
	}
	return at
}

func inLine(b byte) bool { return b >= ' ' && b != 0x7f || b == '\t' }

// leaf identifies the file, member, section or field that holds the stretch.
func (l *leak) leaf() string { return leafOf(l.file, l.diff) }

func leafOf(file *diffing.File, d *diffing.Difference) string {
	return file.Path + "\x00" + strings.Join(d.Inside, "\x00") + "\x00" + string(d.Field)
}

// memberOf identifies what holds the leak's leaf: a file, a member or a folder.
func memberOf(l *leak) string {
	if n := len(l.diff.Inside); n > 0 {
		return l.file.Path + "\x00" + strings.Join(l.diff.Inside[:n-1], "\x00")
	}
	return path.Dir(l.file.Path)
}

func inDebugSection(l *leak) bool {
	n := len(l.diff.Inside)
	return n > 0 && l.diff.Format == diffing.ELF && (strings.Contains(l.diff.Inside[n-1], "debug") || strings.HasSuffix(l.diff.Inside[n-1], "gopclntab"))
}

// names returns the base names of the artifact and of the members around the stretch.
func (l *leak) names() []string {
	names := []string{path.Base(l.file.Path)}
	for _, member := range l.diff.Inside {
		names = append(names, path.Base(member))
	}
	return names
}

// offsets is the stretch's position in its leaf in the first build.
func (l *leak) offsets() span {
	base := int(l.diff.First.Offset) - l.diff.First.Start
	return span{base + l.at[0].start, base + l.at[0].end}
}
