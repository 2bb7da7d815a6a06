package accept

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
)

// finding takes places as "artifact>member>member#field".
func finding(variation string, places ...string) report.Finding {
	f := report.Finding{Variation: variation}
	for _, place := range places {
		where, field, _ := strings.Cut(place, "#")
		names := strings.Split(where, ">")
		f.Places = append(f.Places, report.Place{Artifact: names[0], Inside: names[1:], Field: field})
	}
	return f
}

func from(source string, f report.Finding) report.Finding {
	f.Source = &report.Source{Path: source, Line: 3}
	return f
}

func wantFindings(t *testing.T, findings []report.Finding, want ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		words := []string{f.Variation + "(" + f.Reason + ")"}
		for _, place := range f.Places {
			words = append(words, place.String())
		}
		got = append(got, strings.Join(words, " "))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestAnEntryCoversOnlyItsOwnCauseAndArtifacts(t *testing.T) {
	entries := []report.Accept{
		{Variation: "time", Artifact: "./doc/", Reason: "docs"},
		{Variation: "time", Artifact: "**/*.pdf", Reason: "papers"},
		{Variation: "umask", Reason: "modes"},
		{Variation: "kernel", Artifact: "*.h", Reason: "stale"},
	}
	findings, unused := Apply([]report.Finding{
		finding("time", "doc/a.pdf", "docs/b", "x/c.pdf"), finding("umask", "app"), finding("kernel", "doc/a.pdf", "x/y.h"), finding("umask"),
	}, entries, &diffing.Result{})
	wantFindings(t, findings, "time() docs/b", "kernel() doc/a.pdf x/y.h", "umask()", "time(docs) doc/a.pdf", "time(papers) x/c.pdf", "umask(modes) app")
	if !slices.Equal(unused, entries[3:]) {
		t.Errorf("unused: %v", unused)
	}
}

func TestAnEntryNamesMemberFieldAndSource(t *testing.T) {
	entries := []report.Accept{
		{Variation: "time", Artifact: "a.tar", Field: "mtime", Reason: "times"},
		{Variation: "time", Member: "data.tar/usr/doc", Field: "content", Reason: "doc"},
		{Variation: "home", Source: "tools/*.sh", Reason: "tools"},
		{Variation: "umask", Member: "one", Reason: "one"},
	}
	folded := &diffing.Result{Files: []diffing.File{{Path: "b.tar", Differences: []diffing.Difference{
		{Inside: []string{"one"}, Kind: diffing.Metadata, Field: "mode", Count: 2},
	}}}}
	findings, _ := Apply([]report.Finding{
		finding("time", "a.tar>x#mtime", "a.tar>x", "p.deb>data.tar>./usr/doc/a", "p.deb>data.tar>./usr/doc/a#mtime", "p.deb>data.tar>./usr/bin/a"),
		from("tools/a.sh", finding("home", "h")), from("Makefile", finding("home", "h")), finding("home", "h"),
		finding("umask", "a.tar>one#mode", "b.tar>one#mode"),
	}, entries, folded)
	wantFindings(t, findings, "time() a.tar > x p.deb > data.tar > ./usr/doc/a (mtime) p.deb > data.tar > ./usr/bin/a", "home() h", "home() h",
		"umask() b.tar > one (mode)", "time(times) a.tar > x (mtime)", "time(doc) p.deb > data.tar > ./usr/doc/a", "home(tools) h", "umask(one) a.tar > one (mode)")
}

func TestWhatWasNotExaminedIsNotAccepted(t *testing.T) {
	bytesOf := func(n int) []diffing.Difference {
		return []diffing.Difference{{Kind: diffing.Binary, First: diffing.Side{Data: bytes.Repeat([]byte{0x91, 'a'}, n/2), End: n}}}
	}
	differences := &diffing.Result{Files: []diffing.File{
		{Path: "cut", Unexamined: []diffing.Gap{{Inside: []string{"m"}, Why: "limit"}}}, {Path: "digest", Differences: bytesOf(64)},
		{Path: "failing", Unexamined: []diffing.Gap{{Why: "limit"}}}, {Path: "forgotten"}, {Path: "stream", Differences: bytesOf(200)},
	}}
	leaks := []report.Finding{finding("random", "cut", "digest", "stream"), finding("home", "failing")}
	entries := []report.Accept{{Variation: "random", Reason: "r"}, {Variation: "unknown", Reason: "u"}}
	findings, _ := Apply(leaks, entries, differences)
	wantFindings(t, findings, "home() failing", "unknown() cut > m (unexamined)", "unknown() forgotten (unexamined)", "unknown() stream (unexamined)", "random(r) cut digest stream")
	if added, left := Entries(findings, entries, "new"); len(added) != 1 || len(left) != 3 {
		t.Errorf("added %v, and left %d", added, len(left))
	}

	findings, _ = Apply(leaks, append(entries, report.Accept{Variation: "unknown", Field: "unexamined", Reason: "blind"}), differences)
	if open := slices.IndexFunc(findings[1:], func(f report.Finding) bool { return !f.Accepted }); open >= 0 {
		t.Errorf("an entry for what is unexamined leaves %+v", findings[open+1])
	}
}

func TestEntriesAreNarrow(t *testing.T) {
	pages := finding("home")
	for i := range mostEntries + 1 {
		pages.Places = append(pages.Places, report.Place{Artifact: fmt.Sprintf("out/doc/%d/page.html", i)})
	}
	dated := finding("time", "app-2027-01-04.zip#name", "app-2027-01-04.zip>a")
	dated.Places[0].First, dated.Places[0].Second = "app-2027-01-04.zip", "app-2028-05-04.zip"
	entries, _ := Entries([]report.Finding{from("b[1].sh", finding("time", "a.tar>./x#mtime", "a.tar>./x", "a.tar>./x")), pages, dated, finding("umask", "a")},
		[]report.Accept{{Variation: "umask"}}, "why")
	want := `[time from b\[1\].sh in a.tar > x (mtime) time from b\[1\].sh in a.tar > x (content) home in out/doc/**/*.html (content) ` +
		`time in app*zip (name) time in app*zip > a (content)]`
	if got := fmt.Sprint(entries); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEntriesCoverTheirReport(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	name := func() string {
		parts := []string{"a", "doc/", "[", "*", "{x,y}", `\`, "?", ".html", "é", " ", "1"}
		return parts[random.IntN(len(parts))] + parts[random.IntN(len(parts))] + "z" + parts[2+random.IntN(len(parts)-2)]
	}
	for range 300 {
		var places []string
		for range 1 + random.IntN(2*mostEntries) {
			places = append(places, name()+strings.Repeat(">./"+name(), random.IntN(3)))
		}
		leaks := []report.Finding{from(name(), finding("time", places...))}
		entries, _ := Entries(leaks, nil, "why")
		if again, _ := Entries(leaks, entries, "why"); len(again) > 0 {
			t.Fatalf("%v leave %v", entries, again)
		}
	}
}
