package verify

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

func TestListsOfSums(t *testing.T) {
	sum := strings.Repeat("aB", 32)
	for text, want := range map[string]string{
		"S  a b\nS *./c\n":                    "a b,c",
		"\ufeff# sums\r\n\r\nS  a\r\nS a.zip": "a,a.zip",
		"SHA256 (a) = S\nSHA256(b)= S":        "a,b",
		"SHA2-256(a)= S":                      "a",
		`\S  a\\b`:                            `a\b`,
		"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nS  a\n-----BEGIN PGP SIGNATURE-----\n\nxx\n": "a",
		"S  a\nabcd  b": "",
		"":              "",
	} {
		var names []string
		entries, _ := parseSums(strings.NewReplacer("SHA", "SHA", "SIG", "SIG", "SS", "SS", "S", sum).Replace(text))
		for _, entry := range entries {
			if names = append(names, entry.name); entry.SHA256 != strings.ToLower(sum) {
				t.Errorf("%q gives the sum %s", text, entry.SHA256)
			}
		}
		if got := strings.Join(names, ","); got != want {
			t.Errorf("%q lists %q, want %q", text, got, want)
		}
	}
}

func TestAListThatIsNotReadSaysWhy(t *testing.T) {
	sum := strings.Repeat("a", 64)
	for text, want := range map[string]string{
		sum + sum + "  a":                 `a" has a sum of the kind SHA-512`,
		"BLAKE2b (a) = " + sum:            "of the kind BLAKE2b",
		sum:                               "names no file",
		sum + "  a\n" + sum[1:] + "  b\n": `b" is no SHA-256 sum`,
		"other text":                      "<nil>",
	} {
		if entries, err := parseSums(text); entries != nil || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gives %v and %v, want %q", text, entries, err, want)
		}
	}
}

func FuzzParseSums(f *testing.F) {
	f.Add(strings.Repeat("0", 64) + "  a\n")
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := parseSums(text)
		for _, entry := range entries {
			if len(entry.SHA256) != 64 || entry.name == "" {
				t.Errorf("made up %+v", entry)
			}
		}
	})
}

// learned returns what is taken from a published text, given the rebuilt one of a build that ran at 2027-03-04 05:06:07.
func learned(published, rebuilt string) []report.Taken {
	text := [facts]string{folder: "/s/tree", home: "/s/home", host: "quillwort", user: "ysolde", release: "6.1.977", kernelVersion: "#977 SMP"}
	m := machine{text: text, made: text, uid: 1000, epoch: 1600000000, zone: "UTC0"}
	start := time.Date(2027, 3, 4, 5, 6, 7, 0, time.UTC)
	b := &build.Build{Outcome: build.Outcome{Trace: &sandbox.Trace{Start: start, End: start.Add(time.Second)}}}
	difference := diffing.Difference{First: diffing.Side{Data: []byte(published)}, Second: diffing.Side{Data: []byte(rebuilt)}}
	return attempt{m, b, []match{{Diff: Diff{Differences: []diffing.Difference{difference}}}}}.learn().taken(m)
}

func TestTheBuildersValuesAreLearned(t *testing.T) {
	for _, test := range [][3]string{
		{"by al@ci.example", "by ysolde@quillwort", "host name ci.example, user al"},
		{"/src/a.c\x00/home/al/.cargo/x.rs", "/s/tree/a.c\x00/s/home/.cargo/x.rs", "path /src, home /home/al"},
		{"Linux b1 5.4.0-3 #1 SMP Mon x86_64", "Linux quillwort 6.1.977 #977 SMP x86_64", "host name b1, kernel release 5.4.0-3, kernel version #1 SMP Mon"},
		{"b1, Tue May  2 09:10:11 CEST 2023", "quillwort, Thu Mar  4 05:06:07 UTC 2027", "host name b1, clock 2023-05-02T09:10:11Z, TZ CEST0"},
		{"Tue, 02 May 2023 09:10:11 +0200", "Thu, 04 Mar 2027 05:06:08 +0000", "clock 2023-05-02T07:10:11Z, TZ <+0200>-02:00"},
		{"Tue, 02 May 2023 09:10:11 +0000 5.4.0", "Thu, 04 Mar 2027 05:06:08 +0000 6.1.977", "kernel release 5.4.0, clock 2023-05-02T09:10:11Z"},
		{"v1_20230502091011", "v1_20270304050607", "clock 2023-05-02T09:10:11Z"},
		{"at 1683018611", "at 1600000000", "SOURCE_DATE_EPOCH 2023-05-02T09:10:11Z"},
		{"May  2 2023\x0009:10:11", "Sep 13 2020\x0012:26:40", "SOURCE_DATE_EPOCH 2023-05-02T09:10:11Z"},
		{
			"May  2 2023 09:10:11 Tue May  2 09:10:12 UTC 2023", "Sep 13 2020 12:26:40 Thu Mar  4 05:06:07 UTC 2027",
			"SOURCE_DATE_EPOCH 2023-05-02T09:10:11Z, clock 2023-05-02T09:10:12Z",
		},
		// What the rebuild did not get from its machine is no value of a builder's, and a command is no host name.
		{"released 2001-01-01", "released 2002-02-02", ""},
		{"host=$(evil);", "host=quillwort;", ""},
	} {
		var got []string
		for _, taken := range learned(test[0], test[1]) {
			got = append(got, taken.Name+" "+taken.Value)
		}
		if strings.Join(got, ", ") != test[2] {
			t.Errorf("%q against %q gives %q, want %q", test[0], test[1], got, test[2])
		}
	}
}

func FuzzLearn(f *testing.F) {
	f.Add("b1, Tue May  2 09:10:11 +0200 2023 /a", "quillwort, Thu Mar  4 05:06:07 UTC 2027 /s/tree")
	f.Fuzz(func(t *testing.T, published, rebuilt string) {
		for _, taken := range learned(published, rebuilt) {
			if slices.Contains([]string{"path", "home", "host name", "user"}, taken.Name) && !strings.Contains(published, taken.Value) {
				t.Errorf("made up %v", taken)
			}
		}
	})
}

func TestAGoProgramTellsItsSettings(t *testing.T) {
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		t.Fatal(err)
	}
	defer self.Close()
	info := &buildinfo.BuildInfo{GoVersion: runtime.Version(), Settings: []debug.BuildSetting{
		{Key: "-ldflags", Value: "-s -X 'a=b c'"}, {Key: "-trimpath", Value: "true"}, {Key: "-toolexec", Value: "evil"},
		{Key: "GOPROXY", Value: "evil"}, {Key: "GOOS", Value: "linux"}, {Key: "vcs", Value: "git"}, {Key: "vcs.revision", Value: "abc1"},
	}}
	program := readGoProgram(info, self)
	want := []string{"GOTOOLCHAIN=" + runtime.Version(), "GOOS=linux", `GOFLAGS="-ldflags=-s -X 'a=b c'" -buildvcs=true -trimpath=true`}
	if !slices.Equal(program.env, want) || program.revision != "abc1" {
		t.Errorf("got %+v", program)
	}
	other := goProgram{env: []string{want[0], "GOOS=darwin"}}
	if env, revision := sharedSettings([]goProgram{program, other}); !slices.Equal(env, want[:1]) || revision != "" {
		t.Errorf("two programs share %q and %q", env, revision)
	}
}
