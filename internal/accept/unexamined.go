package accept

import (
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// NotExamined is the field of a place that was not looked into. Only an entry that names it covers it.
const NotExamined = "unexamined"

// Unfinished begins the note of a report that lacks causes, as their search was cut short.
const Unfinished = "the search for causes is unfinished"

// unexamined returns a finding for each reason why a file that has no open
// finding could hold a leak that no finding names.
func (g *gate) unexamined(differences *diffing.Result) (found []report.Finding) {
	if len(g.accepted) == 0 {
		return nil
	}
	failing, explained, unsteady := map[string]bool{}, map[string]bool{}, map[spot]bool{}
	for _, finding := range slices.Concat(g.open, g.accepted) {
		for _, place := range finding.Places {
			explained[place.Artifact] = true
			failing[place.Artifact] = failing[place.Artifact] || !finding.Accepted
			// No two builds agree in these, so no experiment shows what else is mixed in.
			if finding.Variation == report.Random || finding.Variation == variations.Time {
				unsteady[spotOf(place.Artifact, place.Inside, place.Field)] = true
			}
		}
	}
	byReason := map[string]int{}
	for _, file := range differences.Files {
		if failing[file.Path] {
			continue
		}
		gaps := slices.Concat(file.Unexamined, opaqueParts(file, unsteady))
		if !explained[file.Path] {
			gaps = []diffing.Gap{{Why: "no cause was looked for"}}
		}
		for _, gap := range gaps {
			if _, known := byReason[gap.Why]; !known {
				byReason[gap.Why], found = len(found), append(found, unexaminedFinding(gap.Why))
			}
			finding := &found[byReason[gap.Why]]
			finding.Places = append(finding.Places, report.Place{Artifact: file.Path, Inside: gap.Inside, Field: NotExamined})
		}
	}
	return found
}

func unexaminedFinding(why string) report.Finding {
	return report.Finding{
		Variation: report.Unknown,
		Summary:   "a new leak could hide behind the accepted ones (" + why + ")",
		Hint: `Fix the accepted leak there. To pass whatever it hides, add an [[accept]] entry for the artifact ` +
			`with variation = "unknown" and field = "` + NotExamined + `".`,
	}
}

// opaqueParts returns the unsteady members in which more unreadable bytes differ
// than a digest or an id has: a stream that is packed in some unknown way.
func opaqueParts(file diffing.File, unsteady map[spot]bool) (gaps []diffing.Gap) {
	const longestDigest = 64
	for _, d := range file.Differences {
		at := spotOf(file.Path, d.Inside, "")
		if d.Kind == diffing.Binary && !d.Follows && !d.Reordered && unsteady[at] && isOpaque(d.First.Changed(), longestDigest) {
			gaps = append(gaps, diffing.Gap{Inside: d.Inside, Why: "the bytes are in no known format, and differ in every build"})
			delete(unsteady, at)
		}
	}
	return gaps
}

// isOpaque tells packed data, of whose bytes half are past ASCII, from strings.
func isOpaque(data []byte, longest int) bool {
	high := 0
	for _, c := range data {
		high += int(c >> 7)
	}
	return len(data) > longest && high*4 > len(data)
}
