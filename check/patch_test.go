package check_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/report"
)

func TestAPatchReachesTheBuildsAndNotTheSource(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the sandbox")
	}
	const (
		script = "uname -r > out\n"
		head   = "--- a/build.sh\n+++ b/build.sh\n"
		mend   = head + "@@ -1 +1 @@\n-uname -r > out\n+cat fixed > out; git log -1 --format=%s >> out || test -z \"$IN_GIT\"\n--- /dev/null\n+++ b/fixed\n@@ -0,0 +1 @@\n+text\n"
		move   = head + "@@ -1 +1,3 @@\n+# one\n+# two\n uname -r > out\n"
	)
	for name, inGit := range map[string]string{"plain": "", "below the top of a work tree": "yes"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			top := t.TempDir()
			setUp := exec.Command("sh", "-ec", `mkdir app; printf %s "$1" > app/build.sh
				test -z "$2" || { git init -q; git add .; git -c user.name=n -c user.email=e commit -qm start; }`, "sh", script, inGit)
			setUp.Dir = top
			if output, err := setUp.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			run := func(patch string) *report.Report {
				return check.Run(t.Context(), check.Spec{
					Source: filepath.Join(top, "app"), Patch: patch, Command: []string{"sh", "-e", "build.sh"},
					Vary: []string{"kernel"}, Env: append(os.Environ(), "IN_GIT="+inGit),
				}, check.Observer{})
			}
			if r := run(mend); r.Verdict != report.Reproducible || len(r.Artifacts) != 1 || r.Project != "app" {
				t.Errorf("mended: %+v, %+v", r, r.Error)
			}
			if r := run(move); len(r.Findings) != 1 || r.Findings[0].Source.Line != 3 {
				t.Errorf("moved: %+v, %+v", r, r.Error)
			}
			if r := run(head + "@@ -1 +1 @@\n-other\n+text\n"); r.Error == nil || !strings.Contains(r.Error.Cause, "patch") {
				t.Errorf("stale: %+v", r)
			}
			if text, _ := os.ReadFile(filepath.Join(top, "app/build.sh")); string(text) != script {
				t.Errorf("the source now holds %q", text)
			}
		})
	}
}
