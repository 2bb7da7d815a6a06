package launch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sandrepro/sandrepro/sandbox/internal/resources"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
)

// Confine sets up the thread that the command is forked from.
func (s Command) Confine() error {
	if s.Umask >= 0 {
		if unix.Umask(s.Umask); unix.Umask(s.Umask) != s.Umask {
			strict.Check("umask", unix.EPERM)
		}
	}
	if s.Policy.Resources != nil {
		if err := resources.SetLimits(s.Policy.Resources); err != nil {
			return err
		}
	}
	if s.Policy.NoASLR {
		if _, err := confine.DisableASLR(); err != nil {
			return err
		}
	}
	abi := confine.ThisKernel().Landlock
	if s.Policy.Nesting {
		return errors.Join(confine.RestrictSignals(abi), s.Namespaces.DropCapabilities())
	} else if abi > 0 {
		paths := slices.Concat(s.View.Writable, s.View.Temporary, view.WritableDevices(), writableStdio(), []string{confine.QueueFolder()})
		if err := confine.RestrictWrites(abi, paths); err != nil {
			return err
		}
	}
	return errors.Join(s.ObeyModes(), s.Namespaces.DropCapabilities())
}

// ObeyModes has the calling thread give up root's right to ignore file modes, if
// root is shown as an ordinary user: test suites that skip their permission tests
// for root would otherwise run them and fail. Root keeps that right where it needs
// it to do its work at all.
func (s Command) ObeyModes() error {
	if os.Geteuid() != 0 || s.Policy.User == nil || s.Policy.User.UID == 0 || s.needsOverride() {
		return nil
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	// With no_new_privs set, exec does not bring them back. But while they are in the
	// bounding set it tries to, and the kernel then turns address randomisation on again.
	for _, right := range []uintptr{unix.CAP_DAC_OVERRIDE, unix.CAP_DAC_READ_SEARCH} {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, right, 0, 0, 0); err != nil && err != unix.EPERM {
			return err
		}
	}
	const overrides = 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_DAC_READ_SEARCH
	sets[0].Effective &^= overrides
	sets[0].Permitted &^= overrides
	return unix.Capset(&header, &sets[0])
}

// needsOverride tells whether the command is to write in another user's folder, or,
// as under sudo, has its source or tools in a home that is closed to others.
func (s Command) needsOverride() bool {
	const anyOwner = ^uint32(0) // no mode is open enough: the files in it have their own
	lacks := func(path string, rights uint32) bool {
		var stat unix.Stat_t
		return unix.Stat(path, &stat) == nil && stat.Uid != 0 && stat.Mode&rights != rights
	}
	closed := func(path string) bool {
		for ; filepath.IsAbs(path) && path != "/"; path = filepath.Dir(path) {
			if lacks(path, unix.S_IXOTH) {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(s.View.Writable, func(path string) bool { return lacks(path, anyOwner) }) ||
		slices.ContainsFunc(slices.Concat(s.View.Traced, s.Policy.System, s.SearchPath()), closed)
}

// writableStdio lets "> /dev/stderr" open the log again, wherever that lies.
func writableStdio() (paths []string) {
	for fd := range 3 {
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); err == nil && flags&unix.O_ACCMODE != unix.O_RDONLY {
			paths = append(paths, "/proc/self/fd/"+strconv.Itoa(fd))
		}
	}
	return paths
}
