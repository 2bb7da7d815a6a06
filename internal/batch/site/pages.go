package site

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/report"
)

//go:embed pages.html site.css search.js
var files embed.FS

// pageLength keeps a list quick to load.
const pageLength = 1000

// list is packages under a title.
type list struct {
	Title   string
	Entries []*entry
}

// Page returns the path of one of the list's pages, which count from 1.
func (l list) Page(number int) string {
	return path.Join(listFolder, fmt.Sprintf("%s-%d.html", fileName(l.Title), number))
}

// List returns the group's packages.
func (g *group) List() list {
	if g.Name() == "" {
		return list{"Leaks born in " + g.Tool, g.entries}
	}
	return list{g.Name() + " in " + cmp.Or(g.Tool, "the package's own source"), g.entries}
}

// index is what the first page is given.
type index struct {
	*summary
	Good, Bad, Unknown, Queued, NewlyBroken, NewlyMended list
}

func (s *summary) index() index {
	with := func(title string, verdict report.Verdict) list {
		return list{title, slices.DeleteFunc(slices.Clone(s.Packages), func(e *entry) bool { return e.Verdict != verdict })}
	}
	return index{
		s, with("Reproducible", report.Reproducible), with("Not reproducible", report.Unreproducible),
		with("Could not tell", report.CouldNotTell), with("No result yet", ""), list{"Newly broken", s.Broke}, list{"Newly mended", s.Mended},
	}
}

// The size of the history's chart, in its own units.
const chartWidth, chartHeight = 600, 100

// Chart returns the points of the share's history, as SVG takes them.
func (s *summary) Chart() string {
	dates := make([]time.Time, len(s.History))
	for i, d := range s.History {
		dates[i], _ = time.Parse(time.DateOnly, d.Date)
	}
	var points []string
	for i, d := range s.History {
		// Each share holds until the next, and the last for a day.
		span, until := dates[len(dates)-1].AddDate(0, 0, 1).Sub(dates[0]), dates[min(i+1, len(dates)-1)]
		if i == len(dates)-1 {
			until = until.AddDate(0, 0, 1)
		}
		for _, at := range []time.Time{dates[i], until} {
			points = append(points, fmt.Sprintf("%.1f,%.1f", chartWidth*at.Sub(dates[0]).Hours()/span.Hours(), chartHeight*(1-d.Share()/100)))
		}
	}
	return strings.Join(points, " ")
}

func (s *summary) write(folder string) error {
	pages, err := template.New("").Funcs(template.FuncMap{
		"text": func(text any) string { return report.Printable(fmt.Sprint(text)) }, "next": func(i int) int { return i + 1 },
		"first": func(n int, entries []*entry) []*entry { return entries[:min(n, len(entries))] },
		"last":  func(days []day) day { return days[len(days)-1] },
	}).ParseFS(files, "pages.html")
	if err != nil {
		return err
	}
	first := s.index()
	lists := []list{first.Good, first.Bad, first.Unknown, first.Queued, first.NewlyBroken, first.NewlyMended}
	for _, g := range slices.Concat(s.Causes, s.Tools) {
		lists = append(lists, g.List())
	}
	if err := writeLists(folder, pages, lists); err != nil {
		return err
	}
	embedded := func(name string) func(io.Writer) error {
		return func(w io.Writer) error {
			data, _ := files.ReadFile(name)
			_, err := w.Write(data)
			return err
		}
	}
	for name, write := range map[string]func(io.Writer) error{
		"report.css": report.WriteStyle, "site.css": embedded("site.css"), "search.js": embedded("search.js"), "names.js": s.writeNames,
		"results.json": func(w io.Writer) error { return json.NewEncoder(w).Encode(s) },
		"index.html":   func(w io.Writer) error { return pages.ExecuteTemplate(w, "index", first) },
	} {
		err = errors.Join(err, writeFile(filepath.Join(folder, name), write))
	}
	return err
}

// writeLists also removes the lists of an earlier site that this one lacks.
func writeLists(folder string, pages *template.Template, lists []list) error {
	written := map[string]bool{}
	for _, l := range lists {
		count := max(1, (len(l.Entries)+pageLength-1)/pageLength)
		for i := range count {
			page := struct {
				List           list
				Shown          []*entry
				Number, Length int
			}{l, l.Entries[i*pageLength : min((i+1)*pageLength, len(l.Entries))], i + 1, count}
			written[l.Page(i+1)] = true
			if err := writeFile(filepath.Join(folder, l.Page(i+1)), func(w io.Writer) error { return pages.ExecuteTemplate(w, "list", page) }); err != nil {
				return err
			}
		}
	}
	all, err := fs.Glob(os.DirFS(folder), listFolder+"/*-*.html")
	for _, name := range all {
		if !written[name] {
			err = errors.Join(err, os.Remove(filepath.Join(folder, name)))
		}
	}
	return err
}

// writeNames writes what the search goes through. It is a script, since a page that is opened from a folder may fetch nothing else.
func (s *summary) writeNames(w io.Writer) error {
	names := make([][3]string, len(s.Packages))
	for i, e := range s.Packages {
		names[i] = [3]string{report.Printable(e.Name), e.Page, string(e.Verdict)}
	}
	encoded, _ := json.Marshal(names) // strings cannot fail
	_, err := fmt.Fprintf(w, "const packages = %s;\n", encoded)
	return err
}
