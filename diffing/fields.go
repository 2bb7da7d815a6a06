package diffing

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/diffing/internal/align"
)

// field is one piece of a member's or a container's metadata.
type field struct {
	name  Field
	value string
	time  time.Time
	// derived is set if the value is computed from content.
	derived bool
}

func textField(name Field, value string) field { return field{name: name, value: value} }

func numberField[T int64 | uint64 | uint32 | uint16 | uint8](name Field, value T) field {
	return field{name: name, value: strconv.FormatUint(uint64(value), 10)}
}

func hexField(name Field, value []byte) field { return textField(name, fmt.Sprintf("%x", value)) }

func timeField(name Field, t time.Time) field {
	if year := t.UTC().Year(); year < 0 || year > 9999 { // JSON has no way to write these
		return textField(name, fmt.Sprintf("@%d", t.Unix()))
	}
	return field{name: name, time: t.UTC()}
}

func unixField[T int64 | uint32](name Field, seconds T) field {
	return timeField(name, time.Unix(int64(seconds), 0))
}

func modeField(mode int64) field { return textField(FieldMode, fmt.Sprintf("%04o", mode&0o7777)) }

func ownerField(uid, gid int64) field { return textField(FieldOwner, fmt.Sprintf("%d:%d", uid, gid)) }

// typeField names the file type in the upper bits of a Unix mode.
func typeField(mode int64) field {
	names := [16]string{1: "fifo", 2: "character device", 4: "directory", 6: "block device", 10: "symlink", 12: "socket"}
	if name := names[mode>>12&15]; name != "" {
		return textField(FieldType, name)
	}
	return textField(FieldType, "file")
}

func (f field) asDerived() field {
	f.derived = true
	return f
}

func (f field) side() Side {
	if f.time.IsZero() {
		return Side{Data: []byte(f.value)}
	}
	return Side{Data: []byte(f.time.Format("2006-01-02 15:04:05.999999999")), Time: f.time}
}

// compareFields records the fields that differ; one that a side lacks is
// empty there. A derived one follows if the content explains it, or an earlier
// field that is not derived.
func (c *comparison) compareFields(at place, a, b []field, explained bool) {
	if slices.Equal(a, b) {
		return
	}
	others := make(map[Field]field, len(b))
	for _, y := range b {
		others[y.name] = y
	}
	record := func(x, y field) {
		if x.value != y.value || !x.time.Equal(y.time) {
			d := fieldDifference(x, y)
			derived := x.derived || y.derived
			d.Follows, explained = explained && derived, explained || !derived
			c.add(at, d)
		}
	}
	for _, x := range a {
		record(x, others[x.name])
		delete(others, x.name)
	}
	for _, y := range b {
		if _, left := others[y.name]; left {
			record(field{name: y.name}, y)
		}
	}
}

func fieldDifference(x, y field) Difference {
	d := Difference{Kind: Metadata, Field: x.name, First: x.side(), Second: y.side()}
	a, b := d.First.Data, d.Second.Data
	h := align.Trim(a, b, align.Hunk{A1: len(a), B1: len(b)})
	d.First.Start, d.First.End, d.Second.Start, d.Second.End = h.A0, h.A1, h.B0, h.B1
	if max(len(a), len(b)) > maxExcerpt {
		from := max(h.A0-pieceContext, 0)
		d.First, _ = excerpt(a, 0, from, h.A0, h.A1, h.A1)
		d.Second, _ = excerpt(b, 0, from, h.B0, h.B1, h.B1)
		d.Note = cutNote
	}
	return d
}

// changeOf tells apart changes of one field that may have different causes,
// so that they are not folded into one.
func changeOf(d Difference) string {
	switch {
	case !d.First.Time.IsZero() && !d.Second.Time.IsZero():
		// Only a zip stores local time, so only there can a zone shift it.
		shift := d.Second.Time.Sub(d.First.Time).Abs()
		return strconv.FormatBool(d.Format == Zip && shift <= 26*time.Hour && shift%(15*time.Minute) == 0)
	case d.Field == FieldMode:
		a, _ := strconv.ParseUint(string(d.First.Data), 8, 32)
		b, _ := strconv.ParseUint(string(d.Second.Data), 8, 32)
		return strconv.FormatUint(a^b, 8)
	case strings.HasSuffix(d.Note, recompressedNote) || d.Field == FieldLayout || d.Field == FieldInode:
		return ""
	}
	return string(d.First.Changed()) + "\x00" + string(d.Second.Changed())
}
