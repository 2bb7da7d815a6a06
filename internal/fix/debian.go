package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

// forDebian returns the files as a package of the format 3.0 (quilt) takes them: the edits of
// upstream's files are a patch at the end of the series, and those below debian/ stay as they are.
func forDebian(source *edit.Tree, result *Result) []*edit.File {
	if format := source.Open("debian/source/format"); format == nil || !strings.Contains(format.Text, "quilt") {
		return result.files
	}
	var own []*edit.File
	var upstream strings.Builder
	for _, f := range result.files {
		if strings.HasPrefix(f.Path, "debian/") {
			own = append(own, f)
		} else {
			upstream.WriteString(f.Diff())
		}
	}
	if upstream.Len() == 0 {
		return own
	}
	series := edit.File{Path: "debian/patches/series"}
	if f := source.Open(series.Path); f != nil {
		series = *f
	}
	name := "reproducible-build.patch"
	for n := 2; source.Open("debian/patches/"+name) != nil || strings.Contains(series.Text, name); n++ {
		name = fmt.Sprintf("reproducible-build-%d.patch", n)
	}
	if series.Text != "" && !strings.HasSuffix(series.Text, "\n") {
		series.Text += "\n"
	}
	series.Text += name + "\n"
	return append(own, &edit.File{Path: "debian/patches/" + name, Text: header(result.Cures) + upstream.String()}, &series)
}

// header describes a patch as DEP-3 asks.
func header(cures []Cure) string {
	lines := []string{"Description: Make the build reproducible"}
	for _, cure := range cures {
		line := " * " + cure.Summary
		if cure.Source != nil {
			line += ", in " + cure.Source.Path
		}
		if line = strings.ReplaceAll(line, "\n", " "); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(append(lines, "Origin: vendor", "Forwarded: no", "---", ""), "\n")
}
