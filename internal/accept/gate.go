// Package accept lets a check fail on new leaks only. It matches findings with
// the [[accept]] entries of sandrepro.toml, and makes entries for a report.
package accept

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
)

// content is an entry's field for a place that is in no field of a format.
const content = "content"

// Apply marks the findings that entries cover, and returns the entries that cover
// nothing. A finding that reaches other places too is split, and its new part comes
// before all that is accepted. What was not examined is not accepted: it becomes
// a finding of its own in each file that would else pass.
func Apply(findings []report.Finding, entries []report.Accept, differences *diffing.Result) ([]report.Finding, []report.Accept) {
	countMembers(findings, differences)
	g := gate{entries: entries, used: make([]bool, len(entries))}
	for _, finding := range findings {
		g.sort(finding)
	}
	for _, finding := range g.unexamined(differences) {
		g.sort(finding)
	}
	var unused []report.Accept
	for i, entry := range entries {
		if !g.used[i] {
			unused = append(unused, entry)
		}
	}
	return append(g.open, g.accepted...), unused
}

type gate struct {
	entries        []report.Accept
	used           []bool
	open, accepted []report.Finding
}

// sort splits a finding into a part for each reason, and the rest.
func (g *gate) sort(finding report.Finding) {
	var reasons []string
	var rest []report.Place
	covered := map[string][]report.Place{}
	for _, place := range finding.Places {
		reason, found := "", false
		for i, entry := range slices.Backward(g.entries) {
			if covers(entry, finding, place) {
				reason, found, g.used[i] = entry.Reason, true, true
			}
		}
		if !found {
			rest = append(rest, place)
		} else if covered[reason] = append(covered[reason], place); len(covered[reason]) == 1 {
			reasons = append(reasons, reason)
		}
	}
	for _, reason := range reasons {
		part := withPlaces(finding, covered[reason])
		part.Accepted, part.Reason = true, reason
		g.accepted = append(g.accepted, part)
	}
	if len(rest) > 0 || len(finding.Places) == 0 {
		g.open = append(g.open, withPlaces(finding, rest))
	}
}

// withPlaces narrows a finding to some of its places.
func withPlaces(finding report.Finding, places []report.Place) report.Finding {
	if len(places) == len(finding.Places) {
		return finding
	}
	// The path leads to the first place's artifact.
	if places[0].Artifact != finding.Places[0].Artifact {
		finding.Path = nil
	}
	finding.Places, finding.PlaceCount = places, 0
	return finding
}

func covers(entry report.Accept, finding report.Finding, place report.Place) bool {
	field := cmp.Or(place.Field, content)
	return entry.Variation == finding.Variation &&
		(strings.EqualFold(entry.Field, field) || entry.Field == "" && field != NotExamined) &&
		(entry.Source == "" || finding.Source != nil && matches(entry.Source, finding.Source.Path)) &&
		matches(entry.Artifact, place.Artifact) && matches(entry.Member, memberOf(place))
}

// matches tells whether a glob matches a name or a folder above it. An empty glob matches all.
func matches(glob, name string) bool {
	if glob == "" {
		return true
	}
	glob = path.Clean(glob)
	return name != "" && (doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name))
}

// memberOf names a place within its artifact. One that stands for many members
// is named by the archive that holds them, so that no entry for one covers all.
func memberOf(place report.Place) string {
	inside := place.Inside
	if place.Members > 1 && len(inside) > 0 {
		inside = inside[:len(inside)-1]
	}
	return path.Join(inside...)
}

// spot identifies a member, or one of its fields.
type spot struct{ artifact, inside, field string }

func spotOf(artifact string, inside []string, field string) spot {
	return spot{artifact, strings.Join(inside, "\x00"), field}
}

// countMembers marks the places into which diffing folded the fields of many members.
func countMembers(findings []report.Finding, differences *diffing.Result) {
	counts := map[spot]int{}
	for _, file := range differences.Files {
		for _, d := range file.Differences {
			if d.Kind == diffing.Metadata && d.Count > 1 && !d.Reordered && len(d.Inside) > 0 {
				counts[spotOf(file.Path, d.Inside, string(d.Field))] = d.Count
			}
		}
	}
	for _, finding := range findings {
		for i, place := range finding.Places {
			finding.Places[i].Members = counts[spotOf(place.Artifact, place.Inside, place.Field)]
		}
	}
}
