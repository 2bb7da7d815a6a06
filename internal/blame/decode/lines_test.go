package decode

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var seeds = flag.Int("seeds", 6, "how many made-up environments and instants to try")

// callerEnvironment returns variables whose names and values all hold "private".
func callerEnvironment(random *rand.Rand) (env []string) {
	values := []string{
		"private", "/usr/private/bin:/private", "root private 2026", "private\n\nprivate root\n}", "private=1, private=2",
		strings.Repeat("private0", 30), strings.Repeat("private words\n", 40) + "private",
	}
	for range []int{0, 1, 3, 10, 40, 300}[random.IntN(6)] {
		env = append(env, fmt.Sprintf("%c%d_private=%s", 'A'+random.IntN(26), random.Uint32(), values[random.IntN(len(values))]))
	}
	return env
}

func TestDumpOfAnyEnvironmentShowsOnlyWhatWasVaried(t *testing.T) {
	orders := map[string]func([]string){
		"given":  func([]string) {},
		"sorted": slices.Sort[[]string],
		"hashed": func(env []string) { // as dash has them
			bucket := func(pair string) int { return int(crc32.ChecksumIEEE([]byte(strings.Split(pair, "=")[0])) % 39) }
			slices.SortStableFunc(env, func(a, b string) int { return bucket(a) - bucket(b) })
		},
	}
	formats := map[string]struct{ variable, between string }{
		"env": {"%s=%s", "\n"}, "export": {"declare -x %s=\"%s\"", "\n"}, "JSON": {" %q: %q", ",\n"},
		"XML": {"<var name=%q value=%q/>", "\n"}, "env -0": {"%s=%s", "\x00"}, "one line": {"%q: %q", ", "},
	}
	for orderName, order := range orders {
		for formatName, format := range formats {
			t.Run(orderName+" "+formatName, func(t *testing.T) {
				t.Parallel()
				in, worlds := madeUp(t)
				for seed := range uint64(*seeds) {
					caller := callerEnvironment(rand.New(rand.NewPCG(seed, 1)))
					in.Env = slices.Concat(worlds[0].Setting(caller).Env, worlds[1].Setting(caller).Env)
					var contents pair[string]
					for side, w := range worlds {
						env := w.Setting(caller).Env
						order(env)
						for i, pair := range env {
							name, value, _ := strings.Cut(pair, "=")
							env[i] = fmt.Sprintf(format.variable, name, value)
						}
						contents[side] = strings.Join(env, format.between) + "\n"
					}
					checkDump(t, seed, in, contents)
				}
			})
		}
	}
}

func checkDump(t *testing.T, seed uint64, in Input, contents pair[string]) {
	leaks := explainFile(t, in, contents)
	if got, want := causesIn(leaks), "build_path environment exec_path home locales timezone user_group"; got != want {
		t.Fatalf("seed %d: got %q, want %q", seed, got, want)
	}
	for _, l := range leaks {
		place := l.Place()
		first, _, isFirst := strings.Cut(place.First, "=")
		second, _, isSecond := strings.Cut(place.Second, "=")
		strangers := isFirst && isSecond && first != second
		if strangers || strings.Contains(place.First+place.Second, "private") {
			t.Fatalf("seed %d: %s shows %q and %q", seed, l.Cause, place.First, place.Second)
		}
	}
}

func TestOrderDoesNotHideBehindValues(t *testing.T) {
	in, worlds := madeUp(t)
	var contents pair[string]
	for side, w := range worlds {
		for name := range strings.FieldsSeq(w.pick("ash birch cedar", "cedar ash birch")) {
			contents[side] += w.now.Format("2006-01-02 ") + name + "\n"
		}
	}
	if got, want := causesOf(t, in, contents), "time unknown"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
