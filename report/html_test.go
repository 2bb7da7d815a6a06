package report

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// pageFacts is what testdata/probe.html finds out about a page in the browser.
type pageFacts struct {
	Title, Background            string
	Active, Requests, Rows       int
	Marks, Stops, Files          []string
	VisibleRows, RowsAfterAClick int
	Overflows                    bool
}

func TestPageInChromium(t *testing.T) {
	const hostile = "<script>alert(1)</script>"
	leaky := stored(t, "leaky")
	leaky.Artifacts = append(leaky.Artifacts, Artifact{Path: "out/" + hostile, Status: Different})
	leaky.Findings[0].Path = slices.Insert(leaky.Findings[0].Path, 3, Step{File: "$TMPDIR/a.o"}, Step{Process: []string{"ld", "a.o"}})
	facts := probe(t, map[string]*Report{"leaky": leaky, "hostile": filled(t, "leaky", hostile), "huge": hugeReport(10000)})

	light := facts["light"]
	if light.Title != "Not reproducible" || light.Background == facts["dark"].Background {
		t.Errorf("light: %+v\ndark: %+v", light, facts["dark"])
	}
	if want := []string{"6.8.214-alder #1 SMP", "3.18.77-basalt-rt #58 SMP PREEMPT_RT"}; !slices.Equal(light.Marks[:2], want) {
		t.Errorf("the marks are %q", light.Marks)
	}
	way := []string{"Makefile.in:12 (likely)", "Makefile:14", "uname -a", "build.h", "cc → ld", "app", "tar", "out/app.tar.gz"}
	if !slices.Equal(light.Stops, way) {
		t.Errorf("the leak's path is %q", light.Stops)
	}
	// The slash in that name makes a folder of its first part.
	if !slices.Contains(light.Files, "<script>alert(1)</") || !slices.Contains(light.Files, "script>") || facts["hostile"].Stops[0] != hostile+":12 (likely)" {
		t.Errorf("the names are %q and %q", light.Files, facts["hostile"].Stops)
	}
	for name, page := range facts {
		if page.Active != 0 || page.Requests != 0 || page.Overflows {
			t.Errorf("%s: %d active elements, %d requests, too wide: %v", name, page.Active, page.Requests, page.Overflows)
		}
	}
	if huge := facts["huge"]; huge.Rows != 10000 || huge.VisibleRows == 0 || huge.VisibleRows > treeRoom || huge.RowsAfterAClick >= huge.VisibleRows {
		t.Errorf("of %d rows, %d are visible, and %d after folding", huge.Rows, huge.VisibleRows, huge.RowsAfterAClick)
	}
}

// hugeReport has n artifacts that all differ, half of them in one folder.
func hugeReport(n int) *Report {
	r := &Report{Verdict: Unreproducible, Findings: []Finding{{Variation: "time"}}}
	for i := range n {
		path := fmt.Sprintf("out/%d/file%d", i%2*(i%200), i)
		r.Artifacts = append(r.Artifacts, Artifact{Path: path, Status: Different, Size: int64(i)})
		r.Findings[0].Places = append(r.Findings[0].Places, Place{Artifact: path, First: "2027", Second: "2028"})
	}
	return r
}

// probe serves the pages on loopback, and has Chromium open testdata/probe.html.
func probe(t *testing.T, reports map[string]*Report) map[string]pageFacts {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata")))
	for name, r := range reports {
		page := render(t, "html", r)
		mux.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	}
	server := httptest.NewServer(mux)
	defer server.Close()

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root otherwise.
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var stderr strings.Builder
	browser := exec.CommandContext(ctx, chromium(t), append(args, "--dump-dom", server.URL+"/probe.html")...)
	browser.Stderr = &stderr
	dom, err := browser.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	_, answer, _ := strings.Cut(string(dom), "<output>")
	answer, _, _ = strings.Cut(answer, "</output>")
	var facts map[string]pageFacts
	if err := json.Unmarshal([]byte(html.UnescapeString(answer)), &facts); err != nil {
		t.Fatalf("%v in\n%s\n%s", err, dom, &stderr)
	}
	return facts
}

func chromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{os.Getenv("CHROMIUM"), "google-chrome", "chromium", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal(`there is no Chromium: run "make test", or set CHROMIUM to its path`)
	return ""
}
