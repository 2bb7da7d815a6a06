package decode

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// world is what one build of a made-up pair saw.
type world struct {
	side int
	now  time.Time
	variations.Values
	Name    string
	Uname   map[string]string
	User    *sandbox.User
	NumCPUs int
	Added   []string
}

func (w world) pick(first, second string) string { return pair[string]{first, second}[w.side] }

// madeUp returns a pair of builds that ran nothing, with the real canaries.
func madeUp(t testing.TB) (Input, pair[world]) {
	return madeUpAt(t, time.Date(2026, 3, 9, 15, 41, 7, 123456789, time.UTC))
}

func madeUpAt(t testing.TB, start time.Time) (Input, pair[world]) {
	host := variations.Host{
		Abilities: sandbox.Abilities{CPUs: 4, ASLR: true, NoASLR: true}, Release: "6.8.0",
		Locale: variations.Locale{Name: "fr_FR.UTF-8"}, Files: os.DirFS("/"),
	}
	plan := variations.NewPlan(variations.Request{Host: host, Vary: variations.Names(), Scratch: "/tmp/s", Project: "widget"})
	in := Input{Varied: plan.Varied(), Canaries: plan.Canaries()}
	var worlds pair[world]
	for side, build := range []**provenance.Build{&in.First, &in.Second} {
		values := plan.Values(pair[[]string]{nil, in.Varied}[side]...)
		setting, zone := values.Setting(nil), time.FixedZone("", pair[int]{-12, 14}[side]*3600)
		added := slices.DeleteFunc(setting.Env, func(pair string) bool {
			return !strings.HasPrefix(pair, "SANDREPRO") && !strings.HasPrefix(pair, "ZEPHYR")
		})
		policy := setting.Policy
		worlds[side] = world{side, start.Add(values.ClockShift).In(zone), values, policy.Name, policy.Uname, policy.User, policy.NumCPUs, added}
		trace := &sandbox.Trace{
			Start: start, End: start.Add(time.Second), ClockShift: values.ClockShift, Files: []string{"/tmp/tmp." + worlds[side].pick("Xq81LmzA", "b7GGwk20")},
			Processes: []sandbox.Process{{Parent: -1, PID: 4100 + side, Stdin: -1, Stdout: -1, Args: []string{"build"}}},
		}
		now := t.TempDir()
		*build = &provenance.Build{Dir: values.BuildPath, Tmp: "/tmp/s/t", Trace: trace, Real: strings.NewReplacer(values.BuildPath, now).Replace}
	}
	return in, worlds
}

func causesOf(t testing.TB, in Input, contents pair[string]) string {
	return causesIn(explainFile(t, in, contents))
}

