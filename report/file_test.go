package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWriteFileGoesByTheExtension(t *testing.T) {
	dir, r := filepath.Join(t.TempDir(), "new", "folder"), stored(t, "leaky")
	files := map[string]string{
		"r.json": "json", "r.sarif": "sarif", "r.sarif.json": "sarif", "r.xml": "junit",
		"r.md": "markdown", "R.HTML": "html", "r.txt": "text",
	}
	for name, format := range files {
		path := filepath.Join(dir, name)
		if err := CheckPath(path); err != nil {
			t.Fatal(err)
		}
		if err := WriteFile(path, r); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(path); string(got) != render(t, format, r) {
			t.Errorf("%s is not in the format %s:\n%s", name, format, got)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != len(files) {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestWriteFileWritesThroughALink(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "summary"), filepath.Join(dir, "r.md")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	if err := WriteFile(link, stored(t, "clean")); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(target)
	wantAll(t, string(got), "Reproducible")
}

func TestCheckPathFindsMistakesAndChangesNothing(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "folder.json"), 0o755); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		filepath.Join(dir, "r.pdf"):                          ".sarif, .json, .xml, .md, .html",
		filepath.Join(dir, "folder.json"):                    "is a directory",
		filepath.Join(dir, "absent.json") + "/":              "is a directory",
		filepath.Join(dir, strings.Repeat("x", 300)+".json"): "too long",
		filepath.Join("file_test.go", "r.json"):              "not a directory",
		"/proc/absent/r.json":                                "read-only",
	} {
		if err := CheckPath(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", path, err, want)
		}
	}
	if err := CheckPath(filepath.Join(dir, "new", "r.json")); err != nil {
		t.Error(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}
