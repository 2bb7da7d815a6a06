package blame

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// idleLab can run nothing.
type idleLab struct{ scratch string }

func (l idleLab) Bench(graph *provenance.Graph) *replay.Bench {
	return &replay.Bench{Graph: graph, Own: l.Machine(nil), Scratch: l.scratch}
}

func (idleLab) Machine([]string) *replay.Machine {
	return &replay.Machine{Run: func(context.Context, sandbox.Policy, sandbox.Command) (*sandbox.Trace, error) {
		return nil, &sandbox.StartError{}
	}}
}

func (idleLab) RanWhole([]string, time.Duration, int) {}

func (idleLab) Rebuild(_ context.Context, seconds ...[]string) ([]*diffing.Result, error) {
	return make([]*diffing.Result, len(seconds)), nil
}

// largeBuild makes up a make that has ten processes write the host's name into each
// artifact. Every other one also holds something unexplained.
func largeBuild(t testing.TB, artifacts int) Input {
	hosts := [2]string{"larkmoor", "vesperquill-node42"}
	in := Input{Source: t.TempDir(), Differences: &diffing.Result{}, Lab: idleLab{t.TempDir()}, MaxBuilds: 4}
	in.Varied, in.Canaries = []string{variations.DomainHost}, []variations.Canary{{Variation: variations.DomainHost, Field: "nodename", First: hosts[0], Second: hosts[1]}}
	in.Seen = func(artifact string) string { return "/build/" + artifact }
	in.Name = func(seen string) (string, bool) { return strings.CutPrefix(seen, "/build/") }
	if err := os.WriteFile(filepath.Join(in.Source, "Makefile"), []byte("all:\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for side, build := range []**provenance.Build{&in.First, &in.Second} {
		trace := &sandbox.Trace{Processes: []sandbox.Process{{Parent: -1, Args: []string{"make"}, Program: "/bin/make", Stdin: -1, Stdout: -1, Stderr: -1}}}
		for i := range artifacts {
			trace.Files = append(trace.Files, fmt.Sprintf("/build/%d/page.txt", i))
			for j := range 10 {
				at := 2 * len(trace.Processes)
				trace.Processes = append(trace.Processes, sandbox.Process{
					Args: []string{"stamp", "made-on", hosts[side], fmt.Sprint(i, j)}, Program: "/bin/stamp", PID: at, Start: at, End: at + 1,
					Stdin: -1, Stdout: -1, Stderr: -1, Accesses: []sandbox.Access{{Kind: sandbox.Wrote, File: int32(i), From: -1, At: int32(at + 1)}},
				})
			}
		}
		*build = &provenance.Build{Dir: "/build", Home: "/home", Tmp: "/scratch/t", Trace: trace, Real: strings.NewReplacer("/build", t.TempDir()).Replace}
	}
	for i := range artifacts {
		d := diffing.Difference{Kind: diffing.Text}
		for side, data := range []*[]byte{&d.First.Data, &d.Second.Data} {
			*data = fmt.Appendln(nil, "page", i, "made-on", hosts[side], "for you", i%2*(700+side))
		}
		in.Differences.Files = append(in.Differences.Files, diffing.File{Path: fmt.Sprintf("%d/page.txt", i), Differences: []diffing.Difference{d}})
	}
	return in
}

func TestOneCauseInManyFilesIsOneFindingAtALinearCost(t *testing.T) {
	var allocated []uint64
	for _, artifacts := range []int{500, 2000} {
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
		if host.Variation != variations.DomainHost || len(host.Places) != artifacts || host.Process[0] != "make" {
			t.Errorf("got %s in %d places from %v", host.Variation, len(host.Places), host.Process)
		}
		if rest.Variation != report.Unknown || len(rest.Places) != artifacts/2 {
			t.Errorf("got %s in %d places", rest.Variation, len(rest.Places))
		}
	}
	if allocated[1] > 5*allocated[0] {
		t.Errorf("four times the build takes %d bytes against %d", allocated[1], allocated[0])
	}
}

func TestAnInterruptedSearchKeepsTheCausesThatTheBytesShow(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	findings, err := Explain(ctx, largeBuild(t, 4))
	if err == nil || len(findings) != 1 || findings[0].Variation != variations.DomainHost || len(findings[0].Places) != 4 {
		t.Errorf("got %+v and %v", findings, err)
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