// explainFile decodes the difference of one file.
func explainFile(t testing.TB, in Input, contents pair[string]) []Leak {
	trees := pair[string]{in.First.Real(in.First.Dir), in.Second.Real(in.Second.Dir)}
	for side, tree := range trees {
		if err := os.WriteFile(filepath.Join(tree, "out"), []byte(contents[side]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	differences, err := diffing.Compare(t.Context(), trees[0], trees[1], diffing.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return Scan(&in, in.Varied, differences.Files)
}

func causesIn(leaks []Leak) string {
	causes := map[string]bool{}
	for _, l := range leaks {
		if l.Follows == "" {
			causes[cmp.Or(l.Cause, report.Unknown)] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(causes)), " ")
}

func wide(text string) string {
	data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(text)))
	return string(data)
}

func packed(order binary.ByteOrder, value any) string {
	data, _ := binary.Append([]byte("HEAD\x00\x01\x02\x03"), order, value)
	return string(data) + "\x00\x00TAIL"
}

func TestValuesNameTheirCauses(t *testing.T) {
	layout := func(layout string) func(world) string {
		return func(w world) string { return "made " + w.now.Format(layout) + " here\n" }
	}
	fixed := time.Unix(1700000000, 0)
	for name, c := range map[string]struct {
		write func(world) string
		want  string
	}{
		"uname -a": {func(w world) string { return fmt.Sprintln("Linux", w.Name, w.Uname["release"], w.Uname["version"]) }, "domain_host kernel"},
		"series":   {func(w world) string { return "linux-" + w.pick("6.8", "3.18") + "\n" }, "kernel"},
		"recased":  {func(w world) string { return "HOST_" + strings.ToUpper(strings.ReplaceAll(w.Name, "-", "_")) }, "domain_host"},
		"cut":      {func(w world) string { return "host " + w.Name[:7] + "\n" }, "domain_host"},
		"folder":   {func(w world) string { return "lib" + filepath.Base(w.BuildPath) + ".so\n" }, "build_path"},
		"path":     {func(w world) string { return w.BuildPath + "/a.c " + w.Home + "/.rc\n" }, "build_path home"},
		"user":     {func(w world) string { return "root is " + w.User.Name + "\n" }, "user_group"},
		"uid":      {func(w world) string { return fmt.Sprintln("0 0", w.User.UID, 0) }, "user_group"},
		"mode":     {func(w world) string { return fmt.Sprintf("%o a\n", 0o666&^*w.Umask) }, "umask"},
		"variable": {func(w world) string { return strings.Join(w.Added, "\n") + "\n" }, "environment"},
		"padded":   {func(w world) string { return fmt.Sprintf("| %-30s |\n", w.Name) }, "domain_host"},
		"counted":  {func(w world) string { return fmt.Sprintf("\x00\x01%cfrom %s\x00\x02", 6+len(w.Name), w.Name) }, "domain_host"},
		"base64": {func(w world) string {
			return "key " + base64.StdEncoding.EncodeToString([]byte("a"+w.Name+" and more")) + "\n"
		}, "domain_host"},
		"hex":    {func(w world) string { return "id=" + hex.EncodeToString([]byte(w.Uname["release"])) + "\n" }, "kernel"},
		"UTF-16": {func(w world) string { return wide("by " + w.User.Name + " on " + w.now.Format(time.DateOnly)) }, "time user_group"},

		"date":    {layout("Mon Jan _2 15:04:05 -07 2006"), "time"},
		"RFC":     {layout(time.RFC1123Z), "time"},
		"ISO":     {layout(time.RFC3339Nano), "time"},
		"compact": {layout("v9.20060102150405"), "time"},
		"year":    {layout("(c) 2006"), "time"},
		"hour":    {layout("3:04 PM"), "time"},
		"short":   {layout("01/02/06"), "time"},
		"French": {func(w world) string {
			return w.now.Format(w.pick("Mon Jan _2 15:04:05 -07 2006", "jeu. 02 juil. 2006 15:04:05 -07"))
		}, "time"},
		"epoch":   {func(w world) string { return fmt.Sprintf("%d %#x\n", w.now.UnixMilli(), w.now.Unix()) }, "time"},
		"32 bits": {func(w world) string { return packed(binary.BigEndian, uint32(w.now.Unix())) }, "time"},
		"64 bits": {func(w world) string { return packed(binary.LittleEndian, w.now.UnixNano()) }, "time"},
		"zone":    {func(w world) string { return fixed.In(w.now.Location()).Format(time.RFC1123Z) }, "timezone"},

		"pointer": {func(w world) string {
			return packed(binary.LittleEndian, pair[uint64]{0x555555556004, 0x5f3a81c2e004}[w.side])
		}, "aslr"},
		"address":   {func(w world) string { return "<object at 0x" + w.pick("7ffff7a1c4f0", "7e03b1d2c4f0") + ">\n" }, "aslr"},
		"pid":       {func(w world) string { return "job " + w.pick("4100", "4101") + "\n" }, "random"},
		"temporary": {func(w world) string { return "/tmp/tmp." + w.pick("Xq81LmzA", "b7GGwk20") + "/a.c\n" }, "random"},

		// Nothing that is left may hide behind a value, and no value may be made up.
		"hash by host":  {func(w world) string { return w.Name + " " + w.pick("9f2c41d7", "03be77a1") + "\n" }, "domain_host unknown"},
		"count by day":  {func(w world) string { return w.now.Format(time.DateOnly) + " " + w.pick("731", "82") + "\n" }, "time unknown"},
		"day and count": {func(w world) string { return w.now.Format(time.DateOnly) + w.pick("-3", "-7") + "\n" }, "time unknown"},
		"serialised":    {func(w world) string { return fmt.Sprintf("s:%d:%q;", len(w.Name), w.Name) }, "domain_host"},
		"literal":       {func(w world) string { return "larkmoor vesperquill-node42 2026 2027 " + w.pick("red", "blue") + "\n" }, report.Unknown},
		"moved": {func(w world) string {
			return w.pick("2026\nvesperquill-node42\n2027\n", "2027\n2026\nvesperquill-node42\n")
		}, report.Unknown},
		"other date":  {func(w world) string { return w.pick("2019-04-01", "2021-11-30") + "\n" }, report.Unknown},
		"bare count":  {func(w world) string { return fmt.Sprintln("n =", w.NumCPUs) }, report.Unknown},
		"punctuation": {func(w world) string { return "1" + w.pick(".", ",") + "5\n" }, report.Unknown},
	} {
		t.Run(name, func(t *testing.T) {
			in, worlds := madeUp(t)
			contents := pair[string]{c.write(worlds[0]), c.write(worlds[1])}
			if got := causesOf(t, in, contents); got != c.want {
				t.Errorf("%q: got %q, want %q", contents, got, c.want)
			}
		})
	}
}

func TestRandomBytesHaveNoCause(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	in, _ := madeUp(t)
	for i := range 150 {
		var contents pair[string]
		for side := range contents {
			data := make([]byte, 8<<(i%7))
			for j := range data {
				data[j] = byte(random.Uint32())
			}
			contents[side] = []string{string(data), hex.EncodeToString(data), base64.StdEncoding.EncodeToString(data)}[i%3]
		}
		if got := causesOf(t, in, contents); got != report.Unknown {
			t.Fatalf("%q: got %q", contents, got)
		}
	}
}

func TestAnyMixOfValuesAndNoiseIsReported(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	in, worlds := madeUp(t)
	fragments := func(w world) []string {
		return []string{
			w.Name, w.BuildPath, w.User.Name, w.Uname["version"], w.now.Format(time.RFC1123Z), w.now.Format("15:04"), wide(w.Name), strings.Join(w.Added, "\n"),
			packed(binary.LittleEndian, w.now.Unix()), base64.StdEncoding.EncodeToString([]byte(w.Home)), w.pick("", "only here"), w.pick("gone\n", ""),
			w.pick("a b c", "c b a"), w.pick("rw-r--r--", "rw-rw-r--"), w.pick("\x01\xff", "\x90"), w.pick("4100", "4101"),
			w.pick(" 9f2c41d7 ", " 03be77a1 "), "\n", "\n", " ", "\x00", "é", "plain words", strings.Repeat("0f", 40), strings.Repeat("\x00", 70),
		}
	}
	for range 500 {
		var contents pair[string]
		for range 1 + random.IntN(12) {
			i := random.IntN(len(fragments(worlds[0])))
			for side, w := range worlds {
				contents[side] += fragments(w)[i]
			}
		}
		got := causesOf(t, in, contents)
		if (got == "") != (contents[0] == contents[1]) || strings.Contains(contents[0], "9f2c41d7") && !strings.Contains(got, report.Unknown) {
			t.Errorf("%q: got %q", contents, got)
		}
	}
}

func FuzzEveryDifferenceIsReported(f *testing.F) {
	f.Add("on larkmoor at 15:41\n", "on vesperquill-node42 at 23:04\n")
	f.Add("\x00a\x00b bGFya21vb3I=", "\x00b\x00a 0x6c, 0x61")
	in, _ := madeUp(f)
	f.Fuzz(func(t *testing.T, first, second string) {
		if got := causesOf(t, in, pair[string]{first, second}); (got == "") != (first == second) {
			t.Errorf("got %q", got)
		}
	})
}
