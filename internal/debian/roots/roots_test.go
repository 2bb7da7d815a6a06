package roots

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const simulation = `Reading package lists...
Remv usrmerge [37~deb12u1]
Inst make [4.3-4] (1:4.3-4.1 Debian:12.5/stable, Debian-Security:12/stable-security [amd64]) [dpkg-dev:amd64 ]
Inst debhelper (13.11.4 Debian:12.5/stable [all])
Conf debhelper (13.11.4 Debian:12.5/stable [all])`

func TestParseSimulation(t *testing.T) {
	got := parseSimulation(strings.Split(simulation, "\n"))
	want := Changes{{"debhelper", "13.11.4", "all", false}, {"make", "1:4.3-4.1", "amd64", true}, {name: "usrmerge"}}
	if !slices.Equal(got, want) {
		t.Fatalf("got %+v", got)
	}
	if words := strings.Join(got.words(), " "); words != "debhelper=13.11.4 make=1:4.3-4.1 usrmerge-" || got[1].file() != "make_1%3a4.3-4.1_amd64.deb" {
		t.Errorf("got %s and %s", words, got[1].file())
	}
}

func FuzzParseSimulation(f *testing.F) {
	f.Add(simulation)
	f.Fuzz(func(t *testing.T, text string) {
		for _, c := range parseSimulation(strings.Split(text, "\n")) {
			if c.name == "" {
				t.Errorf("a change without a name: %+v", c)
			}
		}
	})
}

// A root must not get a package that its source does not ask for.
func TestLargerSystemOnlyIfAllOfItIsWanted(t *testing.T) {
	changes := parseSimulation(strings.Split(simulation, "\n"))
	if rest, ok := changes.after([]string{"debhelper=13.11.4"}); !ok || len(rest) != 2 {
		t.Errorf("got %v, %v", rest, ok)
	}
	for _, other := range []string{"man-db=2.11", "make=4.2"} {
		if _, ok := changes.after([]string{"debhelper=13.11.4", other}); ok {
			t.Errorf("%s was taken", other)
		}
	}
}

func TestWithSources(t *testing.T) {
	for text, want := range map[string]string{
		"# deb x\ndeb [trusted=yes] copy:/m ./\n": "# deb x\ndeb-src [trusted=yes] copy:/m ./\ndeb [trusted=yes] copy:/m ./\n",
		"Types: deb\nURIs: copy:/m\n":             "Types: deb deb-src\nURIs: copy:/m\n",
		"Types: deb-src deb":                      "Types: deb-src deb",
	} {
		if got := withSources(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestWritingInARootLeavesTheBase(t *testing.T) {
	a := &Archive{dir: t.TempDir()}
	old := time.Now().Add(-time.Hour)
	for name, modified := range map[string]time.Time{
		begun: old, "base/usr/bin/shipped": old.Add(-time.Hour), "base/usr/share/generated": time.Now(), "base/etc/passwd": old.Add(-time.Hour),
	} {
		path := a.path(name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, nil, 0o644) != nil || os.Chtimes(path, modified, modified) != nil {
			t.Fatal("cannot write", path)
		}
	}
	if err := a.clone(base, a.path("root"), true); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"usr/bin/shipped": true, "usr/share/generated": false, "etc/passwd": false} {
		first, _ := os.Stat(a.path(base, name))
		if second, err := os.Stat(a.path("root", name)); err != nil || os.SameFile(first, second) != want {
			t.Errorf("%s: shared is not %v (%v)", name, want, err)
		}
	}
}
