package intercept

import (
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"
)

// A task that is never claimed stays stopped, and its build hangs.
func TestANewTaskIsClaimedUnlessItHasEnded(t *testing.T) {
	child := exec.Command("true")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	pid := child.Process.Pid
	claimed := func() bool {
		s := &Session{family: newFamily(), hooks: Hooks{Born: func(_, _ *Process) {}}}
		s.exited(pid, 0) // an orphan that had the same id, or the task itself
		s.claim(pid, &Process{}, unix.PTRACE_EVENT_FORK)
		return s.tasks[pid] != nil
	}
	if !claimed() {
		t.Error("a new task was taken for an earlier one with its id")
	}
	if err := child.Wait(); err != nil {
		t.Fatal(err)
	}
	if claimed() {
		t.Error("a task was claimed after its end")
	}
}
