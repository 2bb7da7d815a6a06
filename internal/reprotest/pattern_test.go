package reprotest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// makeTree returns a new folder with empty files in it, and a parent of its own.
func makeTree(t *testing.T, names ...string) string {
	t.Helper()
	tree := filepath.Join(t.TempDir(), "tree")
	for _, name := range names {
		path := filepath.Join(tree, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return tree
}

func TestPatternsMatchWhatTheShellDoes(t *testing.T) {
	tree := makeTree(t, "a.gz", "b.xz", ".hidden.gz", "a file.gz", "dir 1/x", "dir 2/y", "*.gz", "é.gz", "../p.deb", "../p.udeb", "$x", "{a,b}")
	for _, text := range []string{
		"*.gz *.xz", `"a file.gz"`, `"dir 1"/* 'dir 2'/*`, `dir\ ?/*`, `'*'.gz`, ".*.gz", "[!a].x?", "../*.*deb", "./*/", `"é".gz '$x' '{a,b}'`,
	} {
		shell := exec.Command("sh", "-c", `printf '%s\n' `+text)
		shell.Dir, shell.Env = tree, []string{"LC_ALL=C"}
		output, err := shell.Output()
		if err != nil {
			t.Fatal(err)
		}
		var want []string
		for line := range strings.Lines(string(output)) {
			want = append(want, filepath.Clean(strings.TrimSuffix(line, "\n")))
		}
		slices.Sort(want)
		p, err := parsePatterns(text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := p.match(tree); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestPatternsRefused(t *testing.T) {
	for _, text := range []string{"a; rm b", "$(id)", `"$HOME"`, "'open", "[a", "/etc/*", "../../x", "a/../../../x", ".", ".."} {
		if got, err := parsePatterns(text); err == nil {
			t.Errorf("%s gave %q", text, got)
		}
	}
}

func TestRemoveStaysInTheCopy(t *testing.T) {
	tree, outside := makeTree(t, "out/old", "keep", "../beside"), makeTree(t, "precious")
	if err := os.Symlink(outside, filepath.Join(tree, "link")); err != nil {
		t.Fatal(err)
	}
	if err := (patterns{"out/*", "../*"}).remove(tree); err != nil {
		t.Fatal(err)
	}
	if err := (patterns{"link/*"}).remove(tree); err == nil {
		t.Error("a pattern through a link out of the copy was accepted")
	}
	for path, want := range map[string]bool{tree + "/out/old": false, tree + "/keep": true, outside + "/precious": true} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func FuzzPatterns(f *testing.F) {
	f.Add(`"dir 1"/* ../*.[!c]eb a\ b`)
	f.Fuzz(func(t *testing.T, text string) {
		p, _ := parsePatterns(text)
		tree := makeTree(t, "dir 1/x", "../p.deb")
		paths, _ := p.match(tree)
		for _, path := range paths {
			if !filepath.IsLocal(strings.TrimPrefix(path, "../")) {
				t.Errorf("%q leaves the build's folder", path)
			}
		}
	})
}
