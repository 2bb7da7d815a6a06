package audit

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// ask runs make in a folder that holds a makefile and some empty files.
func ask(t *testing.T, text string, flags []string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"Makefile": text, "a": "", "a.in": "", "b.h": ""} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.Command("make", flags...)
	command.Dir, command.Env = dir, []string{"PATH=/usr/bin:/bin"}
	output, _ := command.CombinedOutput()
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Errorf("a recipe of %q ran", text)
	}
	return string(output)
}

func TestProducts(t *testing.T) {
	for text, want := range map[string]map[string]bool{
		"all: a\na b.h:; date >$@":                            {"a": true, "b.h": false},
		"$(shell echo a):; date":                              {"a": true},
		"define R\n$1:\n\n\tdate\nendef\n$(eval $(call R,a))": {"a": true},
		"all: a\n%: %.in; cp $< $@":                           {"a": true},
		"a: X = 1\na::\n\t+touch ran":                         {"a": true},
		"x\\ y\\:z:; date":                                    {"x y:z": true},
		"-include a\nall:\na: all; touch ran":                 {"a": true},
		"ifdef UNSET\na:; date\nendif\nall: a":                {},
		"all: a b.h\n%.h:;\na:; @:":                           {},
		"all: a\n.DEFAULT:; echo $@":                          {".DEFAULT": false},
		".PHONY: all f\nall: a\n%: f; $(MAKE) -C d $@":        {},
	} {
		if got, ok := parseDatabase(ask(t, text, databaseFlags())); !ok || !maps.Equal(got.products, want) {
			t.Errorf("%q makes %v (%v), want %v", text, got.products, ok, want)
		}
	}
}

func TestADatabaseThatIsCutShortIsRefused(t *testing.T) {
	for _, output := range []string{
		"", "usage: make [-BeikNnqrSstWwX]", ask(t, "$(error no)\na:; date", databaseFlags()), ask(t, "include gone\na:; date", databaseFlags()),
	} {
		if _, ok := parseDatabase(output); ok {
			t.Errorf("took %.40q", output)
		}
	}
}

func TestRemoved(t *testing.T) {
	for text, want := range map[string]string{
		"clean:\n\t-$(RM) ./a \\\n\t*.o; echo b\ndistclean: clean\n\trm c": "a *.o",
		"clean:: more\nmore:; @test -z 'a' || rm -f $(shell echo a)":       "a",
		"clean:; rm -rf a; rm --force b":                                   "a/ b",
		"clean:; rm a; cd out && rm *":                                     "a",
		"clean:; $(MAKE) other\nother:; rm a":                              "",
	} {
		if got := removedBy(ask(t, text, cleanFlags())); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%q cleans %q, want %q", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("\n# Files\n\na: X = 1\na: b\n#  File has been updated.\n#  recipe to execute (built-in):\n\trm -r a ''\n")
	f.Add("\n# Files\n\nno rule\n#  A comment.\n#  recipe to execute:\n\tdate")
	f.Fuzz(func(t *testing.T, output string) {
		db, _ := parseDatabase(output)
		for name := range db.products {
			if name == "" || !strings.Contains(output, name) {
				t.Errorf("made up %q", name)
			}
		}
		if slices.Contains(removedBy(output), "") {
			t.Error("a pattern is empty")
		}
	})
}
