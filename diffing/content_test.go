package diffing

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
)

func noise(seed uint64, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(data)
	return data
}

func TestContent(t *testing.T) {
	for _, test := range []struct {
		name, a, b string
		want       []string
	}{
		{"neighbouring lines stay apart", "host=a\ndate=1\n", "host=b\ndate=2\n", []string{": text: host=a | host=b", ": text: date=1 | date=2"}},
		{"added line", "x\nz\n", "x\ny\nz\n", []string{": text:  | y"}},
		{"empty side", "", "x\n", []string{": text:  | x"}},
		{"final newline", "x\n", "x", []string{": text: x | x"}},
		{"line endings are no order", "x\ny\n", "x\r\ny\r\n", []string{`: text: x | x\r`, `: text: y | y\r`}},
		{"a mark and a final newline are no order", "\ufeffa\nb\n", "a\nb", []string{`: text: \ufeffa | a`, ": text: b | b"}},
		{"UTF-16", "=\x00a\x00l\x00d\x00e\x00r\x00", "=\x00b\x00a\x00s\x00a\x00l\x00t\x00", []string{": binary: *a*l*d*e*r* | *b*a*s*a*l*t*"}},
		{"invalid UTF-8", "caf\xe9\n", "caf\xe8\n", []string{`: text: caf\xe9 | caf\xe8`}},
		{"reversed lines", "a\nb\nc\n", "c\nb\na\n", []string{`: text reordered x2: a\nb\nc | c\nb\na`}},
		{"reversed list", "[\n\"a\",\n\"b\"\n]\n", "[\n\"b\",\n\"a\"\n]\n", []string{`: text reordered x2: "a",\n"b" | "b",\n"a"`}},
		{"order does not hide a value", "at 1\na\nb\nc\n", "at 2\nc\nb\na\n", []string{": text reordered*", ": text: at 1 | at 2"}},
		{"reordered words", "files: a.c b.c c.c\n", "files: c.c b.c a.c\n", []string{": text reordered: *"}},
		{"a clock is no order", "at 10:20\n", "at 20:10\n", []string{": text: at 10:20 | at 20:10"}},
		{"text with the magic of bzip2", "BZh is 1\n", "BZh is 2\n", []string{": text: BZh is 1 | BZh is 2"}},
		{"neighbouring strings stay apart", "\x00alder\x006.1.0\x00", "\x00basalt\x003.18.77\x00", []string{": binary: alder | basalt", ": binary: 6.1.0 | 3.18.77"}},
		{"reordered strings", "\x00first.c\x00second.c\x00third.c\x00", "\x00third.c\x00second.c\x00first.c\x00", []string{": binary reordered*"}},
		{"length before a string", "\x01\x00\x18on alder\x07\x00", "\x01\x00\x19on basalt\x07\x00", []string{": binary: on alder | on basalt"}},
		{"number after a string", "\x00on host alder\x00\x01\x00", "\x00on host birch\x00\x04\x00", []string{": binary: on host alder | on host birch", `: binary: *\x01 | *\x04`}},
	} {
		t.Run(test.name, func(t *testing.T) {
			wantCauses(t, diff(t, []byte(test.a), []byte(test.b), Options{}), test.want...)
		})
	}
}

func TestBytesRealignAcrossWindows(t *testing.T) {
	a := noise(1, 2*windowSize+5000)
	b := slices.Insert(slices.Clone(a), 1000, noise(2, 777)...)
	late := len(a) - 100
	b[late+777]++
	got := diff(t, a, b, Options{}).Differences
	if len(got) != 2 || got[0].Second.Offset != 1000 || len(got[0].Second.Changed()) != 777 ||
		got[1].First.Offset != int64(late) || got[1].Second.Offset != int64(late+777) {
		t.Errorf("got %d differences, the first %s", len(got), heading(got[0]))
	}
}

func TestChangesPastTheCapAreCounted(t *testing.T) {
	const changes, apart = 3000, 4096
	a := make([]byte, changes*apart)
	b := slices.Clone(a)
	for i := range changes {
		b[i*apart+100] = 1
	}
	if got := diff(t, a, b, Options{MaxDifferences: 10}); len(got.Differences) != 10 || got.Omitted != changes-10 {
		t.Errorf("%d are kept and %d counted", len(got.Differences), got.Omitted)
	}
}

func TestLineNumbersAcrossWindows(t *testing.T) {
	var a []byte
	for i := 1; i <= 120_000; i++ {
		a = fmt.Appendf(a, "line %d %080d\n", i, 0)
	}
	b := append([]byte("new\n"), bytes.Replace(a, []byte("line 110000 "), []byte("changed "), 1)...)
	got := diff(t, a, b, Options{}).Differences
	if len(got) != 2 || got[1].First.Line != 110_000 || got[1].Second.Line != 110_001 {
		t.Errorf("got %d differences, the last %s", len(got), heading(got[len(got)-1]))
	}
}

