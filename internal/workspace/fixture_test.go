package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/sandbox"
)

func testEnv(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=A", "GIT_AUTHOR_EMAIL=a@example.org", "GIT_COMMITTER_NAME=A", "GIT_COMMITTER_EMAIL=a@example.org",
	}
}

// shell runs a script outside the sandbox and returns its output.
func shell(t testing.TB, dir, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = dir, testEnv(dir)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

// made returns a new folder in which a script has run.
func made(t testing.TB, script string) string {
	t.Helper()
	dir := t.TempDir()
	shell(t, dir, script)
	return dir
}

func open(t testing.TB, options Options) *Workspace {
	t.Helper()
	if options.Env == nil {
		options.Env = testEnv(t.TempDir())
	}
	w, err := Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := w.Close(); err != nil {
			t.Error(err)
		}
	})
	return w
}

func usualLayout(w *Workspace) Layout {
	return Layout{Tree: filepath.Join(w.Dir(), "parent/tree"), Home: filepath.Join(w.Dir(), "home"), Umask: 0o022}
}

func newCopy(t testing.TB, w *Workspace, layout Layout) *Copy {
	t.Helper()
	b, err := w.NewCopy(t.Context(), layout)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// run runs a script in the build's sandbox, where it must succeed, and returns its output.
func run(t testing.TB, b *Copy, script string) string {
	t.Helper()
	var log strings.Builder
	trace, err := b.Run(t.Context(), sandbox.Policy{Record: sandbox.RecordReads},
		sandbox.Command{Args: []string{"sh", "-ec", script}, Stdout: &log, Stderr: &log})
	if err != nil || trace.ExitCode != 0 {
		t.Errorf("%s failed: %v\n%s", script, err, &log)
	}
	return strings.TrimSpace(log.String())
}

// built copies a source and runs a script in the copy.
func built(t testing.TB, options Options, script string) *Copy {
	t.Helper()
	w := open(t, options)
	b := newCopy(t, w, usualLayout(w))
	if run(t, b, script); t.Failed() {
		t.FailNow()
	}
	return b
}

func wantWords(t testing.TB, got []string, want string) {
	t.Helper()
	if !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("got %q, want %q", got, strings.Fields(want))
	}
}

func wantError(t testing.TB, err error, want string) {
	t.Helper()
	if want == "" && err != nil || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
		t.Errorf("got error %v, want %q", err, want)
	}
}
