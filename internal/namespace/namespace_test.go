package namespace

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func run(t *testing.T, s Spec, script string, args ...string) string {
	t.Helper()
	command := exec.Command("sh", append([]string{"-c", script, "sh"}, args...)...)
	s.Enter(command)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return strings.TrimSpace(string(output))
}

func TestRootChangesOnlyItsFolder(t *testing.T) {
	inside, outside := t.TempDir(), t.TempDir()
	kept, bound := filepath.Join(outside, "kept"), filepath.Join(inside, "bound")
	if os.WriteFile(kept, nil, 0o600) != nil || os.Mkdir(bound, 0o755) != nil {
		t.Fatal("cannot set up")
	}
	got := run(t, Spec{AsRoot: true, Writable: inside, Binds: [][2]string{{outside, bound}}}, `
		id -u && touch "$1/new" && chown 12:34 "$1/new" && echo given
		for path in "$2/kept" "$1/bound/kept"; do chmod 644 "$path" 2>&- || echo refused; done`, inside, outside)
	if want := "0\ngiven\nrefused\nrefused"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if info, err := os.Stat(filepath.Join(inside, "new")); err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		t.Errorf("the new file is not the caller's: %v", err)
	}
}

func TestOwnProcShowsNobodyElse(t *testing.T) {
	if got := run(t, Spec{OwnProc: true}, "echo /proc/[0-9]*"); got != "/proc/1" {
		t.Errorf("got %q", got)
	}
}
