package inputs

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/report"
)

func TestOnlyWhatAShallowCloneLacksIsHistory(t *testing.T) {
	for line, want := range map[string]string{
		"describe --always --tags":         "git describe --tags",
		"-C sub -c a=b rev-list --count X": "git rev-list --count",
		"--no-pager log --format=%s":       "git log",
		"log -1 --format=%ct -- doc":       "git log",
		"log -1 --format=%ct":              "",
		"log -n 1":                         "",
		"rev-parse HEAD":                   "",
		"-C describe status":               "",
		"-C":                               "",
	} {
		if got := historyQuestion(strings.Fields(line)); got != want {
			t.Errorf("git %s: got %q, want %q", line, got, want)
		}
	}
}

func TestAValueIsFoundWhereverItLies(t *testing.T) {
	random, path := rand.New(rand.NewPCG(5, 6)), filepath.Join(t.TempDir(), "file")
	const value, chunk = "kettle-4417", 128 << 10
	for _, at := range []int{0, chunk - longestValue - 3, chunk - 3, 3*chunk - len(value), random.IntN(2 * chunk)} {
		data := make([]byte, 3*chunk)
		copy(data[at:], value)
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
		s := newSearch(map[string][]report.Input{value: nil, "kettle-4418": nil})
		if s.file(path); !slices.Equal(s.found, []string{value}) {
			t.Errorf("at %d: found %q", at, s.found)
		}
	}
}
