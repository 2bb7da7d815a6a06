package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

const storedReport = "../../report/testdata/schema1/leaky.json"

// executeLine runs a command line in this process, and returns all that it printed.
func executeLine(t *testing.T, argv ...string) (status int, output string) {
	t.Helper()
	var out strings.Builder
	return execute(t.Context(), argv, &out, &out), out.String()
}

func TestStatusAndOutputOfCommandLines(t *testing.T) {
	for line, want := range map[string]struct {
		status int
		output string
	}{
		"":                            {0, "Available Commands"},
		"--version":                   {0, "sandrepro " + version() + "\n"},
		"completion bash":             {0, "complete -o default"},
		"__complete report --format=": {0, "sarif\n"},
		"reprot":                      {2, "Did you mean this?\n    report"},
		"report":                      {2, "give one JSON report"},
		"report --colour":             {2, "sandrepro report --help"},
		"report absent\x1b.json":      {2, `cannot read the report absent\x1b.json`},
		"report root_test.go":         {2, "it is not JSON"},
		"report --schema":             {0, `"$defs"`},

		"report " + storedReport:                 {0, "--> Makefile.in:12"},
		"report -f markdown " + storedReport:     {0, "### kernel"},
		"report -f pdf " + storedReport:          {2, "use one of text"},
		"report -o r.pdf " + storedReport:        {2, "cannot tell the format"},
		"report -f html -o r.md " + storedReport: {2, "[format output"},
	} {
		status, output := executeLine(t, append([]string{"sandrepro"}, strings.Fields(line)...)...)
		if status != want.status || !strings.Contains(output, want.output) {
			t.Errorf("%q exits %d with\n%s\nwant %d with %q", line, status, output, want.status, want.output)
		}
	}
}

func TestTheNameReprotestChoosesThatCommand(t *testing.T) {
	_, want := executeLine(t, "sandrepro", "reprotest", "--help")
	if status, got := executeLine(t, "/usr/bin/reprotest", "--help"); status != 0 || got != want {
		t.Errorf("exits %d with\n%s\nwant\n%s", status, got, want)
	}
}

func TestReportWritesEachOutput(t *testing.T) {
	page, junit := filepath.Join(t.TempDir(), "r.html"), filepath.Join(t.TempDir(), "r.xml")
	if status, output := executeLine(t, "sandrepro", "report", storedReport, "-o", page, "-o", junit); status != 0 || output != "" {
		t.Fatalf("exits %d with %s", status, output)
	}
	for path, want := range map[string]string{page: "<h1>Not reproducible", junit: "<testsuites>"} {
		if got, _ := os.ReadFile(path); !strings.Contains(string(got), want) {
			t.Errorf("%s holds\n%s", path, got)
		}
	}
}

func TestManPageHasEveryCommandAndFlag(t *testing.T) {
	_, page := executeLine(t, "sandrepro", "man")
	for _, command := range subcommands() {
		_, section, found := strings.Cut(page, ".SS sandrepro "+command.Name())
		section, _, _ = strings.Cut(section, "\n.S")
		if !found {
			t.Errorf("%s is missing", command.Name())
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden && !strings.Contains(section, roff("--"+flag.Name)) {
				t.Errorf("%s --%s is missing", command.Name(), flag.Name)
			}
		})
	}
	if got, want := roff(".a -\\\n.b 'c'"), "\\&.a \\-\\e\n\\&.b \\(aqc\\(aq"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
