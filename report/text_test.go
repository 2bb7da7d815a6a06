package report

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/internal/escape"
)

func TestRenderingsAreAsExpected(t *testing.T) {
	for _, name := range storedNames() {
		for format, extension := range map[string]string{"text": ".txt", "markdown": ".md"} {
			got, path := render(t, format, stored(t, name)), filepath.Join("testdata", "rendered", name+extension)
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(path); err != nil || got != string(want) {
				t.Errorf("%s (%v): got\n%s\nwant\n%s", path, err, got, want)
			}
		}
	}
}

func TestColorMarksTheLeakAndChangesNoText(t *testing.T) {
	r := stored(t, "leaky")
	var out strings.Builder
	if err := Text(&out, r, true); err != nil {
		t.Fatal(err)
	}
	wantAll(t, out.String(), "Linux \x1b[1;31m6.8.214-alder #1 SMP\x1b[0m x86_64")
	if got, want := escape.WithoutColor(out.String()), render(t, "text", r); got != want {
		t.Errorf("without its colours:\n%s\nwant\n%s", got, want)
	}
}

func TestExitStatus(t *testing.T) {
	accepted, open := Finding{Accepted: true}, Finding{}
	for _, c := range []struct {
		verdict  Verdict
		findings []Finding
		want     int
	}{
		{Reproducible, nil, 0},
		{Unreproducible, nil, 1},
		{Unreproducible, []Finding{accepted, open}, 1},
		{Unreproducible, []Finding{accepted, accepted}, 0},
		{CouldNotTell, []Finding{accepted}, 125},
		{"", nil, 125},
	} {
		if got := (&Report{Verdict: c.verdict, Findings: c.findings}).ExitStatus(); got != c.want {
			t.Errorf("%q with %v exits %d, want %d", c.verdict, c.findings, got, c.want)
		}
	}
}

func TestExcerptsMarkWhatDiffers(t *testing.T) {
	long := strings.Repeat("- ", 100)
	for _, c := range []struct{ first, second, want string }{
		{"host alder!", "host basalt!", "host [alder]! host [basalt]!"},
		{"year 2027.", "year 2028.", "year [2027]. year [2028]."},
		{"a b", "a b c", "a [b] a [b c]"},
		{"", "new", "[] [new]"},
		{"same", "same", "same[] same[]"},
		{"é1 ü", "è1 ü", "[é1] ü [è1] ü"},
		{"\x00alder\x00", "\x00basalt\x00", `\x00[alder]\x00 \x00[basalt]\x00`},
		{"\x00\x01\x00", "\x00\x02\x00", `\x00[\x01]\x00 \x00[\x02]\x00`},
		{long + "a", long + "b", "..." + long[:40] + "[a] ..." + long[:40] + "[b]"},
	} {
		a, b := excerpts(Place{First: c.first, Second: c.second})
		if got := a.Before + "[" + a.Leak + "]" + a.After + " " + b.Before + "[" + b.Leak + "]" + b.After; got != c.want {
			t.Errorf("%q and %q give %s, want %s", c.first, c.second, got, c.want)
		}
	}
}

func TestExcerptsMarkTheValueAloneWhereItIsKnown(t *testing.T) {
	place := Place{First: "é alder 6.8 #1", Second: "basalt 3.18 #58", FirstValue: "6.8", SecondValue: "3.18"}
	if a, b := excerpts(place); a != (excerpt{"é alder ", "6.8", " #1"}) || b != (excerpt{"basalt ", "3.18", " #58"}) {
		t.Errorf("got %q and %q", a, b)
	}
	twice := Place{First: "1 of 1", Second: "1 of 2", FirstValue: "1", SecondValue: "2"}
	if a, _ := excerpts(twice); a != (excerpt{"1 of ", "1", ""}) {
		t.Errorf("got %q", a)
	}
}

func TestManyVariationsAreCountedAndTheRestNamed(t *testing.T) {
	r := &Report{Variations: append(slices.Repeat([]Variation{{Varied: true}}, 13), Variation{Name: "aslr", Reason: "forbidden"})}
	wantAll(t, render(t, "text", r), "\nvaried: 13 of 14\nnot varied: aslr (forbidden)\n")
}

func TestEveryFormatSaysWhatIsProvenAndKnown(t *testing.T) {
	for _, format := range slices.DeleteFunc(FormatNames(), func(name string) bool { return name == "json" }) {
		r := stored(t, "proven")
		wantAll(t, render(t, format, r), "likely", "tar-member-order", "the tool tar, from the package tar 1.34", "git describe --tags (history)", "gcc-12")
		if r.Findings[1].Source.Proven = true; strings.Contains(render(t, format, r), "likely") {
			t.Errorf("%s doubts a proven line", format)
		}
	}
}

func TestOneLineIsOneBlock(t *testing.T) {
	for _, format := range []string{"text", "markdown", "html"} {
		if got := render(t, format, stored(t, "proven")); strings.Count(got, "Export TAR") != 1 {
			t.Errorf("%s does not give the shared hint once:\n%s", format, got)
		}
	}
}

func TestThePiecesMakeTheText(t *testing.T) {
	for _, name := range storedNames() {
		var out strings.Builder
		r := stored(t, name)
		if err := errors.Join(Headline(&out, r, false), Findings(&out, r.Findings, false), Closing(&out, r, false)); err != nil || out.String() != render(t, "text", r) {
			t.Errorf("%s: %v\n%s", name, err, out.String())
		}
	}
}

func TestAFileThatWasOnlyRenamedIsExplained(t *testing.T) {
	r := &Report{
		Artifacts: []Artifact{{Path: "a-1", Status: OnlyFirst}, {Path: "a-2", Status: OnlySecond}, {Path: "b", Status: OnlySecond}},
		Findings:  []Finding{{Places: []Place{{Artifact: "a-1", Field: "name", First: "a-1", Second: "a-2"}}}},
	}
	wantAll(t, render(t, "text", r), "\ndiffers: b (only in the second build)\n")
}
