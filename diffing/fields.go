package diffing

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/diffing/internal/field"
	"github.com/sandrepro/sandrepro/internal/align"
)

func sideOf(f field.Field) Side {
	if f.Time.IsZero() {
		return Side{Data: []byte(f.Value)}
	}
	return Side{Data: []byte(f.Time.Format("2006-01-02 15:04:05.999999999")), Time: f.Time}
}

// compareFields records the fields that differ; one that a side lacks is
// empty there. A derived one follows if the content explains it, or an earlier
// field that is not derived.
func (c *comparison) compareFields(at location, a, b []field.Field, explained bool) {
	if slices.Equal(a, b) {
		return
	}
	others := make(map[string]field.Field, len(b))
	for _, y := range b {
		others[y.Name] = y
	}
	record := func(x, y field.Field) {
		if x.Value != y.Value || !x.Time.Equal(y.Time) {
			d := fieldDifference(x, y)
			derived := x.Derived || y.Derived
			d.Follows, explained = explained && derived, explained || !derived
			// docker save links to each layer by its digest.
			d.Follows = d.Follows || d.Field == FieldLinkTarget && isNamedByDigest(path.Base(x.Value)) && isNamedByDigest(path.Base(y.Value))
			c.add(at, d)
		}
	}
	for _, x := range a {
		record(x, others[x.Name])
		delete(others, x.Name)
	}
	for _, y := range b {
		if _, left := others[y.Name]; left {
			record(field.Field{Name: y.Name}, y)
		}
	}
}

func fieldDifference(x, y field.Field) Difference {
	d := Difference{Kind: Metadata, Field: Field(x.Name), First: sideOf(x), Second: sideOf(y)}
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
