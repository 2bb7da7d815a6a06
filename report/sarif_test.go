package report

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
)

// sarifSchema returns the schema of OASIS, which go-sarif holds in a constant. Its
// own Validate would see only what survives a trip through its types.
func sarifSchema(t *testing.T) string {
	t.Helper()
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(source), "`")[1]
}

func sarifRun(t *testing.T, r *Report) *sarif.Run {
	t.Helper()
	log, err := sarif.FromString(render(t, "sarif", r))
	if err != nil {
		t.Fatal(err)
	}
	return log.Runs[0]
}

func TestSARIFFollowsItsSchema(t *testing.T) {
	compiled := compileSchema(t, sarifSchema(t))
	for _, name := range storedNames() {
		for _, r := range []*Report{stored(t, name), filled(t, name, "c:<a> [b]#?%\\\xff")} {
			if err := compiled.Validate(decode(t, render(t, "sarif", r))); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	if compiled.Validate(decode(t, `{"version": "2.1.0", "runs": [{}]}`)) == nil {
		t.Error("the schema accepts a run with no tool")
	}
}

func TestSARIFMarksTheLine(t *testing.T) {
	r := stored(t, "leaky")
	r.Findings[0].Source.Path = "my rules.mk"
	r.Findings[0].Hint = "See [this](1) and {0}."
	results := sarifRun(t, r).Results
	at := results[0].Locations[0].PhysicalLocation
	if *at.ArtifactLocation.URI != "tools/app/my%20rules.mk" || *at.Region.StartLine != 12 || results[0].Level != "error" {
		t.Errorf("the leak is an %s at %s:%d", results[0].Level, *at.ArtifactLocation.URI, *at.Region.StartLine)
	}
	wantAll(t, *results[0].Message.Text, "uname -a <- make", `See \[this\](1) and {{0}}.`)
}

func TestSARIFOpensNoAlertForAnAcceptedLeak(t *testing.T) {
	r := stored(t, "leaky")
	if run := sarifRun(t, r); len(run.Results) != len(r.Findings)-1 {
		t.Errorf("%d results for %d findings, of which one is accepted", len(run.Results), len(r.Findings))
	}
	wantAll(t, render(t, "sarif", r), r.Findings[1].Reason)
}

func TestSARIFIsCleanOnlyForACleanBuild(t *testing.T) {
	for _, name := range storedNames() {
		run := sarifRun(t, stored(t, name))
		if clean := len(run.Results) == 0 && *run.Invocations[0].ExecutionSuccessful; clean != (name == "clean") {
			t.Errorf("%s looks clean: %v", name, clean)
		}
	}
}

func TestSARIFCarriesThePatch(t *testing.T) {
	r := stored(t, "proven")
	changes := sarifRun(t, r).Results[0].Fixes[0].ArtifactChanges
	if len(changes) != 1 || len(changes[0].Replacements) != 2 {
		t.Fatalf("the changes are %+v", changes)
	}
	second := changes[0].Replacements[1]
	if region := second.DeletedRegion; *region.StartLine != 4 || *region.EndLine != 5 || *region.EndColumn != 1 || *second.InsertedContent.Text != r.Findings[0].Edits[1].Text {
		t.Errorf("the second replacement is %+v", second)
	}
	if fixes := sarifRun(t, Mask(r, []string{"TOKEN=--group=0"})).Results[0].Fixes; len(fixes) > 0 {
		t.Error("a masked edit is offered")
	}
}
