package debian

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
)

// showDifferences adds the deep diff of a rebuilt file, if the published one is at hand.
func (v *verification) showDifferences(ctx context.Context, name, rebuilt string) ([]diffing.Difference, error) {
	published, atHand := v.published[name]
	if !atHand {
		v.note("put the published %s beside the .buildinfo to see what differs", name)
		return nil, nil
	}
	// Far more are sought than are kept, so that every member that differs is named.
	const sought = 100_000
	result, err := diffing.Compare(ctx, published, rebuilt, diffing.Options{TempDir: v.scratch, MaxDifferences: sought})
	if err != nil {
		return nil, err
	}
	var differences []diffing.Difference
	for _, file := range result.Files {
		v.result.DifferenceCount += file.Omitted
		differences = append(differences, slices.DeleteFunc(file.Differences, func(d diffing.Difference) bool { return d.Follows })...)
	}
	v.result.DifferenceCount += len(differences)
	v.result.Members = append(v.result.Members, members(name, differences)...)
	for _, d := range differences[:min(len(differences), diffing.DefaultMaxDifferences)] {
		v.result.Differences = append(v.result.Differences, describe(name, d))
	}
	return differences, nil
}

// memberOf names the packed file that holds a difference, or else the part of the package.
func memberOf(d diffing.Difference) string {
	switch {
	case len(d.Inside) == 0:
		return ""
	case len(d.Inside) == 1:
		return d.Inside[0]
	case strings.HasPrefix(d.Inside[0], "control."):
		return path.Join("DEBIAN", d.Inside[1])
	}
	return path.Clean(d.Inside[1])
}

// members lists each file of a package that differs, once, with what differs in it.
func members(name string, differences []diffing.Difference) []report.Member {
	aspects := map[string][]string{}
	for _, d := range differences {
		aspect := cmp.Or(string(d.Field), "content")
		switch shallow := len(d.Inside) <= 2; {
		case shallow && d.Kind == diffing.OnlyFirst:
			aspect = "only in the published file"
		case shallow && d.Kind == diffing.OnlySecond:
			aspect = "only in the rebuilt file"
		case shallow && d.Kind == diffing.Metadata && d.Count > 1:
			aspect += fmt.Sprintf(", as in %d more", d.Count-1)
		}
		if member := memberOf(d); !slices.Contains(aspects[member], aspect) {
			aspects[member] = append(aspects[member], aspect)
		}
	}
	var all []report.Member
	for _, member := range slices.Sorted(maps.Keys(aspects)) {
		all = append(all, report.Member{File: name, Path: member, Summary: strings.Join(aspects[member], ", ")})
	}
	return all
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
