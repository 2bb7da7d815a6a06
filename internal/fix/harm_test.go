package fix

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/edit"
	"github.com/sandrepro/sandrepro/report"
)

func TestHarm(t *testing.T) {
	const (
		pack = `; tar --mtime=@0 --sort=name -cf a.tar d; rm -r d`
		fill = `mkdir -p d/bin; echo $V > d/leak; echo same > d/same; echo old > d/bin/tool.py; `
	)
	for name, c := range map[string]struct {
		// build runs with V as first and second. patched runs with V as fixed.
		build, patched string
		neutral        bool
		want           string
	}{
		"the leaking line":   {build: `printf 'a\n%s\nb\n' $V > f`},
		"another line":       {build: `printf 'a\nb\nc\n%s\n' $V > f`, patched: `printf 'x\nb\nc\n%s\n' $V > f`, want: "changed f where"},
		"the line before":    {build: `printf 'a\n%s\n' $V > f`, patched: `printf 'x\n%s\n' $V > f`, want: "changed f where"},
		"another file":       {build: `echo $V > f; echo a > g`, patched: `echo $V > f; echo b > g`, want: "changed g where"},
		"a file less":        {build: `echo $V > f`, patched: `true`, want: "took f away"},
		"a file more":        {build: `echo $V > f`, patched: `echo $V > f; echo new > g`, want: "number of files"},
		"a leaking name":     {build: `echo text > $V`},
		"a leaking name too": {build: `echo text > $V`, patched: `true`, want: "number of files"},
		"most of a file":     {build: `yes $V | head -999 > f`, patched: `echo $V > f`, want: "size"},
		"a member":           {build: fill + "true" + pack},
		"a member less":      {build: fill + "true" + pack, patched: fill + "rm d/same" + pack, want: "took a.tar / d/same away"},
		"a private member":   {build: fill + "chmod 600 d/same" + pack, patched: fill + "true" + pack, want: "the mode of a.tar / d/same"},
		"an installed edit":  {build: fill + "true" + pack, patched: fill + "echo new > d/bin/tool.py" + pack, want: "tool.py where"},
		"a neutral one":      {build: fill + "true" + pack, patched: fill + "echo new > d/bin/tool.py" + pack, neutral: true},
		"a source archive":   {build: fill + "echo old > d/tool.py" + pack, patched: fill + "echo new > d/tool.py" + pack},
	} {
		t.Run(name, func(t *testing.T) {
			before := &trial{tree: edit.NewTree(""), report: &report.Report{}, kept: t.TempDir()}
			before.tree.Add("tool.py", "old")
			after := &trial{tree: before.tree.Clone(), kept: t.TempDir()}
			after.tree.Open("tool.py").Text = "new"
			if c.patched == "" {
				c.patched = c.build
			}
			for _, side := range [][3]string{{before.kept + "/first", "first", c.build}, {before.kept + "/second", "second", c.build}, {after.kept + "/first", "fixed", c.patched}} {
				if out, err := exec.Command("sh", "-ec", `mkdir "$0"; cd "$0"; V=$1; `+side[2], side[0], side[1]).CombinedOutput(); err != nil {
					t.Fatalf("%v: %s", err, out)
				}
			}
			got, err := (&checker{}).harm(t.Context(), before, after, []*attempt{{remedy: rules.Remedy{Neutral: c.neutral}}})
			if err != nil || !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
				t.Errorf("got %q (%v), want %q", got, err, c.want)
			}
		})
	}
}

func TestApplyChangesAllOrNothing(t *testing.T) {
	folder := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	write("a", "old\n")
	write("b", "old\n")
	tree := edit.NewTree(folder)
	tree.Open("a").Text, tree.Open("b").Text = "new\n", "new\n"
	result := &Result{files: append(tree.Changed(), &edit.File{Path: "folder/c", Text: "new\n"})}

	write("b", "saved meanwhile\n")
	if err := result.Apply(folder); err == nil || edit.NewTree(folder).Open("a").Text != "old\n" {
		t.Fatalf("a changed file did not stop it: %v", err)
	}
	write("b", "old\n")
	if err := result.Apply(folder); err != nil {
		t.Fatal(err)
	}
	now := edit.NewTree(folder)
	if entries, _ := os.ReadDir(folder); len(entries) != 3 || now.Open("a").Mode != 0o700 || now.Open("b").Text != "new\n" || now.Open("folder/c") == nil {
		t.Errorf("got %v", entries)
	}
}

func TestAScriptKeepsItsAbsolutePaths(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "run"), []byte("#!/bin/sh\n# made in /b\ncd /b\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[int]string{2: "", 3: "run"} {
		a := &attempt{key: leakKey{cause: "build_path"}, remedy: rules.Remedy{StandIn: true}}
		a.finding.Places = []report.Place{{Artifact: "run", Line: line}}
		if got := misled(folder, []*attempt{a}); got != want {
			t.Errorf("line %d: got %q", line, got)
		}
	}
}
