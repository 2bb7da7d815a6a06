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
		"summary": summary, "status": statusWords, "sourceText": sourceText,
		"remarks": remarks, "errorRemarks": errorRemarks, "logTitle": logTitle,
		"doubt": doubt, "places": placesOf, "route": route, "tree": artifactTree,
	}).ParseFS(pageFiles, "page.html", "page.css"))
})

// HTML writes the report as one page that needs no script, font or other file.
func HTML(w io.Writer, r *Report) error { return Site{}.HTML(w, r) }

// Site fits a report's page among many others.
type Site struct {
	// Stylesheet, if set, is the URL of a file that [WriteStyle] wrote, which the page then does not repeat.
	Stylesheet string
	// Links stand at the top of the page.
	Links []Link
}

// Link leads from a report's page to another file.
type Link struct{ Text, URL string }

// WriteStyle writes the stylesheet of the pages.
func WriteStyle(w io.Writer) error {
	style, _ := pageFiles.ReadFile("page.css")
	_, err := w.Write(style)
	return err
}

// HTML is [HTML] for a page of the site.
func (s Site) HTML(w io.Writer, r *Report) error {
	p := page{Report: r, Site: s, Blocks: blocks(r.Findings), Tone: map[style]string{green: "good", red: "bad", yellow: "warn"}[verdictStyle(r)]}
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
	Site Site
	// Tone is the class that colours the verdict.
	Tone               string
	Blocks             []block
	Differences        []comparison
	UnshownDifferences int
}

// places is a finding's first place, in view, and some others folded away.
type places struct {
	Lead, Others []comparison
	// Rest counts the places after the first, and Unshown those not among Others.
	Rest, Unshown int
}

func placesOf(f Finding) places {
	const room = 20
	shown := mapped(head(f.Places, room), func(place Place) comparison { return compare(place, "", "first", "second") })
	return places{head(shown, 1), shown[min(1, len(shown)):], placeCount(f) - 1, placeCount(f) - len(shown)}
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
