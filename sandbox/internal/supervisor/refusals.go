package supervisor

import (
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// refusalRules cover the calls that would go round the other rules or change the host.
func (s *supervisor) refusalRules() []intercept.Rule {
	rules := []intercept.Rule{
		{Call: "ptrace", Handle: func(c *intercept.Call) {
			s.deny(c, spec.DeniedTracing, "ptrace")
			c.Fail(unix.EPERM)
		}},
		{
			Call:   "seccomp",
			When:   [][]intercept.Cond{{intercept.Has(1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER), intercept.NonZero(2)}},
			Handle: func(c *intercept.Call) { s.deny(c, spec.DeniedTracing, "a seccomp listener") }, // the kernel refuses a second
		},
		{
			// No tracer follows such a child, so its own call of ptrace goes unseen.
			Call: "clone", When: [][]intercept.Cond{{intercept.Has(0, unix.CLONE_UNTRACED)}},
			Handle: func(c *intercept.Call) { s.deny(c, spec.DeniedTracing, "ptrace") },
		},
		{
			// It succeeds without effect, or the process's memory would close to the supervisor.
			Call: "prctl", When: [][]intercept.Cond{{intercept.Is(0, unix.PR_SET_DUMPABLE), intercept.Is(1, 0)}},
			Handle: func(c *intercept.Call) { c.Return(0) },
		},
	}
	if !s.Policy.Network {
		// No namespace holds a VM's socket to its host.
		rules = append(rules, intercept.Rule{Call: "socket", Errno: unix.EAFNOSUPPORT, When: [][]intercept.Cond{
			{intercept.Is(0, unix.AF_VSOCK)}, {intercept.Is(0, unix.AF_PACKET)},
		}})
	}
	// Each of these has a fallback in every program that uses it, or no user left.
	for _, name := range []string{"io_uring_setup", "olduname", "oldolduname", "oldstat", "oldlstat", "oldfstat", "readdir", "ustat"} {
		rules = append(rules, intercept.Rule{Call: name, Errno: unix.ENOSYS})
	}
	// adjtimex tells the real time too, and syslog the real kernel.
	for name := range strings.FieldsSeq(`settimeofday stime clock_settime clock_settime64 adjtimex clock_adjtime
		clock_adjtime64 syslog acct reboot kexec_load kexec_file_load init_module finit_module delete_module swapon swapoff`) {
		rules = append(rules, intercept.Rule{Call: name, Errno: unix.EPERM})
	}
	return rules
}
