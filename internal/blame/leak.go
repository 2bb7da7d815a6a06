package blame

import (
	"path"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
)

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

// leaf identifies the file, member, section or field that holds the stretch.
func (l *leak) leaf() string { return leafOf(l.file, l.diff) }

func leafOf(file *diffing.File, d *diffing.Difference) string {
	return file.Path + "\x00" + strings.Join(d.Inside, "\x00") + "\x00" + string(d.Field)
}

// member identifies what holds the leak's leaf: a file, a member or a folder.
func (l *leak) member() string { return memberOf(l.file, l.diff) }

func memberOf(file *diffing.File, d *diffing.Difference) string {
	if n := len(d.Inside); n > 0 {
		return file.Path + "\x00" + strings.Join(d.Inside[:n-1], "\x00")
	}
	return path.Dir(file.Path)
}

// names returns the base names of the artifact and of the members around the stretch.
func (l *leak) names() []string { return namesOf(l.file, l.diff) }

func namesOf(file *diffing.File, d *diffing.Difference) []string {
	names := []string{path.Base(file.Path)}
	for _, member := range d.Inside {
		names = append(names, path.Base(member))
	}
	return names
}

// offsets is the stretch's position in its leaf in the first build.
func (l *leak) offsets() span {
	base := int(l.diff.First.Offset) - l.diff.First.Start
	return span{base + l.at[0].start, base + l.at[0].end}
}

// blamedOn returns a copy of the leak for each cause.
func (l leak) blamedOn(causes []string, evidence report.Evidence) (leaks []leak) {
	for _, cause := range causes {
		l.cause, l.evidence = cause, evidence
		leaks = append(leaks, l)
	}
	return leaks
}

// wholeLeak returns a leak that spans all of a difference.
func wholeLeak(file *diffing.File, d *diffing.Difference) leak {
	return leak{file: file, diff: d, at: pair[span]{{0, len(d.First.Data)}, {0, len(d.Second.Data)}}}
}
