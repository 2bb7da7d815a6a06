package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sandrepro/sandrepro/internal/testhost"
)

const scriptFolder = "../../testdata/scripts"

var hostCondition = regexp.MustCompile(`\[!?(host:|mounts)`)

// TestScripts runs each file of testdata/scripts on the machine as it is. The
// README there has the commands that they may use.
func TestScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, testsLike(t, filepath.Join(scriptFolder, "*.txtar")), testhost.All()[0])
}

// TestScriptsOnOtherHosts runs each file of testdata/scripts/hosts with the rights of
// a workstation's user, a GitHub runner or a Docker container. One that tells them apart runs on each.
func TestScriptsOnOtherHosts(t *testing.T) {
	t.Parallel()
	byHost := map[string][]string{}
	for turn, script := range testsLike(t, filepath.Join(scriptFolder, "hosts", "*.txtar")) {
		text, err := os.ReadFile(script)
		if err != nil {
			t.Fatal(err)
		}
		hosts := otherHosts(turn)
		if hostCondition.Match(text) {
			hosts = testhost.All()[1:]
		}
		for _, where := range hosts {
			byHost[where.Name] = append(byHost[where.Name], script)
		}
	}
	for _, where := range testhost.All()[1:] {
		t.Run(where.Name, func(t *testing.T) {
			t.Parallel()
			runScripts(t, byHost[where.Name], where)
		})
	}
}

func runScripts(t *testing.T, scripts []string, where testhost.Host) {
	top, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files:       scripts,
		WorkdirRoot: testhost.TempDir(t),
		Cmds:        map[string]func(*testscript.TestScript, bool, []string){"status": statusCommand, "json": jsonCommand},
		Condition: func(condition string) (bool, error) {
			if condition == "mounts" {
				return where.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", "/tmp").Run() == nil, nil
			}
			name, ok := strings.CutPrefix(condition, "host:")
			if !ok {
				return false, fmt.Errorf("unknown condition %q", condition)
			}
			return name == where.Name, nil
		},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, hostEnvironment(where)...)
			env.Setenv("TOP", top)
			env.Setenv("SANDREPRO", installedProgram())
			env.Setenv("CALLER_HOME", os.Getenv("HOME"))
			if where.Name != testhost.All()[0].Name {
				env.Setenv(hostVariable, where.Name)
			}
			return errors.Join(makeScriptsExecutable(env.WorkDir), handOver(where, env.WorkDir))
		},
	})
}

// makeScriptsExecutable gives the files that start with "#!" the mode that an
// archive of text cannot hold.
func makeScriptsExecutable(folder string) error {
	return filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if text, err := os.ReadFile(path); err != nil || !strings.HasPrefix(string(text), "#!") {
			return err
		}
		return os.Chmod(path, 0o755)
	})
}

// statusCommand is "status N PROGRAM ARGS...": exec, wanting that exit status.
func statusCommand(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM [ARGS...]")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d, want %s", got, args[0])
	}
}

// jsonCommand is "json FILE PATH REGEXP": the values at the path, joined by spaces, match whole.
func jsonCommand(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 3 {
		ts.Fatalf("usage: json FILE PATH REGEXP")
	}
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &document))
	got := strings.Join(valuesAt(document, strings.Split(args[1], ".")), " ")
	matches, err := regexp.MatchString("^(?s:"+args[2]+")$", got)
	ts.Check(err)
	if matches == negated {
		ts.Fatalf("%s is %q", args[1], got)
	}
}

// valuesAt follows keys and indexes. "*" stands for each item of a list, and "length" for their number.
func valuesAt(value any, path []string) []string {
	list, isList := value.([]any)
	if len(path) == 0 && isList {
		path = []string{"*"}
	}
	switch {
	case value == nil:
		return nil
	case len(path) == 0:
		return []string{fmt.Sprint(value)}
	case path[0] == "length":
		return []string{strconv.Itoa(len(list))}
	}
	if object, ok := value.(map[string]any); ok {
		return valuesAt(object[path[0]], path[1:])
	}
	var values []string
	for i, item := range list {
		if path[0] == "*" || path[0] == strconv.Itoa(i) {
			values = append(values, valuesAt(item, path[1:])...)
		}
	}
	return values
}
