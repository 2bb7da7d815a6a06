package batch

import (
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sandrepro/sandrepro/internal/batch/job"
	"github.com/sandrepro/sandrepro/report"
)

var madeUpFile = flag.String("made-up", "", "keep the made-up batch of BenchmarkSite in this new file")

// madeUp fills a batch with a month of results, of which about one in ten leaks.
func madeUp(t testing.TB, b *Batch, count int) {
	chance := rand.New(rand.NewPCG(1, 2))
	subjects := []job.Subject{"<script>alert(1)</script>"}
	for i := range count - 1 {
		subjects = append(subjects, job.Subject(fmt.Sprintf("deb:%s%d", []string{"lib", "python-", "r-cran-", "golang-", "node-"}[i%5], i)))
	}
	_, err := b.Add(t.Context(), subjects, job.Settings{})
	must(t, err)
	must(t, b.transact(t.Context(), func(tx *sql.Tx) error {
		start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
		for i, subject := range subjects {
			leaks := i == 0 || chance.IntN(5) == 0
			must(t, storeResult(t.Context(), tx, task{subject, fmt.Sprint(i)}, madeUpOutcome(chance, subject, leaks), start))
			if later := start.AddDate(0, 0, 1+chance.IntN(30)); i > 0 && chance.IntN(400) < map[bool]int{true: 220, false: 1}[leaks] {
				must(t, storeResult(t.Context(), tx, task{subject, fmt.Sprint(i, "again")}, madeUpOutcome(chance, subject, !leaks), later))
			}
		}
		_, err := tx.Exec(`DELETE FROM river_job`)
		return err
	}))
}

func madeUpOutcome(chance *rand.Rand, subject job.Subject, leaks bool) job.Outcome {
	r := &report.Report{
		Schema: 1, Verdict: report.Reproducible, Project: string(subject), Command: []string{"dpkg-buildpackage", "--no-sign"}, Seconds: 60,
		Builds:    []report.Build{{Name: "first", Seconds: 50}, {Name: "second", Seconds: 55}},
		Artifacts: []report.Artifact{{Path: "../" + string(subject) + ".deb", Status: report.Identical, Size: 4096, SHA256: strings.Repeat("5a", 32)}},
	}
	for i := range 20 {
		r.Variations = append(r.Variations, report.Variation{Name: fmt.Sprint("variation", i), Varied: true, First: "one side", Second: "the other side"})
	}
	outcome := job.Outcome{Report: r, Log: []byte(strings.Repeat("first build | made up for "+string(subject)+"\n", 40))}
	if !leaks && chance.IntN(50) == 0 {
		outcome.Report = job.Failed(&report.Error{Kind: report.ErrorBuild, Cause: "the first build exited with status 2"})
	}
	causes := [][2]string{
		{"build-path-in-debug-info", "gcc-12"}, {"date-in-output", ""}, {"build-path-in-rdb", "r-base-core"}, {"javadoc-timestamp", "openjdk-17-jdk"},
		{"tar-member-order", ""}, {"pdf-creation-date", "texlive-binaries"}, {"jar-mtimes", "openjdk-17-jdk"}, {"uname-in-output", ""},
	}
	for more := leaks; more; more = chance.IntN(4) == 0 {
		cause := causes[min(chance.IntN(len(causes)), chance.IntN(len(causes)))]
		finding := report.Finding{
			Variation: "time", Rule: cause[0], Source: &report.Source{Path: "Makefile", Line: 12, Text: "date > stamp"},
			Places: []report.Place{{Artifact: r.Artifacts[0].Path, First: "built in 2030", Second: "built in 2031"}},
		}
		if cause[1] != "" {
			finding.Tool = &report.Tool{Program: "tool", Package: cause[1]}
		}
		r.Verdict, r.Artifacts[0].Status, r.Findings = report.Unreproducible, report.Different, append(r.Findings, finding)
		outcome.Patch = "--- a/Makefile\n+++ b/Makefile\n"
	}
	return outcome
}

func BenchmarkSite(b *testing.B) {
	file := *madeUpFile
	if file == "" {
		file = filepath.Join(b.TempDir(), "batch.db")
	}
	batch := open(b, file)
	madeUp(b, batch, 40_000)
	for folder := b.TempDir(); b.Loop(); {
		must(b, batch.WriteSite(b.Context(), folder))
	}
}

func TestSiteOfABatch(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	b := open(t, filepath.Join(folder, "batch.db"))
	madeUp(t, b, 50)
	add(t, b, job.Settings{}, "deb:waiting")
	must(t, b.WriteSite(t.Context(), folder+"/site"))
	packed, _ := os.ReadFile(folder + "/site/reports.jsonl.gz")
	lines, err := unpack(packed)
	must(t, err)
	index, _ := os.ReadFile(folder + "/site/index.html")
	logs, _ := filepath.Glob(folder + "/site/packages/*.log.txt")
	if strings.Count(string(lines), "\n") != 50 || len(logs) != 50 || !strings.Contains(string(index), "<b>1</b> waiting") {
		t.Errorf("%d reports, %d logs, and\n%s", strings.Count(string(lines), "\n"), len(logs), index)
	}
}
