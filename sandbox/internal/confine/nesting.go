package confine

import (
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Nesting is a user namespace for a command that mounts, which Landlock would forbid.
type Nesting struct {
	// UID and GID are what the caller's ids become.
	UID, GID int
	// Privileged marks a caller that is root. It maps all ids, and keeps its rights over their files.
	Privileged bool
}

// IsDisguised tells whether root is shown as an ordinary user.
func (n *Nesting) IsDisguised() bool { return n != nil && n.Privileged && n.UID != 0 }

func (n *Nesting) apply(attr *syscall.SysProcAttr) {
	attr.Cloneflags |= unix.CLONE_NEWUSER
	attr.UidMappings, attr.GidMappings = n.idMap("uid_map", os.Geteuid(), n.UID), n.idMap("gid_map", os.Getegid(), n.GID)
	groups, _ := os.ReadFile("/proc/self/setgroups") // without it there are no user namespaces
	attr.GidMappingsEnableSetgroups = n.Privileged && string(groups) == "allow\n"
	for right := range uintptr(unix.CAP_CHECKPOINT_RESTORE + 1) { // the last in Linux 5.10
		attr.AmbientCaps = append(attr.AmbientCaps, right)
	}
}

// idMap exchanges two ids, and leaves the rest of this process's own as they are.
func (n *Nesting) idMap(file string, own, shown int) []syscall.SysProcIDMap {
	ids := []syscall.SysProcIDMap{{ContainerID: shown, HostID: own, Size: 1}}
	table, err := os.ReadFile("/proc/self/" + file)
	if err != nil || !n.Privileged {
		return ids
	}
	for line := range strings.Lines(string(table)) {
		var start, size int
		_, _ = fmt.Sscan(line, &start, new(int), &size) // the kernel wrote it
		end := start + size
		if shown != own && start <= shown && shown < end {
			ids = append(ids, syscall.SysProcIDMap{ContainerID: own, HostID: shown, Size: 1})
		}
		for _, gap := range []int{min(own, shown), max(own, shown), end} {
			if stop := min(gap, end); stop > start {
				ids = append(ids, syscall.SysProcIDMap{ContainerID: start, HostID: start, Size: stop - start})
			}
			start = max(start, gap+1)
		}
	}
	return ids
}

// Command starts a command that has root's rights in a namespace below the supervisor's. There it
// may mount, but the kernel locks the mounts that it came with: it can neither lift nor unseal them.
func (n *Nesting) Command() *syscall.SysProcAttr {
	if n == nil || !n.Privileged && n.UID != 0 {
		return nil
	}
	return Namespaces{Mount: true, Nesting: n}.Attributes()
}

// SealAll makes every mount read-only, and closes its devices.
func SealAll() error {
	attr := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NODEV | unix.MOUNT_ATTR_NOSUID}
	return os.NewSyscallError("make the host read-only", unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &attr))
}

// AttachTerminals gives the namespace pseudo-terminals of its own, since the host's /dev/ptmx does not work once it is bound.
func (m *Mounts) AttachTerminals() error {
	if _, err := os.Stat("/dev/pts"); err != nil {
		return nil //nolint:nilerr // the host has none either
	}
	terminals, err := newFileSystem("devpts", map[string]string{"ptmxmode": "666"})
	if err == nil {
		err = m.Attach(terminals, "/dev/pts")
	}
	if err == nil {
		err = os.NewSyscallError("mount on /dev/ptmx", unix.Mount("/dev/pts/ptmx", "/dev/ptmx", "", unix.MS_BIND, ""))
	}
	return err
}
