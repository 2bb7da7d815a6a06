package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"github.com/sandrepro/sandrepro/report"
)

const clean = `# Settings for Café
command = """
./configure
make"""
artifact = ["out/*.{a,so}", "façade"]
skip = ["build_path"]
max-builds = 12
network = true
timeout = "10m"
time-start = "2024-01-31T12:00:00Z"
keep = "kept"

[uname]
release = "6.10"

[[accept]]
variation = "time"
artifact = "doc/**"
reason = "déjà vu"
`

func cleanConfig() Config {
	return Config{
		Command: []string{"sh", "-c", "./configure\nmake"}, Artifacts: []string{"out/*.{a,so}", "façade"},
		Skip: []string{"build_path"}, MaxBuilds: 12, Network: true, Timeout: 10 * time.Minute,
		TimeStart: time.Date(2024, 1, 31, 12, 0, 0, 0, time.UTC), Keep: "/project/kept",
		Uname:  map[string]string{"release": "6.10"},
		Accept: []report.Accept{{Variation: "time", Artifact: "doc/**", Reason: "déjà vu"}},
	}
}

// load reads a file for check, after the given flags.
func load(text string, args ...string) (Config, error) {
	var c Config
	flags := pflag.NewFlagSet("check", pflag.ContinueOnError)
	c.CheckFlags(flags)
	if err := flags.Parse(args); err != nil {
		return c, err
	}
	err := c.read(flags, []byte(text), "/project")
	return c, err
}

