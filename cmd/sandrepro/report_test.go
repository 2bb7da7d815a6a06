package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func TestRealReportsFollowTheSchema(t *testing.T) {
	t.Parallel()
	schema, err := jsonschema.NewCompiler().Compile("../../report/schema.json")
	if err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]int{"make": 1, "echo same > file": 0, "echo no; exit 3": 125} {
		path := filepath.Join(t.TempDir(), "report.json")
		check := exec.Command(installedProgram(), "check", "../../examples/greeter", "--report", path, "--", "sh", "-c", script)
		output, err := check.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || check.ProcessState.ExitCode() != want {
			t.Fatalf("%s: %v, want status %d\n%s", script, err, want, output)
		}
		text, _ := os.ReadFile(path)
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(string(text)))
		if err == nil {
			err = schema.Validate(document)
		}
		if err != nil {
			t.Errorf("%s: %v\n%s", script, err, text)
		}
	}
}
