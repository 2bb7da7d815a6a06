package report

import (
	"bufio"
	"embed"
	"html/template"
	"io"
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
	// A template writes a few bytes at a time.
	out := bufio.NewWriter(w)
	if err := pageTemplate().Execute(out, p); err != nil {
		return err
	}
	return out.Flush()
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
