package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// Format is a way to write a report.
type Format struct {
	Name string
	// Extensions lists the endings of a file name that choose the format.
	Extensions []string
	Write      func(io.Writer, *Report) error
}

// Formats returns the table of formats. An ending stands before any shorter one
// that it ends with.
func Formats() []Format {
	return []Format{
		{"text", []string{".txt"}, func(w io.Writer, r *Report) error { return Text(w, r, false) }},
		{"sarif", []string{".sarif", ".sarif.json"}, SARIF},
		{"json", []string{".json"}, JSON},
		{"junit", []string{".xml"}, JUnit},
		{"markdown", []string{".md", ".markdown"}, Markdown},
		{"html", []string{".html", ".htm"}, HTML},
	}
}

// FormatNames returns the name of each format.
func FormatNames() []string {
	return mapped(Formats(), func(format Format) string { return format.Name })
}

// FormatNamed returns the format with that name.
func FormatNamed(name string) (Format, error) {
	for _, format := range Formats() {
		if strings.EqualFold(format.Name, name) {
			return format, nil
		}
	}
	return Format{}, fmt.Errorf("unknown report format %q: use one of %s", name, strings.Join(FormatNames(), ", "))
}

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	name := strings.ToLower(filepath.Base(path))
	var known []string
	for _, format := range Formats() {
		if slices.ContainsFunc(format.Extensions, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
			return format, nil
		}
		known = append(known, format.Extensions[0])
	}
	return Format{}, fmt.Errorf("cannot tell the format of the report %s: end its name with one of %s", path, strings.Join(known, ", "))
}
