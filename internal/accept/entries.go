package accept

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/sandrepro/sandrepro/report"
)

// mostEntries is how many entries one source file's leak into one field gets. Past
// it they share a glob, since nobody reviews an entry for each page of a manual.
const mostEntries = 20

// Entries returns the narrowest entries that cover the leaks which the known ones
// do not, and the findings that it will not cover, as nothing is known of them.
func Entries(findings []report.Finding, known []report.Accept, reason string) (entries []report.Accept, left []report.Finding) {
	g := gate{entries: known, used: make([]bool, len(known))}
	for _, finding := range findings {
		g.sort(finding)
	}
	globs := globsOfRenamed(findings)
	var kinds []report.Accept
	byKind, seen := map[report.Accept][]report.Accept{}, map[report.Accept]bool{}
	for _, finding := range g.open {
		if len(finding.Places) == 0 || finding.Places[0].Field == NotExamined {
			left = append(left, finding)
			continue
		}
		for _, place := range finding.Places {
			kind := report.Accept{Variation: finding.Variation, Field: cmp.Or(place.Field, content), Reason: reason}
			if finding.Source != nil {
				kind.Source = literal(finding.Source.Path)
			}
			if byKind[kind] == nil {
				kinds = append(kinds, kind)
			}
			entry := kind
			entry.Artifact, entry.Member = globs.of(place.Artifact), globs.of(memberOf(place))
			if !seen[entry] {
				byKind[kind], seen[entry] = append(byKind[kind], entry), true
			}
		}
	}
	for _, kind := range kinds {
		entries = append(entries, merged(byKind[kind])...)
	}
	return entries, left
}

// merged makes one entry of those that are too many.
func merged(entries []report.Accept) []report.Accept {
	if len(entries) <= mostEntries {
		return entries
	}
	var artifacts, members []string
	for _, entry := range entries {
		artifacts, members = append(artifacts, entry.Artifact), append(members, entry.Member)
	}
	one := entries[0]
	one.Artifact, one.Member = sharedGlob(artifacts), sharedGlob(members)
	return []report.Accept{one}
}

// sharedGlob keeps the folder and the ending that all names have.
func sharedGlob(names []string) string {
	first, last := slices.Min(names), slices.Max(names)
	if first == last || first == "" {
		return first
	}
	folder, ending := first, path.Ext(first)
	for folder != "" && (!strings.HasSuffix(folder, "/") || !strings.HasPrefix(last, folder)) {
		folder = folder[:len(folder)-1]
	}
	if slices.ContainsFunc(names, func(name string) bool { return path.Ext(name) != ending }) {
		ending = ""
	}
	return folder + "**/*" + ending
}

// renamed maps each part of a path that the two builds named differently to a
// glob for both, since the next check's builds will name it differently again.
type renamed map[string]string

func globsOfRenamed(findings []report.Finding) renamed {
	globs := renamed{}
	for _, finding := range findings {
		for _, place := range finding.Places {
			if place.Field != "name" {
				continue
			}
			// An excerpt may lack the start of a long name, so the parts are matched from the end.
			a, b := strings.Split(place.First, "/"), strings.Split(place.Second, "/")
			for i := 1; i <= min(len(a), len(b)); i++ {
				if first, second := a[len(a)-i], b[len(b)-i]; first != second {
					globs[first] = globOfBoth(first, second)
				}
			}
		}
	}
	return globs
}

// globOfBoth puts a star for the words in which two names differ.
func globOfBoth(a, b string) string {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII }
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for end < min(len(a), len(b))-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	// The other numbers of a date or a version may be equal by chance.
	inNumber := func(r rune) bool { return unicode.IsDigit(r) || strings.ContainsRune("-.:_", r) }
	before := strings.TrimRightFunc(strings.TrimRightFunc(a[:start], inWord), inNumber)
	after := strings.TrimLeftFunc(strings.TrimLeftFunc(a[len(a)-end:], inWord), inNumber)
	return literal(before) + "*" + literal(after)
}

func (r renamed) of(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = cmp.Or(r[part], literal(part))
	}
	return strings.Join(parts, "/")
}

// literal returns a glob for one name. A part that was masked may be anything.
func literal(name string) string {
	var glob strings.Builder
	for i, part := range strings.Split(name, "***") {
		if i > 0 {
			glob.WriteByte('*')
		}
		for _, r := range part {
			if strings.ContainsRune(`*?[]{}\`, r) {
				glob.WriteByte('\\')
			}
			glob.WriteRune(r)
		}
	}
	return glob.String()
}