func TestFilesAsPeopleSaveThemReadLikeACleanOne(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":               clean,
		"CRLF":                edit("\n", "\r\n"),
		"byte order mark":     "\ufeff" + clean,
		"UTF-16":              utf16,
		"no last line end":    strings.TrimSuffix(clean, "\n"),
		"unquoted version":    edit(`"6.10"`, "6.10"),
		"unquoted time":       edit(`"2024-01-31T12:00:00Z"`, "2024-01-31 12:00:00"),
		"epoch":               edit(`"2024-01-31T12:00:00Z"`, "1706702400"),
		"seconds":             edit(`"10m"`, "600"),
		"quoted number":       edit("= 12", `= "12"`),
		"letter case":         edit("network", "Network", "[uname]", "[UNAME]", "release", "Release", "reason", "Reason", `"time"`, `"Time"`),
		"underscores, dashes": edit("max-builds", "max_builds", "build_path", "build-path"),
		"one for a list":      edit(`["build_path"]`, `"build_path"`),
		"dotted key":          edit("[uname]\n", "uname."),
		"inline table":        edit("[uname]\nrelease = \"6.10\"", "uname = {release = 6.10}"),
		"single brackets":     edit("[[accept]]", "[accept]"),
		"run's keys":          "pin = true\n" + clean,
	} {
		if got, err := load(text); err != nil || !reflect.DeepEqual(got, cleanConfig()) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestFaultsHaveALineAndACause(t *testing.T) {
	for text, want := range map[string]string{
		"\nartifacts = 'x'":                        `2: unknown key "artifacts": the nearest is artifact`,
		"release = '6.1'":                          "1: unknown key \"release\": the nearest is uname.release",
		"[uname]\n\nrelease = 6.1.0":               `3: 6.1.0 needs quotes: write release = "6.1.0"`,
		"[uname]\nrelase = '6'":                    "2: unknown uname key \"relase\": did you mean release?",
		"[uname]\nnodename = 'x'":                  "2: uname field \"nodename\" is the sandbox's name",
		"[uname]\nrelease = \"a\\u0000b\"":         "2: uname release holds a NUL",
		"[uname]\nrelease = '6'\nnetwork = true":   "3: network is not a key of uname: move it above",
		"[check]\nnetwork = true":                  `1: unknown key "check"`,
		"uname = 'release=6'":                      "1: uname is a table",
		"name = 'a'\n\nName = 'b'":                 "3: name is already set in line 1",
		"name = 'a'\n\nname = 'b'":                 "3: key name is already defined",
		"name = “forge”":                           "1: curly quotes",
		"# ok\nname = 'caf\xe9'":                   "2: the text is not UTF-8",
		"name: forge":                              "1: write key = value",
		"serial = True":                            "lower case",
		"serial = 'yes'":                           "1: serial: write true or false",
		"prepare = ['a', 'b']":                     "1: prepare takes one value",
		"num-cpus = 0":                             "1: num-cpus: give a whole number of at least 1",
		"repeat = 1.5":                             "1: repeat: give a whole number",
		"time-start = '01/02/2024'":                "1: time-start: write a time as",
		"time-start = 20240131":                    "1: time-start: write a time as",
		"skip = ['time', 'moon']":                  `1: skip: unknown variation "moon"`,
		"artifact = 'out/['":                       "not a valid glob",
		"command = []":                             "1: command is empty",
		"\n[[accept]]\nvariation = 'time'":         "2: an [[accept]] entry needs a variation and a reason",
		"[[accept]]\nreason = 'r'\nartefact = 'x'": "3: unknown accept key",
		"accept = 'time'":                          "1: begin each accepted leak",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestFlagsWinFieldByField(t *testing.T) {
	got, err := load(strings.Replace(clean, "[uname]", "[uname]\nversion = 'file'", 1),
		"--uname", "version=flag", "--network=false", "--artifact", "only", "--vary", "build_path,time", "--keep", "here")
	want := cleanConfig()
	want.Uname["version"], want.Network, want.Artifacts, want.Keep = "flag", false, []string{"only"}, "here"
	want.Vary, want.Skip = []string{"build_path", "time"}, nil
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestEveryFlagHasAKeyThatDoesTheSame(t *testing.T) {
	samples := map[string]string{
		"bool": "true", "a,b": "time", "N": "3", "DIR": "/x", "PATH": "/x", "FILE": "/x", "GLOB": "x", "CMD": "x", "NAME": "x", "MIRROR": "x",
		"NAME=VALUE": "A=b", "TIME": "1706702400", "FIELD=VALUE": "release=6",
	}
	manual, err := os.ReadFile("../../docs/config.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, declare := range []func(*Config, *pflag.FlagSet){(*Config).CheckFlags, (*Config).RunFlags} {
		all := pflag.NewFlagSet("", pflag.ContinueOnError)
		declare(new(Config), all)
		all.VisitAll(func(flag *pflag.Flag) {
			kind, _ := pflag.UnquoteUsage(flag)
			if kind == "" {
				kind = "bool"
			}
			line := flag.Name + " = '" + samples[kind] + "'"
			if kind == "FIELD=VALUE" {
				line = flag.Name + "." + samples[kind]
			}
			var byFlag, byKey Config
			flags, keys := pflag.NewFlagSet("", pflag.ContinueOnError), pflag.NewFlagSet("", pflag.ContinueOnError)
			declare(&byFlag, flags)
			declare(&byKey, keys)
			errs := []error{flags.Set(flag.Name, samples[kind]), byKey.read(keys, []byte(line), "/")}
			if !slices.Equal(errs, []error{nil, nil}) || !reflect.DeepEqual(byFlag, byKey) || reflect.DeepEqual(byKey, Config{}) {
				t.Errorf("%s: %v: the flag gives %+v, the key %+v", line, errs, byFlag, byKey)
			}
			if !strings.Contains(string(manual), "`"+flag.Name+"`") {
				t.Errorf("docs/config.md lacks the key %s", flag.Name)
			}
		})
	}
}

func TestLoad(t *testing.T) {
	folder := t.TempDir()
	large := filepath.Join(folder, "large.toml")
	if err := os.WriteFile(large, make([]byte, maxFileSize+1), 0o600); err != nil {
		t.Fatal(err)
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	if err := new(Config).Load(flags, "", folder); err != nil {
		t.Errorf("a source need have no file: %v", err)
	}
	for profile, want := range map[string]string{large: "over the limit", large + "x": "no such file", folder: "is a directory"} {
		if err := new(Config).Load(flags, profile, folder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", profile, err, want)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(clean)
	f.Add("accept = [{variation = 'time', reason = 'r'}, {}]\nuname = {}")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := load(text)
		if _, hasLine := err.(*lineError); err != nil && !hasLine { //nolint:errorlint // The line must lead the message.
			t.Errorf("%v has no line", err)
		}
	})
}

// The first release ran a check with this file, so it is never edited.
func TestAFileOfTheFirstReleaseOpensWhole(t *testing.T) {
	saved, err := os.ReadFile("testdata/released.toml")
	if err != nil {
		t.Fatal(err)
	}
	want := Config{
		Command: []string{"sh", "-c", "sh build.sh"}, Artifacts: []string{"out/*"}, Skip: []string{"build_path"},
		Timeout: 20 * time.Minute, Uname: map[string]string{"release": "6.1.0"},
		Accept: []report.Accept{
			{Variation: "time", Artifact: "out/*.tar", Reason: "the manual's title page is dated"},
			{Variation: "umask", Reason: "long fixed"},
		},
	}
	if got, err := load(string(saved)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v, %+v", err, got)
	}
}
