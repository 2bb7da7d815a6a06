package diffing

import (
	"bufio"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/escape"
)

// brevity bounds a text report. What it leaves out is counted.
type brevity struct {
	files   int // in the report
	entries int // in a file
	text    int // changes of text in one member
	binary  int // changes of bytes in one member or section
	lines   int // on one side of a change
	width   int // bytes of one line
	// following lists what follows from other differences like the rest.
	following bool
}

// WriteText renders the result for a terminal, short enough to read: long
// lists are cut, and what follows from other differences is only summed up.
// Control characters are escaped. Equal files give no output.
func (r *Result) WriteText(w io.Writer) error {
	return r.render(w, brevity{files: 100, entries: 60, text: 25, binary: 4, lines: 6, width: 160})
}

// WriteFullText is like [Result.WriteText], but leaves nothing out.
func (r *Result) WriteFullText(w io.Writer) error {
	const all = 1 << 30
	return r.render(w, brevity{all, all, all, all, all, all, true})
}

// renderer writes to a buffer, which keeps the first error for Flush.
type renderer struct {
	out *bufio.Writer
	brevity
}

func (r *Result) render(w io.Writer, limits brevity) error {
	p := renderer{bufio.NewWriter(w), limits}
	shown := min(len(r.Files), limits.files)
	if shown > 1 && !limits.following {
		p.entries, p.text = 10, 5
	}
	for _, file := range r.Files[:shown] {
		p.file(file)
	}
	if shown < len(r.Files) {
		p.line(0, "... and %s", plural(len(r.Files)-shown, "more file"))
	}
	return p.out.Flush()
}

func (p renderer) line(indent int, format string, args ...any) {
	_, _ = fmt.Fprintln(p.out, strings.Repeat("  ", indent)+escape.Line(fmt.Sprintf(format, args...)))
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (p renderer) file(f File) {
	if len(f.Differences) == 1 && len(f.Differences[0].Inside) == 0 && isOneSided(f.Differences[0]) {
		p.line(0, "%s: %s", printable(f.Path), describe(f.Differences[0]))
		return
	}
	if f.SecondPath == "" {
		p.line(0, "%s", printable(f.Path))
	} else {
		p.line(0, "%s and %s", printable(f.Path), printable(f.SecondPath))
	}
	shown, following, hidden := p.choose(f.Differences)
	note := ""
	for _, d := range joinFields(shown) {
		p.line(1, "%s", heading(d))
		if d.Note != note && d.Note != "" {
			p.line(2, "note: %s", printable(d.Note))
		}
		note = d.Note
		p.sides(d)
	}
	if hidden+f.Omitted > 0 {
		p.line(1, "... and %s", plural(hidden+f.Omitted, "more difference"))
	}
	for _, gap := range f.Unexamined[:min(len(f.Unexamined), p.lines)] {
		p.line(1, "not examined to its end: %s (%s)", printable(strings.Join(append([]string{f.Path}, gap.Inside...), " > ")), printable(gap.Why))
	}
	p.summarise(following)
}

// joinFields makes one entry of the fields in a row that changed alike, as an inode's four times do.
func joinFields(all []Difference) (joined []Difference) {
	for _, d := range all {
		if n := len(joined) - 1; n >= 0 && d.Kind == Metadata {
			alike := joined[n]
			if alike.Field = d.Field; reflect.DeepEqual(alike, d) && !d.Reordered {
				joined[n].Field += ", " + d.Field
				continue
			}
		}
		joined = append(joined, d)
	}
	return joined
}

// choose picks the differences to show, taking turns as the cap does.
func (p renderer) choose(all []Difference) (shown, following []Difference, hidden int) {
	kept := collector{max: p.entries}
	turns := map[group]int{}
	for _, d := range all {
		like := groupOf(d)
		turns[like]++
		limit := p.text
		if d.Kind == Binary {
			limit = p.binary
		}
		switch {
		case d.Follows && !p.following:
			following = append(following, d)
		case turns[like] > limit:
			hidden++
		default:
			kept.entries = append(kept.entries, &entry{Difference: d, order: len(kept.entries), turn: turnOf(d, turns[like]-1)})
		}
	}
	shown, omitted := kept.finish()
	return shown, following, hidden + omitted
}

// summarise names what follows from the differences shown. Build ids are
// given whole, since debug files are looked up by them.
func (p renderer) summarise(following []Difference) {
	const mostIDs, mostNames = 2, 12
	if len(following) == 0 {
		return
	}
	p.line(1, "following from that:")
	var names []string
	ids := 0
	for _, d := range following {
		if d.Field == FieldBuildID && ids < mostIDs {
			ids++
			p.line(2, "%s: %s -> %s", heading(d), printable(string(d.First.Data)), printable(string(d.Second.Data)))
			continue
		}
		name := string(d.Field)
		if name == "" && len(d.Inside) > 0 {
			name = shortName(d.Inside[len(d.Inside)-1])
		} else if name == "" {
			name = "lengths and padding"
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > mostNames {
		names = append(names[:mostNames], fmt.Sprintf("and %d more", len(names)-mostNames))
	}
	if len(names) > 0 {
		p.line(2, "%s", printable(strings.Join(names, ", ")))
	}
}

// shortName cuts the digest that names an image's blob, as image tools do.
func shortName(name string) string {
	const cut = 64 - 12
	if isNamedByDigest(name) && strings.Contains(name, "blobs/") {
		return name[:len(name)-cut] + "..."
	}
	return name
}

func isOneSided(d Difference) bool { return d.Kind == OnlyFirst || d.Kind == OnlySecond }

func heading(d Difference) string {
	if len(d.Inside) == 0 {
		return describe(d)
	}
	return printable(strings.Join(d.Inside, " > ")) + ": " + describe(d)
}

func describe(d Difference) string {
	var what string
	offsets := bothPositions("offset %#x", d.First.Offset, d.Second.Offset)
	switch d.Kind {
	case OnlyFirst:
		return "only in the first"
	case OnlySecond:
		return "only in the second"
	case Text:
		what = bothPositions("line %d", int64(d.First.Line), int64(d.Second.Line))
		// In minified code, all is on line 1.
		if max(d.First.Start, d.Second.Start) >= pieceContext {
			what += ", " + offsets
		}
	case Binary:
		what = offsets
	case Metadata:
		what = printable(strings.TrimSpace(string(d.Format) + " " + string(d.Field)))
	}
	switch {
	case d.Field == FieldMemberOrder:
		what += fmt.Sprintf(", %d in other places", d.Count)
	case d.Reordered:
		what += ", the same in another order"
	case d.Count > 1:
		what += fmt.Sprintf(", and %d more like it", d.Count-1)
	}
	if d.DigestOf != nil {
		what += " (follows from " + printable(strings.Join(d.DigestOf, " > ")) + ")"
	}
	if d.Follows && d.Field != FieldBuildID {
		what += " (follows)"
	}
	return what
}

func bothPositions(format string, first, second int64) string {
	if first == second {
		return fmt.Sprintf(format, first)
	}
	return fmt.Sprintf(format+" and "+format, first, second)
}
