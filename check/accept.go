package check

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sandrepro/sandrepro/report"
)

// accept marks the findings that entries cover, and returns the entries that cover
// nothing. A finding that reaches other artifacts too is split, and its new part
// comes before all that is accepted.
func accept(findings []report.Finding, entries []report.Accept) ([]report.Finding, []report.Accept) {
	var open, accepted []report.Finding
	used := make([]bool, len(entries))
	for _, finding := range findings {
		// The last group holds the places that no entry covers.
		groups := make([][]report.Place, len(entries)+1)
		for _, place := range finding.Places {
			group := len(entries)
			for i, entry := range slices.Backward(entries) {
				if entry.Variation == finding.Variation && covers(entry.Artifact, place.Artifact) {
					group, used[i] = i, true
				}
			}
			groups[group] = append(groups[group], place)
		}
		for i, entry := range entries {
			if len(groups[i]) > 0 {
				part := withPlaces(finding, groups[i])
				part.Accepted, part.Reason = true, entry.Reason
				accepted = append(accepted, part)
			}
		}
		if rest := groups[len(entries)]; len(rest) > 0 || len(finding.Places) == 0 {
			open = append(open, withPlaces(finding, rest))
		}
	}
	var unused []report.Accept
	for i, entry := range entries {
		if !used[i] {
			unused = append(unused, entry)
		}
	}
	return append(open, accepted...), unused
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

// covers tells whether a glob matches an artifact or a folder above it. An empty
// glob covers all.
func covers(glob, artifact string) bool {
	if glob == "" {
		return true
	}
	glob = path.Clean(glob)
	return doublestar.MatchUnvalidated(glob, artifact) || doublestar.MatchUnvalidated(glob+"/**", artifact)
}
