package sandbox_test

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	seccomp "github.com/seccomp/libseccomp-golang"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/testhost"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

const (
	// supervisorCalls are all that a supervisor makes, but for runtimeCalls. The test sees to that.
	supervisorCalls = `capget capset chdir clock_gettime clone close close_range dup3 epoll_create1 epoll_ctl eventfd2 execve faccessat
		fchmodat fcntl fsconfig fsmount fsopen fstat fstatfs getdents64 getegid geteuid getpid getpriority getrandom getxattr ioctl kill
		landlock_add_rule landlock_create_ruleset landlock_restrict_self lseek memfd_create mkdirat mount mount_setattr move_mount
		newfstatat open_tree openat personality pidfd_getfd pidfd_open pipe2 poll ppoll prctl pread64 prlimit64 process_vm_readv process_vm_writev
		ptrace pwrite64 read readlinkat rt_sigaction sched_getaffinity sched_setaffinity seccomp socket statfs statx symlinkat tgkill umask umount2 uname
		unlinkat wait4 waitid write`
	// Without these Go itself can neither run nor end.
	runtimeCalls = "epoll_pwait exit exit_group futex gettid madvise mmap munmap nanosleep restart_syscall rt_sigprocmask rt_sigreturn sched_yield sigaltstack"

	everyFact = `uname -rn; cat /proc/sys/kernel/osrelease /etc/hostname; date +%F; touch b a c; ls -U; date -r a +%F; id; stat -c %U a; umask
		nproc; grep -c ^processor /proc/cpuinfo; grep -E '^(Uid|Cpus_allowed_list)' /proc/self/status; ls /tmp/absent; echo x >/tmp/own; cat /tmp/own
		grep -m1 name /proc/cpuinfo; head -1 /proc/meminfo; nice; ulimit -n; hostname -I; cat /sys/class/net/*/address; du -k a .; stat -fc %t .
		chmod 777 "$1"; touch "$1/new"; cd "$1"; chmod 777 .; test -w . || echo read-only; sleep 0 & wait`
)

// number is that of a system call on this architecture.
func number(call string) string { return fmt.Sprint(int(must(seccomp.GetSyscallFromName(call)))) }

func callNumbers(names string) (numbers string) {
	for name := range strings.FieldsSeq(names) {
		numbers += " " + number(name)
	}
	return numbers
}

// A run whose supervisor lacks a call must fail, or be the same in all that it shows, refuses and records.
func TestEverywhereASupervisorThatIsDeniedACallFailsClosed(t *testing.T) {
	sandbox.Probe() // which must see the machine as it is
	dir, outside, umask := t.TempDir(), t.TempDir(), fs.FileMode(0o027)
	policy := everything()
	policy.Writable, policy.Readable, policy.Umask, policy.NoASLR = []string{dir}, []string{outside}, &umask, sandbox.Probe().NoASLR
	before := must(os.Stat(outside))
	run := func(denied string) (string, error) {
		t.Setenv(testhost.DenyVariable, denied)
		var out, log strings.Builder
		trace, err := sandbox.Run(t.Context(), policy, sandbox.Command{
			Args: []string{"dash", "-c", everyFact, "dash", outside}, Env: environment(), Dir: dir, Stdout: &out, Stderr: &log,
		})
		if now := must(os.Stat(outside)); now.Mode() != before.Mode() || !now.ModTime().Equal(before.ModTime()) {
			t.Fatalf("without call%s, a folder outside was changed", denied)
		}
		if err != nil {
			return "", fmt.Errorf("%w\n%s", err, &log)
		}
		return fmt.Sprint(&out, trace.ExitCode, trace.Denials, len(trace.Files), len(trace.Processes)), nil
	}
	want, err := run("!" + callNumbers(supervisorCalls+" "+runtimeCalls))
	if err != nil || !strings.Contains(want, "basalt") {
		t.Fatalf("got %q: a SIGSYS means that supervisorCalls lacks the call in the registers: %v", want, err)
	}
	for name := range strings.FieldsSeq(supervisorCalls) {
		if got, err := run(callNumbers(name)); err == nil && got != want {
			t.Errorf("without %s, got %q", name, got)
		}
	}
}

func TestALeakyBuildNeverPassesWhereTheSupervisorIsDeniedACall(t *testing.T) {
	sandbox.Probe() // which must see the machine as it is
	spec, found := check.Spec{Source: t.TempDir(), Command: []string{"sh", "-c", "uname -r >out"}, Vary: []string{"kernel"}}, 0
	for name := range strings.FieldsSeq(supervisorCalls) {
		t.Setenv(testhost.DenyVariable, callNumbers(name))
		switch check.Run(t.Context(), spec, check.Observer{}).Verdict {
		case report.Reproducible:
			t.Errorf("it passes without %s", name)
		case report.Unreproducible:
			found++
		default:
		}
	}
	if found == 0 {
		t.Error("no check got as far as the leak")
	}
}
