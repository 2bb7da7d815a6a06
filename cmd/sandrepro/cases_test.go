package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sandrepro/sandrepro/internal/testhost"
	"github.com/sandrepro/sandrepro/report"
)

const caseFolder = "../../testdata/cases"

type culprit struct {
	Path string `json:"culprit"`
	Line int
}

// answer is a case's expect.json.
type answer struct {
	Verdict      report.Verdict
	Causes, Also []string
	culprit
	PerCause map[string]culprit `json:"per_cause"`
}

func TestCases(t *testing.T) {
	t.Parallel()
	for _, folder := range testsLike(t, filepath.Join(caseFolder, "*")) {
		name := filepath.Base(folder)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkCase(t, testhost.All()[0], name, readAnswer(t, name))
		})
	}
}

// TestCasesOnOtherHosts takes one case for each variation that every host can apply,
// and the sound builds that lean hardest on the sandbox.
func TestCasesOnOtherHosts(t *testing.T) {
	t.Parallel()
	for turn, name := range []string{
		"kernel-proc-version", "domain_host-etc-hostname", "time-tar-mtimes", "fileordering-find-concat",
		"num_cpus-proc-cpuinfo", "build_path-symlink-target", "user_group-tar-owner", "home-config-default",
		"exec_path-wrapper", "locales-sort-symbols", "timezone-fixed-epoch-local", "umask-tar-modes",
		"environment-shell-dump", "kernel-hashed", "ok-fakeroot-tar", "ok-home-and-tmpdir-writes", "ok-touch-agrees-with-clock",
	} {
		for _, where := range otherHosts(turn) {
			t.Run(where.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				checkCase(t, where, name, readAnswer(t, name))
			})
		}
	}
}

func readAnswer(t *testing.T, name string) answer {
	var want answer
	text, err := os.ReadFile(filepath.Join(caseFolder, name, "expect.json"))
	if err == nil {
		err = json.Unmarshal(text, &want)
	}
	if err != nil {
		t.Fatal(err)
	}
	return want
}

// copyCase returns a copy of a case's source that lies in no git work tree, and belongs to the host's user.
func copyCase(t *testing.T, where testhost.Host, name string) string {
	source := filepath.Join(testhost.TempDir(t), "project")
	if err := os.CopyFS(source, os.DirFS(filepath.Join(caseFolder, name, "src"))); err != nil {
		t.Fatal(err)
	}
	if err := makeScriptsExecutable(source); err != nil {
		t.Fatal(err)
	}
	if err := handOver(where, source); err != nil {
		t.Fatal(err)
	}
	return source
}

func checkCase(t *testing.T, where testhost.Host, name string, want answer) {
	source := copyCase(t, where, name)
	stored := source + ".json"
	command := where.Command(installedProgram(), "check", source, "--report", stored, "--", "./build.sh")
	command.Dir, command.Env = source, append(os.Environ(), hostEnvironment(where)...)
	output, _ := command.CombinedOutput()
	t.Logf("%s", output)
	got, err := readStored(nil, stored)
	if err != nil {
		t.Fatal(err)
	}
	if status := command.ProcessState.ExitCode(); got.Verdict != want.Verdict || status != got.ExitStatus() {
		t.Fatalf("the verdict is %s with status %d, want %s", got.Verdict, status, want.Verdict)
	}
	// Where addresses cannot be held, that leak is told as randomness.
	if slices.ContainsFunc(got.Variations, func(v report.Variation) bool { return v.Unheld && slices.Contains(want.Causes, v.Name) }) {
		want.Causes = []string{report.Random}
	}
	checkFindings(t, got.Findings, want)
}

func checkFindings(t *testing.T, findings []report.Finding, want answer) {
	for _, finding := range findings {
		if !slices.Contains(slices.Concat(want.Causes, want.Also), finding.Variation) {
			t.Errorf("%s is blamed, want only %v", finding.Variation, want.Causes)
		}
	}
	named := len(want.Causes) == 0
	for _, cause := range want.Causes {
		first := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Variation == cause })
		if first < 0 {
			t.Fatalf("%s is not blamed", cause)
		}
		line, ok := want.PerCause[cause]
		if !ok {
			line = want.culprit
		}
		got := findings[first].Source
		named = named || got != nil && got.Path == line.Path && max(got.Line-line.Line, line.Line-got.Line) <= 1
	}
	if !named {
		t.Errorf("%s:%d is not named", want.Path, want.Line)
	}
}
