package report

import (
	"embed"
	"html/template"
	"io"
	"path"
	"slices"
	"sync"
)

//go:embed page.html page.css
var pageFiles embed.FS

// pageTemplate escapes text for HTML by itself. Making it printable is left to
// the "text" and "log" functions.
var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"text": Printable, "log": logExcerpt, "command": commandWords, "count": count, "size": sizeWords,
		"title": verdictTitle, "grounds": verdictGrounds, "effort": effort, "seconds": secondsWords,
		"summary": summary, "evidence": evidenceWords, "status": statusWords, "sourceText": sourceText,
		"remarks": remarks, "errorRemarks": errorRemarks, "logTitle": logTitle,
		"route": route, "tree": artifactTree,
	}).ParseFS(pageFiles, "page.html", "page.css"))
})

// HTML writes the report as one page that needs no script, font or other file.
func HTML(w io.Writer, r *Report) error {
	p := page{Report: r, Tone: map[style]string{green: "good", red: "bad", yellow: "warn"}[verdictStyle(r)]}
	const placeRoom = 20
	for _, finding := range r.Findings {
		shown := head(finding.Places, placeRoom)
		places := mapped(shown, func(place Place) comparison { return compare(place, "", "first", "second") })
		p.Causes = append(p.Causes, cause{
			Finding: finding, Lead: head(places, 1), Others: places[min(1, len(places)):],
			Rest: placeCount(finding) - 1, Unshown: placeCount(finding) - len(shown),
		})
	}
	if v := r.Verification; v != nil {
		var shown []Difference
		shown, p.UnshownDifferences = shownDifferences(v)
		p.Differences = mapped(shown, func(d Difference) comparison { return compare(d.Place, d.Summary, "published", "rebuilt") })
	}
	return pageTemplate().Execute(w, p)
}

// page is what the template is given.
type page struct {
	*Report
	// Tone is the class that colours the verdict.
	Tone               string
	Causes             []cause
	Differences        []comparison
	UnshownDifferences int
}

// A cause is a finding with its first place in view and some others folded away.
type cause struct {
	Finding
	Lead, Others []comparison
	// Rest counts the places after the first, and Unshown those not among Others.
	Rest, Unshown int
}

// A comparison is a place with its two sides, if it has any.
type comparison struct {
	Where string
	Sides []side
}

type side struct {
	Label string
	excerpt
}

func compare(p Place, summary, firstLabel, secondLabel string) comparison {
	c := comparison{Where: p.String() + aside(summary)}
	if p.First != "" || p.Second != "" {
		first, second := excerpts(p)
		c.Sides = []side{{firstLabel, first}, {secondLabel, second}}
	}
	return c
}

// A stop is one node in the drawing of a leak's way, in raw text.
type stop struct {
	// Kind is "source", "process", "file" or "artifact".
	Kind, Text, Note string
}

// route returns the way from a finding's source to its first artifact.
func route(f Finding) []stop {
	var stops []stop
	if f.Source != nil {
		stops = append(stops, stop{"source", f.Source.String(), labelled("added by ", f.Patch)})
	}
	if f.Generated != nil {
		stops = append(stops, stop{"file", f.Generated.String(), "generated from it"})
	}
	steps := f.Path
	if len(f.Process) > 0 {
		stops = append(stops, stop{"process", commandWords(f.Process), labelled("run by ", ancestry(f))})
		if len(steps) > 0 && slices.Equal(steps[0].Process, f.Process) {
			steps = steps[1:]
		}
	}
	if n := len(steps); n > 0 && len(f.Places) > 0 && steps[n-1].File == f.Places[0].Artifact {
		steps = steps[:n-1]
	}
	for _, step := range steps {
		if len(step.Process) > 0 {
			stops = append(stops, stop{Kind: "process", Text: carrierWords(step.Process)})
		} else {
			stops = append(stops, stop{Kind: "file", Text: step.File})
		}
	}
	if len(f.Places) > 0 {
		last := stop{Kind: "artifact", Text: f.Places[0].Artifact}
		if rest := placeCount(f) - 1; rest > 0 {
			last.Note = "and " + count(rest, "more place")
		}
		stops = append(stops, last)
	}
	return stops
}

// carrierWords names a process that only passed the leak on. The long command
// lines of a toolchain's inner steps would bury the rest of the way.
func carrierWords(args []string) string {
	const room = 60
	program := path.Base(args[0])
	if words := ShellWords(append([]string{program}, args[1:]...)); len(words) <= room {
		return words
	}
	return clip(program, room) + " ..."
}
