package build

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

func TestAFinishedBuildIsSeenOnEitherSide(t *testing.T) {
	source := t.TempDir()
	if err := os.WriteFile(filepath.Join(source, "input"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	r, err := Open(t.Context(), Recipe{
		Options: workspace.Options{Source: source}, Inherited: []string{"PATH=/usr/bin:/bin", "TOP=" + source},
		Command: []string{"sh", "-c", "printf a > out; printf b > ../beside; printf c > ~/note"},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	varied := []string{variations.BuildPath, variations.Home, variations.Kernel}
	plan := variations.NewPlan(variations.Request{Host: variations.Inspect(""), Vary: varied, Scratch: r.Space.Dir(), Project: "p"})
	b := &Build{Values: plan.Values()}
	if err := r.Run(t.Context(), b); err != nil || b.Failed() {
		t.Fatal(err, b.Failure)
	}
	for _, second := range [][]string{varied, nil, varied[:1], varied[1:], varied} {
		values := plan.Values(second...)
		visit := r.Machine(b, values)
		var output strings.Builder
		_, err := visit.Run(t.Context(), visit.Policy, sandbox.Command{
			Args: []string{"sh", "-c", `cat out ../beside ~/note; echo "" $(pwd -P) $TOP $HOME $(uname -r) | tee again`},
			Dir:  visit.Dir, Env: visit.Env, Stdout: &output, Stderr: &output,
		})
		line := strings.Join([]string{"", values.BuildPath, values.BuildPath, values.Home, visit.Policy.Uname["release"]}, " ") + "\n"
		again, _ := os.ReadFile(filepath.Join(b.Tree, "again"))
		if err != nil || output.String() != "abc"+line || string(again) != line {
			t.Errorf("%v: got %q and %q, %v", second, &output, again, err)
		}
	}
}
