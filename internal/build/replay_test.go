package build

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// benchOf builds a script beside a file "in", and returns a bench and its machines.
func benchOf(t *testing.T, script string) (*replay.Bench, func(second ...string) *replay.Machine) {
	source := t.TempDir()
	if err := os.WriteFile(filepath.Join(source, "in"), []byte("source\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	r, err := Open(t.Context(), Recipe{Options: workspace.Options{Source: source}, Inherited: []string{"PATH=/usr/bin:/bin"}, Command: []string{"sh", "-ec", script}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	varied := []string{variations.BuildPath, variations.Kernel, variations.Timezone}
	plan := variations.NewPlan(variations.Request{Host: variations.Inspect(""), Vary: varied, Scratch: r.Space.Dir(), Project: "p"})
	b := &Build{Values: plan.Values(), Record: sandbox.RecordReads}
	if err := r.Run(t.Context(), b); err != nil || b.Failed() {
		t.Fatal(err, b.Failure)
	}
	return r.Bench(b, provenance.New(b.Recorded())), func(second ...string) *replay.Machine { return r.Machine(b, plan.Values(second...)) }
}

func processNamed(bench *replay.Bench, name string) int {
	return slices.IndexFunc(bench.Graph.Nodes, func(n provenance.Node) bool { return n.Name == name && !n.Forked })
}

func mustReplay(t *testing.T, bench *replay.Bench, step replay.Step) *replay.Result {
	result, err := bench.Run(t.Context(), step)
	if err != nil || result.ExitCode != 0 {
		t.Fatalf("%v, %+v", err, result)
	}
	return result
}

func contentsOf(root string) map[string]string {
	found := map[string]string{}
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, _ error) error {
		info, _ := entry.Info()
		data, _ := os.ReadFile(name)
		if found[name] = fmt.Sprint(info.Mode()); !entry.IsDir() {
			found[name] += fmt.Sprint(info.ModTime(), string(data))
		}
		return nil
	})
	return found
}

func TestAReplayLeavesTheFoldersAsTheyWere(t *testing.T) {
	bench, machine := benchOf(t, `mkdir -p a/b; cp in a/b/f; echo x > g`)
	root := bench.Graph.Real(filepath.Dir(bench.Graph.Dir))
	before := contentsOf(root)
	for _, harm := range []string{"rm -rf ./*", "mv a c; echo y > c/b/f", "chmod 700 a g; touch -d @5 in", "rm g; mkdir -p g/h; ln -s in l", "echo >> in; : > ../new"} {
		for _, m := range []*replay.Machine{nil, machine(variations.BuildPath)} {
			mustReplay(t, bench, replay.Step{Process: processNamed(bench, "cp"), Machine: m, Args: []string{"sh", "-ec", harm}})
			if after := contentsOf(root); !maps.Equal(before, after) {
				t.Fatalf("after %q: %v, want %v", harm, after, before)
			}
		}
	}
}

func TestAStepGetsTheInputsThatItHad(t *testing.T) {
	bench, _ := benchOf(t, `mkdir a; echo made > a/f; cat in a/f > out; mv a b; echo changed > in`)
	if got := mustReplay(t, bench, replay.Step{Process: processNamed(bench, "cat")}).Stdout; string(got) != "source\nmade\n" {
		t.Errorf("got %q", got)
	}
}

func TestStandInsAndMachines(t *testing.T) {
	bench, machine := benchOf(t, `mkdir out; echo $(uname -r) $(basename "$(pwd -P)") > out/f`)
	other := machine(variations.Kernel, variations.BuildPath)
	standIns := map[int]replay.Output{processNamed(bench, "mkdir"): {}}
	wrote := func(m *replay.Machine) string {
		return strings.TrimSpace(string(mustReplay(t, bench, replay.Step{Machine: m, StandIns: standIns}).Files[bench.Graph.Dir+"/out/f"].Data))
	}
	if got, want := wrote(other), other.Policy.Uname["release"]+" "+filepath.Base(other.Dir); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	standIns[processNamed(bench, "uname")] = replay.Output{Stdout: []byte("1.0\n")}
	if got := wrote(nil); got != "1.0 p" {
		t.Errorf("got %q", got)
	}
}
