package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/report"
)

func TestAcceptCoversOnlyItsOwnCauseAndArtifacts(t *testing.T) {
	finding := func(variation string, artifacts ...string) report.Finding {
		f := report.Finding{Variation: variation}
		for _, artifact := range artifacts {
			f.Places = append(f.Places, report.Place{Artifact: artifact})
		}
		return f
	}
	entries := []report.Accept{
		{Variation: "time", Artifact: "./doc/", Reason: "docs"},
		{Variation: "time", Artifact: "**/*.pdf", Reason: "papers"},
		{Variation: "umask", Reason: "modes"},
		{Variation: "kernel", Artifact: "*.h", Reason: "stale"},
	}
	findings, unused := accept([]report.Finding{
		finding("time", "doc/a.pdf", "docs/b", "x/c.pdf"), finding("umask", "app"), finding("kernel", "doc/a.pdf", "x/y.h"), finding("umask"),
	}, entries)
	var got []string
	for _, f := range findings {
		words := []string{fmt.Sprint(f.Variation, " ", f.Accepted, " ", f.Reason, ":")}
		for _, place := range f.Places {
			words = append(words, place.Artifact)
		}
		got = append(got, strings.Join(words, " "))
	}
	want := []string{
		"time false : docs/b", "kernel false : doc/a.pdf x/y.h", "umask false :",
		"time true docs: doc/a.pdf", "time true papers: x/c.pdf", "umask true modes: app",
	}
	if !slices.Equal(got, want) || !slices.Equal(unused, entries[3:]) {
		t.Errorf("got %q, and unused %v", got, unused)
	}
}
