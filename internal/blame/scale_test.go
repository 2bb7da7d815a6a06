package blame

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// largeBuild makes up a make that asks for the host name once and has ten
// processes write each artifact. Every other one also holds something unexplained.
func largeBuild(t testing.TB, artifacts int) Input {
	in, worlds := madeUp(t)
	makefile := "all: $(PAGES)\nHOST := $(shell hostname)\n%.txt:\n\tstamp made-on $(HOST) > $@\n"
	if err := os.WriteFile(filepath.Join(in.Source, "Makefile"), []byte(makefile), 0o600); err != nil {
		t.Fatal(err)
	}
	in.Differences = &diffing.Result{}
	for side, build := range []*Build{&in.First, &in.Second} {
		trace := build.Trace
		trace.Files = []string{build.Dir + "/Makefile", "pipe:[1]"}
		trace.Processes = []sandbox.Process{
			{Parent: -1, Args: []string{"make"}, Program: "/bin/make", Stdin: -1, Stdout: -1, Accesses: []sandbox.Access{{Kind: sandbox.Read}}},
			{Args: []string{"hostname"}, Program: "/bin/hostname", Stdin: -1, Stdout: 1, Observed: sandbox.SawUname},
		}
		for i := range artifacts {
			trace.Files = append(trace.Files, fmt.Sprintf("%s/%d/page.txt", build.Dir, i))
			for j := range 10 {
				trace.Processes = append(trace.Processes, sandbox.Process{
					Args: []string{"stamp", "made-on", worlds[side].Name, fmt.Sprint(i, j)}, Program: "/bin/stamp", Stdin: -1, Stdout: len(trace.Files) - 1,
				})
			}
		}
	}
	for i := range artifacts {
		d := diffing.Difference{Kind: diffing.Text}
		for side, w := range worlds {
			sideOf(&d, side).Data = fmt.Appendln(nil, "page", i, "made-on", w.Name, "for you", i%2*(700+side))
		}
		in.Differences.Files = append(in.Differences.Files, diffing.File{Path: fmt.Sprintf("%d/page.txt", i), Differences: []diffing.Difference{d}})
	}
	return in
}

func TestOneCauseInManyFilesIsOneFindingAtALinearCost(t *testing.T) {
	var allocated []uint64
	for _, artifacts := range []int{2500, 10000} {
		in := largeBuild(t, artifacts)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		findings, err := Explain(t.Context(), in)
		runtime.ReadMemStats(&after)
		allocated = append(allocated, after.TotalAlloc-before.TotalAlloc)
		if err != nil || len(findings) != 2 {
			t.Fatalf("got %d findings and %v, want 2", len(findings), err)
		}
		host, rest := findings[0], findings[1]
		if host.Variation != variations.DomainHost || len(host.Places) != artifacts || host.Source == nil || host.Source.Line != 2 {
			t.Errorf("got %s in %d places from %v", host.Variation, len(host.Places), host.Source)
		}
		if rest.Variation != report.Unknown || len(rest.Places) != artifacts/2 {
			t.Errorf("got %s in %d places", rest.Variation, len(rest.Places))
		}
	}
	if allocated[1] > 5*allocated[0] {
		t.Errorf("four times the build takes %d bytes against %d", allocated[1], allocated[0])
	}
}

func BenchmarkExplain(b *testing.B) {
	for _, artifacts := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(artifacts, " artifacts"), func(b *testing.B) {
			in := largeBuild(b, artifacts)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Explain(b.Context(), in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
