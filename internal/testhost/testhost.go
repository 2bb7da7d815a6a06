// Package testhost lets tests run a program with the rights of the hosts where
// sandrepro is used: a workstation, a GitHub runner and a Docker container.
//
// A host is entered by the test binary run again, which this package takes over
// while it is being initialised. Started by root, the hosts of ordinary users run
// as [Nobody], so what they execute and use must be open to all: see [TempDir].
package testhost

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"

	seccomp "github.com/seccomp/libseccomp-golang"
	"golang.org/x/sys/unix"
)

// Nobody is the user and group that root becomes in an ordinary user's host.
const Nobody = 65534

// Host is a set of rights.
type Host struct {
	Name string
	// Ordinary hosts are not root's.
	Ordinary bool
	// refused calls fail with EPERM, and missing ones with ENOSYS.
	refused, missing []string
	container        bool
	// plainCPU marks one that cannot trap cpuid.
	plainCPU bool
	old      bool
}

// All returns the machine as it is, and then the three hosts.
func All() []Host {
	mounting := []string{
		"mount", "umount2", "pivot_root", "fsopen", "fsmount", "move_mount", "open_tree", "mount_setattr", "setns",
	}
	return []Host{
		{Name: "host"},
		{Name: "user", Ordinary: true},
		// Ubuntu lets a user namespace open, and gives it no capabilities.
		{Name: "github", Ordinary: true, refused: mounting, plainCPU: true},
		{Name: "docker", refused: append([]string{"unshare", "pidfd_getfd", "kcmp"}, mounting...), missing: []string{"clone3"}, container: true},
	}
}

// Old is the host under Linux 5.10. Hiding what that lacks also stands in for 5.14 and 5.15.
func (p Host) Old() Host {
	p.Name, p.old = p.Name+"-5.10", true
	p.refused = slices.DeleteFunc(slices.Clone(p.refused), func(name string) bool { return name == "mount_setattr" })
	p.missing = append(p.missing, "landlock_create_ruleset", "mount_setattr")
	return p
}

// Docker20 is a container under the profile of Docker 20.10, which also keeps one process out of another's memory.
func Docker20() Host {
	p := All()[3]
	p.Name, p.refused = "docker20", append(p.refused, "process_vm_readv", "process_vm_writev")
	return p
}

const marker = "sandrepro-testhost"

// Command runs a program, found on PATH, on the host.
func (p Host) Command(name string, args ...string) *exec.Cmd {
	return &exec.Cmd{Path: "/proc/self/exe", Args: slices.Concat([]string{marker, p.Name, name}, args)}
}

// Named returns the host of that name.
func Named(name string) (Host, bool) {
	hosts := append(All(), Docker20())
	for _, p := range hosts {
		hosts = append(hosts, p.Old())
	}
	i := slices.IndexFunc(hosts, func(p Host) bool { return p.Name == name })
	return hosts[max(i, 0)], i >= 0
}

// init runs on the main thread, which keeps its filter across the exec.
func init() { //nolint:gochecknoinits // so that no main needs a special call
	if len(os.Args) < 3 || os.Args[0] != marker {
		return
	}
	err := fmt.Errorf("no host is called %q", os.Args[1])
	if p, ok := Named(os.Args[1]); ok {
		err = p.exec(os.Args[2:])
	}
	fmt.Fprintln(os.Stderr, "testhost:", err)
	os.Exit(126)
}

func (p Host) exec(args []string) error {
	if err := p.filter(); err != nil {
		return err
	}
	if p.Ordinary && os.Geteuid() == 0 {
		for _, err := range []error{
			syscall.Setgroups(nil), syscall.Setgid(Nobody), syscall.Setuid(Nobody),
			os.Setenv("HOME", "/nonexistent"), os.Setenv("USER", "nobody"), os.Setenv("LOGNAME", "nobody"),
		} {
			if err != nil {
				return err
			}
		}
	}
	path, err := exec.LookPath(args[0])
	if err != nil {
		return err
	}
	return unix.Exec(path, args, os.Environ())
}

func (p Host) filter() error {
	filter, err := seccomp.NewFilter(seccomp.ActAllow)
	if err != nil {
		return err
	}
	err = filter.AddArch(compatArch)
	fail := func(name string, errno unix.Errno, conds ...seccomp.ScmpCondition) {
		call, lookUpErr := seccomp.GetSyscallFromName(name)
		if err == nil {
			err = lookUpErr
		}
		if err == nil {
			err = filter.AddRuleConditional(call, seccomp.ActErrno.SetReturnCode(int16(errno)), conds)
		}
	}
	firstArg := func(mask, value uint64) seccomp.ScmpCondition {
		return seccomp.ScmpCondition{Op: seccomp.CompareMaskedEqual, Operand1: mask, Operand2: value}
	}
	for _, name := range p.refused {
		fail(name, unix.EPERM)
	}
	for _, name := range p.missing {
		fail(name, unix.ENOSYS)
	}
	if p.old {
		const flag = unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
		fail("seccomp", unix.EINVAL, seccomp.ScmpCondition{Argument: 1, Op: seccomp.CompareMaskedEqual, Operand1: flag, Operand2: flag})
	}
	if p.plainCPU {
		const archSetCPUID = 0x1012
		fail("arch_prctl", unix.ENODEV, firstArg(0xffffffff, archSetCPUID))
	}
	if p.container {
		for _, flag := range []uint64{unix.CLONE_NEWUSER, unix.CLONE_NEWNS, unix.CLONE_NEWNET, unix.CLONE_NEWIPC} {
			fail("clone", unix.EPERM, firstArg(flag, flag))
		}
		const query, noRandomize = 1 << 31, 0x40000
		fail("personality", unix.EPERM, firstArg(query|noRandomize, noRandomize))
	}
	if err != nil {
		return err
	}
	return filter.Load()
}
