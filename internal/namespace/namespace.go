// Package namespace starts a program in mount and PID namespaces of its own, with
// or without privileges. All that the program starts ends with it, or with its caller.
//
// The mounts are made by the calling binary, run again. This package takes that
// run over while it is being initialised.
package namespace

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	seccomp "github.com/seccomp/libseccomp-golang"
	"golang.org/x/sys/unix"
)

// Spec says what a program finds in its namespaces.
type Spec struct {
	// AsRoot makes it the superuser of a system with one real user, the caller. It may
	// give files to others and become one of them, and nothing comes of either. So it
	// can install packages, and every file is still the caller's to delete.
	AsRoot bool
	// OwnProc mounts a /proc that shows no process from outside.
	OwnProc bool
	// Binds shows each folder or file, the first of a pair, in place of the second.
	Binds [][2]string
	// Writable, if set, is the one folder that it can change. What is bound into it stays read-only.
	Writable string
}

const marker = "sandrepro-namespace"

// Enter changes a command that has not started so that it runs in the namespaces.
func (s Spec) Enter(command *exec.Cmd) {
	encoded, _ := json.Marshal(s) // it holds nothing that could fail
	command.Path, command.Args = "/proc/self/exe", append([]string{marker, string(encoded), command.Path}, command.Args...)
	attributes := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWPID, Pdeathsig: unix.SIGKILL}
	if uid, gid := os.Geteuid(), os.Getegid(); s.AsRoot || uid != 0 {
		attributes.Cloneflags |= unix.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{HostID: uid, Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{HostID: gid, Size: 1}}
		if !s.AsRoot {
			attributes.UidMappings[0].ContainerID, attributes.GidMappings[0].ContainerID = uid, gid
			attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN}
		}
	}
	command.SysProcAttr = attributes
}

// Works tells whether this machine allows such namespaces.
func (s Spec) Works() bool {
	trial := exec.Command("true")
	s.Enter(trial)
	return trial.Run() == nil
}

// init runs on the main thread, which keeps its filter across the exec.
func init() { //nolint:gochecknoinits // so that no main needs a special call
	if len(os.Args) < 4 || os.Args[0] != marker {
		return
	}
	var s Spec
	err := json.Unmarshal([]byte(os.Args[1]), &s)
	if err == nil {
		err = s.setUp()
	}
	if err == nil {
		err = unix.Exec(os.Args[2], os.Args[3:], os.Environ())
	}
	fmt.Fprintf(os.Stderr, "cannot start %s in namespaces of its own: %v\n", os.Args[2], err)
	os.Exit(126)
}

func (s Spec) setUp() error {
	// Otherwise the mounts below would show on the host.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return err
	}
	if s.Writable != "" {
		if err := readOnlyBut(s.Writable); err != nil {
			return fmt.Errorf("make the host read-only: %w", err)
		}
	}
	for _, bind := range s.Binds {
		if err := unix.Mount(bind[0], bind[1], "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
			return fmt.Errorf("mount on %s: %w", bind[1], err)
		}
	}
	if s.OwnProc {
		if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
			return fmt.Errorf("mount on /proc: %w", err)
		}
	}
	if s.AsRoot {
		unix.Umask(0o022)
		return grantOwnership()
	}
	if os.Geteuid() == 0 {
		return nil
	}
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0])
}

func readOnlyBut(folder string) error {
	if err := unix.Mount(folder, folder, "", unix.MS_BIND, ""); err != nil {
		return err
	}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
		return err
	}
	return unix.MountSetattr(unix.AT_FDCWD, folder, 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
}

// grantOwnership makes every change of owner or user succeed and do nothing. The
// kernel would refuse them, since no other id is mapped.
func grantOwnership() error {
	filter, err := seccomp.NewFilter(seccomp.ActAllow)
	if err != nil {
		return err
	}
	err = filter.SetBadArchAction(seccomp.ActAllow)
	for _, name := range []string{
		"chown", "fchown", "lchown", "fchownat", "setgroups",
		"setuid", "setreuid", "setresuid", "setgid", "setregid", "setresgid",
	} {
		call, unknown := seccomp.GetSyscallFromName(name)
		err = errors.Join(err, unknown, filter.AddRule(call, seccomp.ActErrno.SetReturnCode(0)))
	}
	return errors.Join(err, filter.Load())
}
