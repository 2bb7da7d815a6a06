package site

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sandrepro/sandrepro/report"
)

const hostile = `../<script>document.title="run"</script>`

func leaky(name string, causes ...string) Package {
	r := &report.Report{Verdict: report.Unreproducible, Project: name}
	for _, cause := range causes {
		rule, tool, _ := strings.Cut(cause, " in ")
		finding := report.Finding{Variation: "time", Rule: rule}
		if tool != "" {
			finding.Tool = &report.Tool{Program: "program", Package: tool}
		}
		r.Findings = append(r.Findings, finding)
	}
	return Package{Name: name, Report: r, Log: []byte(name), Patch: []byte("patch")}
}

func writeSample(t *testing.T, folder string, more ...Package) {
	t.Helper()
	packages := append([]Package{
		leaky("r1", "path in r-base", "path in r-base"), leaky("r2", "path in r-base"), leaky("r3", "path in r-base", "date in r-base"),
		leaky("c1", "date", "order"), leaky("c2", "date", "order"), leaky("c3", "date", "order"), leaky("c4", "date", "order"),
		{Name: "mended", Report: &report.Report{Verdict: report.Reproducible}}, {Name: "waiting"},
	}, more...)
	on := func(day int) time.Time { return time.Date(2030, 1, day, 12, 0, 0, 0, time.UTC) }
	history := []Result{
		{"r1", on(1), report.Reproducible}, {"mended", on(1), report.Unreproducible}, {"r1", on(2), report.CouldNotTell},
		{"r1", on(4), report.Unreproducible}, {"mended", on(4), report.Reproducible}, {"r2", on(4), report.Unreproducible},
	}
	err := Write(folder, history, func(visit func(Package) error) error {
		for _, p := range packages {
			if err := visit(p); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestSummary(t *testing.T) {
	folder := t.TempDir()
	writeSample(t, folder)
	var results struct {
		History       []map[string]any
		Causes, Tools []struct {
			Rule, Tool     string
			Frees, Affects int
		}
	}
	text, _ := os.ReadFile(folder + "/results.json")
	if err := json.Unmarshal(text, &results); err != nil {
		t.Fatal(err)
	}
	for got, want := range map[string]string{
		fmt.Sprint(results.Causes): "[{path r-base 2 3} {date  0 4} {order  0 4} {date r-base 0 1}]",
		fmt.Sprint(results.Tools):  "[{ r-base 3 3}]",
		fmt.Sprint(results.History): "[map[date:2030-01-01 error:0 reproducible:1 unreproducible:1] map[date:2030-01-02 error:1 reproducible:0 unreproducible:1] " +
			"map[date:2030-01-04 error:0 reproducible:1 unreproducible:2]]",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	index, _ := os.ReadFile(folder + "/index.html")
	if !regexp.MustCompile(`(?s)12\.5% reproduce.*Newly broken.*>r1<.*Newly mended.*>mended<`).Match(index) || strings.Contains(string(index), ">r2<") {
		t.Errorf("got %s", index)
	}
}

func TestEveryLinkLeadsToAFileAndNoNameIsMarkup(t *testing.T) {
	folder := t.TempDir()
	writeSample(t, folder, leaky("gone", "gone"))
	many := []Package{leaky(hostile, hostile+" in "+hostile)}
	for i := range pageLength + 1 {
		many = append(many, Package{Name: fmt.Sprint(i)})
	}
	writeSample(t, folder, many...)
	pages, _ := filepath.Glob(folder + "/*/*.html")
	links := 0
	for _, page := range append(pages, folder+"/index.html") {
		text, _ := os.ReadFile(page)
		if strings.Contains(string(text), "<script>") || strings.Contains(page, "lists/gone") {
			t.Errorf("%s: %s", page, text)
		}
		for _, link := range regexp.MustCompile(`(?:href|src)="([^"#][^"]*)"`).FindAllSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), string(link[1]))); err != nil {
				t.Errorf("%s: %v", page, err)
			}
			links++
		}
	}
	if links < 100 {
		t.Errorf("only %d links", links)
	}
}

func TestSearchInABrowser(t *testing.T) {
	folder := t.TempDir()
	writeSample(t, folder, leaky(hostile))
	script, _ := os.ReadFile(folder + "/search.js")
	typing := `search.value = "<SCRIPT"; search.dispatchEvent(new Event("input")); search.dataset.border = getComputedStyle(search).borderRadius;`
	if err := os.WriteFile(folder+"/search.js", append(script, typing...), 0o644); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir=" + t.TempDir(), "--dump-dom", "file://" + folder + "/index.html",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	browser := "chromium"
	for _, other := range []string{"chromium-browser", "google-chrome-stable"} {
		if _, err := exec.LookPath(browser); err != nil {
			browser = other
		}
	}
	page, err := exec.Command(browser, args...).Output()
	if err != nil || !regexp.MustCompile(`data-border="8px"[^<]*<ul id="found" class="names"><li class="unreproducible"><a href="packages/[^"]+">\.\./&lt;script&gt;`).Match(page) {
		t.Errorf("%v: %s", err, page)
	}
}

func TestAFolderOfTheUsersIsLeftAlone(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(folder+"/index.html", []byte("mine"), 0o644); err != nil {
		t.Fatal(err)
	}
	err := Write(folder, nil, func(func(Package) error) error { return nil })
	if text, _ := os.ReadFile(folder + "/index.html"); err == nil || string(text) != "mine" {
		t.Errorf("got %v, %q", err, text)
	}
	if err := Write(folder+"/empty", nil, func(func(Package) error) error { return nil }); err != nil {
		t.Errorf("an empty batch: %v", err)
	}
}
