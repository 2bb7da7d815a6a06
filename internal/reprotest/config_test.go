package reprotest

import (
	"slices"
	"strings"
	"testing"
)

const sampleConfig = `# a comment
[basics]
verbosity = 1
variations =
  home
  ; another
  user_group.available+=builder:builder
store_dir =
  /srv/100%%
Vary: -home
  +time

[diff]
no-diffoscope = yes
`

func TestConfigAsPeopleSaveIt(t *testing.T) {
	want := []string{
		"--verbosity=1", "--variations=home\nuser_group.available+=builder:builder", "--store-dir=/srv/100%",
		"--vary=-home", "--vary=+time", "--no-diffoscope=true",
	}
	for name, text := range map[string]string{
		"clean":    sampleConfig,
		"Windows":  "\ufeff" + strings.ReplaceAll(sampleConfig, "\n", "\r\n"),
		"old Mac":  strings.ReplaceAll(sampleConfig, "\n", "\r"),
		"tabs":     strings.ReplaceAll(sampleConfig, "  ", "\t"),
		"indented": strings.ReplaceAll(sampleConfig, "\n", " \n    "),
		"titles":   strings.ReplaceAll(sampleConfig, "[basics]", "[Basic options]"),
	} {
		if got, err := configFlags(text, new(arguments).newFlagSet()); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestConfigRefused(t *testing.T) {
	for text, want := range map[string]string{
		"verbosity = 1":                  "1: a key stands before any section",
		"[basics]\nverbosity = 1 # more": `2: "1 # more" is no int`,
		"[basis]":                        "1: unknown section",
		"[basics]\nstore = x":            `2: unknown key "store"`,
		"[basics]\nvariations =\nhome":   "3: \"home\" is not KEY = VALUE",
		"[basics]\nstore_dir = %(x)s/y":  "2: store-dir refers to another key",
		"[\x00b\x00":                     "1: the file is not UTF-8",
	} {
		if _, err := configFlags(text, new(arguments).newFlagSet()); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(sampleConfig)
	f.Fuzz(func(t *testing.T, text string) {
		argv, _ := configFlags(text, new(arguments).newFlagSet())
		if a, err := parseFlags(argv); err == nil && len(a.positional) > 0 {
			t.Errorf("the file gave the arguments %q", a.positional)
		}
	})
}
