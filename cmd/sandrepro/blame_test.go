package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/internal/testhost"
	"github.com/sandrepro/sandrepro/report"
)

// diagnose checks a source tree, with some more variables in the environment.
func diagnose(t *testing.T, source string, env ...string) *report.Report {
	t.Helper()
	where, stored := testhost.All()[0], source+".json"
	command := where.Command(installedProgram(), "check", source, "--report", stored, "--", "./build.sh")
	command.Env = slices.Concat(os.Environ(), hostEnvironment(where), env)
	output, _ := command.CombinedOutput()
	t.Logf("%s", output)
	got, err := readStored(nil, stored)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// The shell lists variables in the order of a hash table, so the caller's own decide which lines move.
func TestDumpOfEnvironmentWithAnyCaller(t *testing.T) {
	t.Parallel()
	const name = "multi-whole-environment"
	for _, count := range []int{5, 40, 300} {
		t.Run(fmt.Sprint(count), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(count), 1))
			var env []string
			for i := range count {
				env = append(env, fmt.Sprintf("V%d_private=private%s", random.Uint32(), strings.Repeat("\nprivate line", i%3)))
			}
			findings := diagnose(t, copyCase(t, testhost.All()[0], name), env...).Findings
			checkFindings(t, findings, readAnswer(t, name))
			if text, err := json.Marshal(findings); err != nil || strings.Contains(string(text), "private") {
				t.Errorf("the findings show the caller's variables (%v)", err)
			}
		})
	}
}

// TestHintsCureTheirLeaks edits the line that a finding names, with the words of its hint.
func TestHintsCureTheirLeaks(t *testing.T) {
	t.Parallel()
	// In each edit, % stands for the hint's words.
	for name, fix := range map[string]struct{ words, old, edit string }{
		"build_path-debug-info":       {`-ffile-prefix-map="$(CURDIR)"=.`, "-g", "-g %"},
		"domain_host-hostname-define": {"localhost", "$(shell hostname)", "%"},
		"fileordering-link-order":     {"$(sort ", "$(shell find lib -name '*.c')", "%$(shell find lib -name '*.c'))"},
		"fileordering-python-listdir": {"sorted(", `os.listdir("parts")`, `%os.listdir("parts"))`},
		"fileordering-tar-unsorted":   {"--sort=name", "tar ", "tar % "},
		"kernel-uname-v-define":       {"uname -s", "uname -v", "%"},
		"locales-sort-symbols":        {"LC_ALL=C sort", "sort", "%"},
		"random-python-set-order":     {"sorted(", "set(words)", "%set(words))"},
		"time-ar-members":             {"D", "U", "%"},
		"time-c-date-macro":           {"SOURCE_DATE_EPOCH", "", ""},
		"time-gzip-header":            {"gzip -n", "gzip", "%"},
		"time-tar-mtimes":             {"--mtime=@946684800", "tar ", "tar % "},
		"timezone-fixed-epoch-local":  {"date -u", "date", "%"},
		"umask-tar-modes":             {"--mode=go=rX", "tar ", "tar % "},
		"user_group-tar-owner":        {"--owner=0 --group=0 --numeric-owner", "tar ", "tar % "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := copyCase(t, testhost.All()[0], name)
			findings := diagnose(t, source).Findings
			if len(findings) == 0 || findings[0].Source == nil || !strings.Contains(findings[0].Hint, fix.words) {
				t.Fatalf("no line with a hint of %q", fix.words)
			}
			at := findings[0].Source
			file := filepath.Join(source, at.Path)
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			edited := strings.Replace(at.Text, fix.old, strings.ReplaceAll(fix.edit, "%", fix.words), 1)
			if err := os.WriteFile(file, []byte(strings.Replace(string(text), at.Text, edited, 1)), 0o600); err != nil {
				t.Fatal(err)
			}
			var env []string
			if strings.Contains(fix.words, "SOURCE_DATE_EPOCH") {
				env = []string{"SOURCE_DATE_EPOCH=1700000000"}
			}
			if got := diagnose(t, source, env...).Verdict; got != report.Reproducible {
				t.Errorf("with %q the verdict is %s", edited, got)
			}
		})
	}
}
