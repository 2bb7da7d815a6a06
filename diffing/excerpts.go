package diffing

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/sandrepro/sandrepro/internal/escape"
)

// sides writes what each file holds: the first after "-", the second after "+".
func (p renderer) sides(d Difference) {
	if isOneSided(d) {
		return
	}
	asString := d.Kind == Binary && inString(d.First, d.Second)
	for i, s := range [2]Side{d.First, d.Second} {
		s.End = min(max(s.End, 0), len(s.Data)) // a stored result may hold anything
		s.Start = min(max(s.Start, 0), s.End)
		var lines []string
		switch {
		case d.Kind == Text:
			lines = p.textLines(s, [2]Side{d.Second, d.First}[i])
		case d.Kind == Binary && s.Start == s.End && (!asString || printableRun(s.Data, span{s.Start, s.End}, span{0, len(s.Data)}) == span{s.Start, s.End}):
			lines = []string{"(nothing)"}
		case asString:
			run := printableRun(s.Data, span{s.Start, s.End}, span{0, len(s.Data)})
			lines = []string{`"` + p.clip(s.Data[run.from:run.to], s.Start-run.from) + `"`}
		case d.Kind == Binary:
			lines = []string{p.hex(s.Changed())}
		case d.Field == FieldMemberOrder:
			lines = []string{p.clip(bytes.ReplaceAll(s.Data, newline, []byte(", ")), 0)}
		case len(s.Data) == 0:
			lines = []string{"(none)"}
		default:
			lines = []string{p.clip(s.Data, s.Start)}
		}
		for _, line := range lines {
			p.line(2, "%c %s", "-+"[i], line)
		}
	}
}

func (p renderer) textLines(s, other Side) []string {
	var lines []string
	all := slices.Collect(bytes.Lines(s.Data))
	for _, line := range all[:min(len(all), p.lines)] {
		lines = append(lines, p.clip(bytes.TrimSuffix(line, newline), s.Start))
		s.Start -= len(line)
	}
	switch {
	case len(all) > len(lines):
		lines = append(lines, "... and "+plural(len(all)-len(lines), "more line"))
	case len(all) > 0 && bytes.HasSuffix(other.Changed(), newline) && !bytes.HasSuffix(s.Data, newline) && s.End == len(s.Data):
		lines[len(lines)-1] += " (no newline at the end)"
	}
	return lines
}

// inString reports whether a change in a binary reads better as text than as hex.
func inString(first, second Side) bool {
	longest := 0
	for _, s := range [2]Side{first, second} {
		changed := s.Changed()
		found, rest := findStrings(changed, span{0, len(changed)}, 1)
		mostlyZeros := len(changed) > contextBytes && bytes.Count(changed, []byte{0})*4 > len(changed)*3
		if mostlyZeros || len(rest)*4 > len(changed) || len(found) == 0 && len(changed) > 0 {
			return false
		}
		if len(changed) > 0 {
			run := printableRun(s.Data, span{max(s.Start, 0), max(s.Start, 0) + len(changed)}, span{0, len(s.Data)})
			longest = max(longest, run.to-run.from)
		}
	}
	return longest >= minString
}

// clip escapes a line, cut to the width around the position of interest.
func (p renderer) clip(line []byte, position int) string {
	if len(line) <= p.width {
		return printable(string(line))
	}
	if position > len(line) {
		position = 0
	}
	from := min(max(position-p.width/4, 0), len(line)-p.width)
	to := from + p.width
	for range utf8.UTFMax - 1 {
		if from > 0 && !utf8.RuneStart(line[from]) {
			from--
		}
		if to < len(line) && !utf8.RuneStart(line[to]) {
			to++
		}
	}
	text := printable(string(line[from:to]))
	if from > 0 {
		text = "..." + text
	}
	if to < len(line) {
		text += "..."
	}
	return text
}

func (p renderer) hex(data []byte) string {
	if most := p.width / 5; len(data) > most {
		return fmt.Sprintf("% x ... and %s", data[:most], plural(len(data)-most, "more byte"))
	}
	return fmt.Sprintf("% x", data)
}

// withoutOverlaps cuts from each change of bytes what an earlier one shows: the
// strings in a stretch come first, and then all of the stretch.
func withoutOverlaps(all []*entry) (cut []*entry) {
	const lookBack = 2 * DefaultMaxDifferences
	isDump := func(e *entry) bool { return e.Kind == Binary && !e.Reordered && !e.Follows }
	for _, e := range all {
		first, second := []Side{e.First}, []Side{e.Second}
		for i := len(cut) - 1; isDump(e) && i >= max(0, len(cut)-lookBack) && slices.Equal(cut[i].Inside, e.Inside); i-- {
			if shown := cut[i]; (overlap(&shown.First, &e.First) || overlap(&shown.Second, &e.Second)) && isDump(shown) {
				first, second = outside(first, shown.First), outside(second, shown.Second)
			}
		}
		for i := range max(len(first), len(second)) {
			part := *e
			part.First, part.Second, part.order = nth(first, i, e.First), nth(second, i, e.Second), len(cut)
			cut = append(cut, &part)
		}
	}
	return cut
}

func overlap(a, b *Side) bool {
	return max(a.Offset, b.Offset) < min(a.Offset+int64(a.End-a.Start), b.Offset+int64(b.End-b.Start))
}

// outside returns the parts of changes that lie before or after another.
func outside(changes []Side, other Side) (parts []Side) {
	for _, s := range changes {
		from := s.Start + int(other.Offset-s.Offset)
		to := from + other.End - other.Start
		if !overlap(&s, &other) {
			parts = append(parts, s)
			continue
		}
		if from > s.Start {
			parts = append(parts, Side{Data: s.Data[:from], Start: s.Start, End: from, Offset: s.Offset})
		}
		if to < s.End {
			parts = append(parts, Side{Data: s.Data[to:], End: s.End - to, Offset: s.Offset + int64(to-s.Start)})
		}
	}
	return parts
}

// nth returns a part of a change, or nothing if there are no more.
func nth(parts []Side, i int, whole Side) Side {
	if i < len(parts) {
		return parts[i]
	}
	return Side{Offset: whole.Offset}
}

// printable spells out all that a terminal would act on or could not show.
func printable(text string) string {
	return escape.Runes(text, func(r rune) bool { return r == '\t' || strconv.IsPrint(r) })
}
