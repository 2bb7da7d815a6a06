package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sandrepro/sandrepro/internal/testhost"
	"github.com/sandrepro/sandrepro/report"
)

// rig is a source, with a folder for scratch space and one through which builds signal to the test.
type rig struct {
	*testing.T
	where                    testhost.Host
	source, scratch, signals string
}

func newRig(t *testing.T, where testhost.Host) rig {
	top := testhost.TempDir(t)
	r := rig{t, where, filepath.Join(top, "source"), filepath.Join(top, "scratch"), filepath.Join(top, "signals")}
	for _, folder := range []string{r.source, r.scratch, r.signals} {
		r.must(os.Mkdir(folder, 0o755))
	}
	r.must(os.WriteFile(filepath.Join(r.source, "input"), []byte("text"), 0o644))
	r.must(handOver(where, top))
	return r
}

func (r rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// start begins a check, whose output goes to the builder returned.
func (r rig) start(args ...string) (*exec.Cmd, *strings.Builder) {
	command := r.where.Command(installedProgram(), append([]string{"check", "--fs-write", r.signals}, args...)...)
	command.Env = append(os.Environ(), hostEnvironment(r.where)...)
	command.Env = append(command.Env, "TMPDIR="+r.scratch, "SIGNALS="+r.signals)
	output := new(strings.Builder)
	command.Dir, command.Stdout, command.Stderr = r.source, output, output
	r.must(command.Start())
	r.Cleanup(func() { _ = command.Process.Kill() })
	return command, output
}

// hang leaves a process running, and tells the test its id and the supervisor's.
const hang = `sleep 600 & echo $! $PPID > "$SIGNALS/draft$$"; mv "$SIGNALS/draft$$" "$SIGNALS/hanging"; wait`

// afterPair hangs in any run but the first two.
const afterPair = `echo >> "$SIGNALS/runs"; if [ $(wc -l < "$SIGNALS/runs") -gt 2 ]; then ` + hang + "; fi; "

// awaitHang returns the ids that hang wrote.
func (r rig) awaitHang() (sleeper, supervisor int) {
	r.await("a build to start", func() bool {
		text, _ := os.ReadFile(filepath.Join(r.signals, "hanging"))
		_, err := fmt.Sscan(string(text), &sleeper, &supervisor)
		return err == nil
	})
	return sleeper, supervisor
}

func (r rig) await(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("gave up waiting for " + what)
		}
	}
}

func (r rig) awaitEnd(pid int) {
	r.await("the build's processes to end", func() bool {
		stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

// checkClean wants the scratch space gone and the source as it was.
func (r rig) checkClean() {
	r.Helper()
	for folder, want := range map[string]int{r.scratch: 0, r.source: 1} {
		if entries, err := os.ReadDir(folder); err != nil || len(entries) != want {
			r.Errorf("%s holds %v, %v", folder, entries, err)
		}
	}
}

func TestInterruptAtEachStage(t *testing.T) {
	t.Parallel()
	for stage, args := range map[string][]string{
		"prepare":  {"--prepare", hang, "--", "true"},
		"builds":   {"--", "sh", "-c", hang},
		"rebuilds": {"--", "sh", "-c", afterPair + "pwd | cksum > out"},
		"repeats":  {"--repeat", "1", "--", "sh", "-c", afterPair + "touch out"},
		"trials":   {"--", "sh", "-c", afterPair + "false"},
	} {
		t.Run(stage, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, testhost.All()[0])
			stored := filepath.Join(r.signals, "report.json")
			command, output := r.start(append([]string{"--report", stored}, args...)...)
			sleeper, _ := r.awaitHang()
			r.must(command.Process.Signal(syscall.SIGTERM))
			_ = command.Wait()
			if command.ProcessState.ExitCode() != 128+int(syscall.SIGTERM) || !strings.Contains(output.String(), "interrupted") {
				t.Errorf("%v: %s", command.ProcessState, output)
			}
			want := report.CouldNotTell
			if stage == "rebuilds" {
				want = report.Unreproducible
			}
			if got, err := readStored(nil, stored); err != nil || got.Verdict != want {
				t.Errorf("the report is %+v, %v", got, err)
			}
			r.awaitEnd(sleeper)
			r.checkClean()
		})
	}
}

func TestAVerdictIsOutBeforeTheSearchEnds(t *testing.T) {
	t.Parallel()
	r := newRig(t, testhost.All()[0])
	stored := filepath.Join(r.signals, "report.json")
	command, output := r.start("--report", stored, "--", "sh", "-c", afterPair+"pwd | cksum > out")
	r.awaitHang()
	r.must(command.Process.Kill())
	_ = command.Wait()
	got, err := readStored(nil, stored)
	if err != nil || got.Verdict != report.Unreproducible || !strings.Contains(output.String(), "\nnot reproducible: 1 of 1") {
		t.Errorf("the report is %+v, %v: %s", got, err, output)
	}
}

func TestKilledSupervisorIsAnErrorAndLeavesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, testhost.All()[0])
	command, output := r.start("--", "sh", "-c", hang)
	sleeper, supervisor := r.awaitHang()
	r.must(syscall.Kill(supervisor, syscall.SIGKILL))
	_ = command.Wait()
	if command.ProcessState.ExitCode() != report.ExitCouldNotTell || !strings.Contains(output.String(), "supervisor") {
		t.Errorf("%v: %s", command.ProcessState, output)
	}
	r.awaitEnd(sleeper)
	r.checkClean()
}

func TestKilledCheckIsSweptByTheNext(t *testing.T) {
	t.Parallel()
	for _, where := range testhost.All()[1:] {
		t.Run(where.Name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, where)
			command, _ := r.start("--", "sh", "-c", hang)
			sleeper, supervisor := r.awaitHang()
			r.must(command.Process.Kill())
			_ = command.Wait()
			r.awaitEnd(sleeper)
			r.awaitEnd(supervisor)
			if next, output := r.start("--", "cp", "input", "out"); next.Wait() != nil {
				t.Errorf("%v: %s", next.ProcessState, output)
			}
			r.checkClean()
		})
	}
}

func TestEightChecksAtOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, testhost.All()[0])
	var commands []*exec.Cmd
	var outputs []*strings.Builder
	for i := range 8 {
		script := []string{"cp input out", "uname -r > out"}[i%2]
		command, output := r.start("--report", filepath.Join(r.signals, "shared.json"), "--", "sh", "-c", script)
		commands, outputs = append(commands, command), append(outputs, output)
	}
	for i, command := range commands {
		if _ = command.Wait(); command.ProcessState.ExitCode() != i%2 {
			t.Errorf("check %d: %v: %s", i, command.ProcessState, outputs[i])
		}
	}
	if _, err := readStored(nil, filepath.Join(r.signals, "shared.json")); err != nil {
		t.Error(err)
	}
	r.checkClean()
}