func TestLinesStayInStepWhereAllOfThemChange(t *testing.T) {
	const lines = 60_000
	var a []byte
	for i := range lines {
		a = fmt.Appendf(a, "line %d %080d\n", i, 0)
	}
	got := diff(t, a, bytes.ReplaceAll(a, newline, []byte("\r\n")), Options{})
	for _, d := range got.Differences {
		if d.First.Line != d.Second.Line || string(d.Second.Changed()) != "\r" {
			t.Fatalf("%s adds %.80q", heading(d), d.Second.Changed())
		}
	}
	if n := len(got.Differences) + got.Omitted; n != lines {
		t.Errorf("%d differences in %d lines", n, lines)
	}
}

func TestMinifiedText(t *testing.T) {
	var a strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&a, "var v%d=f(%d);", i, i%7)
	}
	b := strings.NewReplacer("v100=", "built_on_alder=", "v4000=", "built_at_noon=").Replace(a.String())
	got := diff(t, []byte(a.String()), []byte(b), Options{})
	wantCauses(t, got, ": text: *v99=f(1);var v100=* | *v99=f(1);var built_on_alder=*", ": text: *v4000=* | *built_at_noon=*")
	if want := fmt.Sprintf("line 1, offset %#x", strings.Index(b, "built_on")); heading(got.Differences[0]) != want {
		t.Errorf("the first is at %s, want %s", heading(got.Differences[0]), want)
	}
}

func TestShortLinesAfterLongOnesShrinkTheWindow(t *testing.T) {
	text := strings.Repeat("x", 2*blob.ChunkSize) + strings.Repeat("1\n", windowSize/2)
	if lines := textWindow(blob.Of([]byte(text))) / 2; lines != 300_000 {
		t.Errorf("a window holds %d lines", lines)
	}
}

func TestPendingDigestsAreBoundedInBytes(t *testing.T) {
	k := collector{max: 10}
	line := Side{Data: make([]byte, longLine)}
	for range excerptBudget / longLine {
		k.addDigest(location{inside: []string{"sums"}}, Difference{Kind: Text, First: line, Second: line}, "")
	}
	if held := len(k.digests.pending) * 2 * longLine; held > excerptBudget+2*longLine {
		t.Errorf("%d bytes are held", held)
	}
}

func TestWhatIsLeftUnexaminedIsSaid(t *testing.T) {
	lines := func(format string, n int, last string) []byte {
		var out []byte
		for i := range n {
			out = fmt.Appendf(out, format, i)
		}
		return append(out, last...)
	}
	for name, test := range map[string]struct {
		a, b []byte
		opts Options
		// want is in the one gap, or, if there is none, in a difference.
		want string
		gaps int
	}{
		"repeats":      {lines("%d May\n", 500, "alder"), lines("%d June\n", 500, "basalt"), Options{MaxDifferences: 10}, "alder", 0},
		"a long line":  {lines("/a/%d,", 30_000, "alder"), lines("/bb/%d,", 30_000, "basalt"), Options{}, "alder", 0},
		"many changes": {lines("a%d\n", 500, ""), lines("b%d\n", 500, ""), Options{MaxDifferences: 10}, "10 differences", 1},
		"long noise":   {noise(1, 2*maxExcerpt), noise(2, 2*maxExcerpt), Options{}, cutNote, 1},
		"depth":        {makeTar(item{data: makeGzip([]byte("a"))}), makeTar(item{data: makeGzip([]byte("b"))}), Options{MaxDepth: 1}, "nested", 1},
	} {
		file := diff(t, makeZip(item{name: "m", data: test.a}), makeZip(item{name: "m", data: test.b}), test.opts)
		said := fmt.Sprint(file.Unexamined)
		if test.gaps == 0 {
			said = fmt.Sprint(causes(file))
		}
		if len(file.Unexamined) != test.gaps || !strings.Contains(said, test.want) || test.gaps > 0 && file.Unexamined[0].Inside[0] != "m" {
			t.Errorf("%s: the gaps are %v, and %q is wanted in %.200s", name, file.Unexamined, test.want, said)
		}
	}
}

func TestByteDumpsNeitherOverlapNorAreEmpty(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 1))
		piece := func() []byte {
			data := noise(random.Uint64(), random.IntN(12))
			if random.IntN(3) > 0 {
				data = fmt.Appendf(nil, "%x\x00", data)
			}
			return data
		}
		a, b := []byte{1}, []byte{1}
		for range 12 {
			x := piece()
			if a = append(a, x...); random.IntN(3) == 0 {
				x = piece()
			}
			b = append(b, x...)
		}
		file := diff(t, a, b, Options{})
		shown := [2][]bool{make([]bool, len(a)), make([]bool, len(b))}
		for _, d := range file.Differences {
			for side, s := range [2]Side{d.First, d.Second} {
				for i := s.Offset; i < s.Offset+int64(s.End-s.Start) && !d.Reordered && !d.Follows; i++ {
					if shown[side][i] {
						t.Fatalf("seed %d shows byte %d twice:\n%s", seed, i, rendered(&Result{Files: []File{file}}))
					}
					shown[side][i] = true
				}
			}
		}
		if text := rendered(&Result{Files: []File{file}}); strings.Contains(text, ` ""`+"\n") {
			t.Fatalf("seed %d shows an empty string:\n%s", seed, text)
		}
	}
}
