package confine

import (
	"net/netip"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Namespaces says which a process is to be started in.
type Namespaces struct {
	// Mount brings an IPC namespace with it, which ends fakeroot's queues with the run.
	Mount bool
	// User is for a caller without the capability to mount. It maps the caller's ids alone.
	User    bool
	Network bool
	// Nesting, if set, makes User fit for a command that makes namespaces of its own.
	Nesting *Nesting
}

// Attributes starts a process in the namespaces.
func (n Namespaces) Attributes() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{}
	if n.Mount {
		attr.Cloneflags |= unix.CLONE_NEWNS | unix.CLONE_NEWIPC
	}
	if n.Network {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	if n.Nesting != nil {
		n.Nesting.apply(attr)
	} else if n.User {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		// Any other capability is lost at exec by a user who is not root.
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_NET_ADMIN}
	}
	return attr
}

// Enter readies the namespaces from inside.
func (n Namespaces) Enter() error {
	if n.Mount {
		if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
			return os.NewSyscallError("mount", err)
		}
	}
	if n.Network {
		return os.NewSyscallError("bring up loopback", raise("lo", netip.Addr{}))
	}
	return nil
}

// DropCapabilities keeps those of [Namespaces.Attributes] from the calling thread's children.
func (n Namespaces) DropCapabilities() error {
	if !n.User {
		return nil
	}
	return unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
}
