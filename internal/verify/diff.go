package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
)

// Diff is how a published file, as the first side, differs from its rebuild.
type Diff struct {
	// Differences leaves out those that merely follow from another.
	Differences []diffing.Difference
	omitted     int
	// whole tells that nothing went unexamined.
	whole bool
}

// Compare looks into both files, with a folder for large members.
func Compare(ctx context.Context, published, rebuilt, scratch string) (diff Diff, err error) {
	// Far more are sought than are shown, so that every member that differs is named.
	const sought = 100_000
	result, err := diffing.Compare(ctx, published, rebuilt, diffing.Options{TempDir: scratch, MaxDifferences: sought})
	if err != nil || result.Equal() {
		return diff, err
	}
	file := result.Files[0]
	// What follows is left out, unless it alone tells other content.
	repackaged := !slices.ContainsFunc(file.Differences, func(d diffing.Difference) bool { return !d.Follows && !isPackaging(d) })
	diff.omitted, diff.whole = file.Omitted, file.Unexamined == nil && len(file.Differences) < sought
	diff.Differences = slices.DeleteFunc(file.Differences, func(d diffing.Difference) bool { return d.Follows && (!repackaged || !takesEffect(d)) })
	return diff, nil
}

func (d Diff) count() int { return len(d.Differences) + d.omitted }

// isRepackaged tells whether every packed file is known to be the same.
func (d Diff) isRepackaged() bool {
	return d.whole && !slices.ContainsFunc(d.Differences, func(d diffing.Difference) bool { return !isPackaging(d) })
}

// takesEffect tells whether a difference changes what is installed or linked, whatever it follows from.
func takesEffect(d diffing.Difference) bool {
	// rpm goes by its header, not by the payload's.
	inRPM := []diffing.Field{"file modes", "file names", "folder names", "folder indexes", "link targets"}
	isSymbolIndex := d.Format == diffing.Ar && d.Kind == diffing.Binary
	return d.Field == diffing.FieldSetID || isSymbolIndex ||
		d.Format == diffing.RPM && slices.Contains(inRPM, d.Field) || d.Format == diffing.Cpio && d.Field == diffing.FieldLinkTarget
}

// isPackaging is false where in doubt: a header may hold a script, and a link's target is content.
// It knows only the formats in which the diff accounts for the bytes outside the members.
func isPackaging(d diffing.Difference) bool {
	formats := []diffing.Format{diffing.Tar, diffing.Zip, diffing.Ar, diffing.Cpio, diffing.RPM, "fat"}
	fields := []diffing.Field{
		diffing.FieldMtime, diffing.FieldUTCMtime, diffing.FieldAtime, diffing.FieldCtime, "creation time", diffing.FieldHeaderTime, diffing.FieldOwner,
		diffing.FieldMode, diffing.FieldInode, diffing.FieldMemberOrder, diffing.FieldCompression, diffing.FieldUUID, "build host",
	}
	if !slices.Contains(formats, d.Format) {
		formats = []diffing.Format{diffing.Gzip, diffing.XZ, diffing.Zstd, diffing.Bzip2, diffing.Zlib, "lz4", "lzip", "lzma"}
		fields = []diffing.Field{diffing.FieldCompression, diffing.FieldHeaderTime, diffing.FieldName, "operating system"}
	}
	return d.Kind == diffing.Metadata && slices.Contains(formats, d.Format) && slices.Contains(fields, d.Field)
}

// memberPath names the packed file that holds a difference, however deep.
func memberPath(d diffing.Difference) string {
	inside := d.Inside
	if len(inside) > 0 && (d.Format == diffing.ELF || d.Format == diffing.PE) {
		inside = inside[:len(inside)-1] // a section is no file
	}
	return strings.Join(inside, " > ")
}

// AddTo lists in a report each packed file that differs, once, and then the first of the differences.
func (d Diff) AddTo(v *report.Verification, name string, memberOf func(diffing.Difference) string) {
	members := map[string]*report.Member{}
	aspects := map[string][]string{}
	for i, difference := range d.Differences {
		path, aspect := memberOf(difference), cmp.Or(string(difference.Field), "content")
		if members[path] == nil {
			members[path] = &report.Member{File: name, Path: path}
		}
		switch isItself := len(difference.Inside) > 0 && strings.HasSuffix("/"+path, strings.TrimPrefix(filepath.Clean(difference.Inside[len(difference.Inside)-1]), "/")); {
		case !isItself:
		case difference.Kind == diffing.OnlyFirst:
			aspect, members[path].OnlyPublished = "only in the published file", true
		case difference.Kind == diffing.OnlySecond:
			aspect = "only in the rebuilt file"
		case difference.Kind == diffing.Metadata && difference.Count > 1:
			aspect += fmt.Sprintf(", as in %d more", difference.Count-1)
		}
		if !slices.Contains(aspects[path], aspect) {
			aspects[path] = append(aspects[path], aspect)
		}
		if i < diffing.DefaultMaxDifferences {
			v.Differences = append(v.Differences, describe(name, difference))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(members)) {
		members[path].Summary = strings.Join(aspects[path], ", ")
		v.Members = append(v.Members, *members[path])
	}
	// What the source does not account for comes first, in every format.
	v.Members = append(v.Added(), slices.DeleteFunc(v.Members, func(m report.Member) bool { return m.OnlyPublished })...)
	v.DifferenceCount += d.count()
}

// describe puts a difference between the published and the rebuilt file in the report's terms.
func describe(name string, d diffing.Difference) report.Difference {
	// The excerpts begin equally far ahead of the change, so that they line up.
	const lead, length = 40, 160
	excerpt := func(side diffing.Side) string {
		start := min(max(side.Start-lead, 0), len(side.Data))
		return string(side.Data[start:min(start+length, len(side.Data))])
	}
	place := report.Place{Artifact: name, Inside: d.Inside, Field: string(d.Field), Line: d.First.Line, First: excerpt(d.First), Second: excerpt(d.Second)}
	place.Secrets = append(report.SecretsAround(d.First.Data, d.First.Start, place.First), report.SecretsAround(d.Second.Data, d.Second.Start, place.Second)...)
	if d.Kind == diffing.Binary {
		place.Offset = &d.First.Offset
	}
	var remarks []string
	if d.Kind == diffing.OnlyFirst {
		remarks = append(remarks, "only in the published file")
	}
	if d.Kind == diffing.OnlySecond {
		remarks = append(remarks, "only in the rebuilt file")
	}
	if d.Reordered {
		remarks = append(remarks, "the same in another order")
	}
	if d.Count > 1 {
		remarks = append(remarks, fmt.Sprintf("one of %d like it", d.Count))
	}
	if d.Note != "" {
		remarks = append(remarks, d.Note)
	}
	return report.Difference{Place: place, Summary: strings.Join(remarks, "; ")}
}
