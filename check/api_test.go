package check_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/sandrepro/sandrepro/check"
)

// fill sets every field below v, and complains of one that is not plain, public data.
func fill(t *testing.T, v reflect.Value, path string) {
	t.Helper()
	if strings.Contains(v.Type().PkgPath(), "sandrepro/internal") || !v.CanSet() {
		t.Fatalf("%s is not public", path)
	}
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1e9, 0).UTC()))
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			fill(t, value, path+"."+field.Name)
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), path)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(t, v.Index(0), path)
	case kind == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(t, key, path)
		fill(t, value, path)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case kind == reflect.String:
		v.SetString(path)
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(1)
	case v.CanUint():
		v.SetUint(1)
	default:
		t.Fatalf("%s is a %s", path, kind)
	}
}

func TestASpecSurvivesJSON(t *testing.T) {
	var full check.Spec
	fill(t, reflect.ValueOf(&full).Elem(), "Spec")
	// An empty environment is not the caller's.
	for _, spec := range []check.Spec{full, {}, {Env: []string{}, Vary: []string{}}} {
		var back check.Spec
		text, err := json.Marshal(spec)
		if err == nil {
			err = json.Unmarshal(text, &back)
		}
		if err != nil || !reflect.DeepEqual(back, spec) {
			t.Errorf("%s came back as %+v, %v", text, back, err)
		}
	}
}

// The manual's examples are built as a program of another module, which can import nothing internal.
func TestTheManualsExamplesRunInAnotherModule(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the sandbox")
	}
	t.Parallel()
	top, _ := filepath.Abs("..")
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(top, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	var examples []string
	for _, block := range strings.Split(read("docs/go-api.md"), "```go\n")[1:] {
		code, _, _ := strings.Cut(block, "```")
		examples = append(examples, code)
	}
	if len(examples) != 2 || strings.Count(examples[0], "\n") > 10 {
		t.Fatalf("want a check in ten lines and a command, got %q", examples)
	}
	const module = "github.com/sandrepro/sandrepro"
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod": strings.Replace(read("go.mod"), module, "example.org/other", 1) + fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", module, top),
		"go.sum": read("go.sum"),
		"main.go": fmt.Sprintf(`package main
			import ("context"; "fmt"; "os"; "%s/check"; "%[1]s/report"; "%[1]s/sandbox")
			var ctx = context.Background()
			func command() { %[3]s; fmt.Println(trace.ExitCode, err) }
			func main() { command(); %[2]s }`, module, examples[0], strings.TrimSpace(examples[1])),
		"project/Makefile": "out:\n\tuname -r > out\n",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal("cannot write ", path)
		}
	}
	run := exec.Command("go", "run", ".")
	run.Dir = dir
	output, _ := run.CombinedOutput()
	for _, want := range []string{"6.1.0\n0 <nil>\n", "Makefile:2", "exit status 1"} {
		if !strings.Contains(string(output), want) {
			t.Errorf("no %q in\n%s", want, output)
		}
	}
}
