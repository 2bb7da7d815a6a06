package variations

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox"
)

// Host is what the choice of sides needs to know of a machine.
type Host struct {
	sandbox.Abilities
	// Release is the kernel's.
	Release string
	// User is the caller.
	User sandbox.User
	// Shells lists the login shells that are installed, best first.
	Shells []string
	// ZoneFiles tells whether the time zone database is installed.
	ZoneFiles bool
	// Locale sorts and formats unlike C. If there is none, NoLocale says why.
	Locale   Locale
	NoLocale string
}

// Inspect looks at this machine, for builds that have the given folder as their
// root, or the host's own if it is empty. It leaves the locale to [Host.FindLocale].
func Inspect(root string) Host {
	installed := func(path string) bool {
		_, err := os.Lstat(filepath.Join(root, path))
		return err == nil
	}
	var uname unix.Utsname
	_ = unix.Uname(&uname) // It fails only for a bad pointer.
	host := Host{
		Abilities: sandbox.Probe(),
		Release:   unix.ByteSliceToString(uname.Release[:]),
		User:      caller(),
		ZoneFiles: installed(zoneFolder+westZone) && installed(zoneFolder+eastZone),
		NoLocale:  "no locale was looked for",
	}
	for _, shell := range []string{"/bin/bash", "/bin/sh", "/bin/dash", "/bin/ash"} {
		if installed(shell) {
			host.Shells = append(host.Shells, shell)
		}
	}
	return host
}

// caller makes up the names that an id lacks, as it often does in a container.
func caller() sandbox.User {
	self := sandbox.User{UID: os.Getuid(), GID: os.Getgid(), Name: "builder", Group: "builder"}
	self.Shell = cmp.Or(os.Getenv("SHELL"), "/bin/sh")
	if entry, err := user.LookupId(strconv.Itoa(self.UID)); err == nil {
		self.Name, self.GECOS = entry.Username, entry.Name
	}
	if entry, err := user.LookupGroupId(strconv.Itoa(self.GID)); err == nil {
		self.Group = entry.Name
	}
	return self
}
