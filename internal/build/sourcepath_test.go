package build

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMentionsOfTheSourceAreReplaced(t *testing.T) {
	source, tree := t.TempDir(), t.TempDir()
	for _, folder := range []string{source + "/.venv", source + "/lib", tree + "/lib"} {
		if err := os.Mkdir(folder, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	paths := sourcePaths{[]string{source}, tree}
	for text, want := range map[string]string{
		"S":                        "T",
		"S/lib:S/.venv:S/new":      "T/lib:S/.venv:T/new",
		"-IS/lib -ffile-map=S=.":   "-IT/lib -ffile-map=T=.",
		"cd 'S' && make":           "cd 'T' && make",
		"file://S/lib":             "file://T/lib",
		"S-data S.tar /mnt/S/file": "S-data S.tar /mnt/S/file",
	} {
		got := paths.replace(strings.ReplaceAll(text, "S", source), "T")
		if got = strings.ReplaceAll(got, source, "S"); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestToolingIsNotTheSource(t *testing.T) {
	source := t.TempDir()
	if err := os.Mkdir(filepath.Join(source, "env"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(source, "env/pyvenv.cfg"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		"env/lib/site.py": true, ".git/objects/ab": true, "web/node_modules/x/y.js": true, "src/main.c": false, ".config": false,
	} {
		if isTooling(source, path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
