package variations

import (
	"cmp"
	"io/fs"
	"os"
	"os/user"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox"
)

// Host is what the choice of sides needs to know of a machine.
type Host struct {
	sandbox.Abilities
	// Root is the folder that builds have as their root, or empty for the host's own.
	Root string
	// Release is the kernel's.
	Release string
	// User is the caller.
	User sandbox.User
	// Files holds what builds find below their root. Nil holds nothing.
	Files fs.FS
	// Locale sorts and formats unlike C. NoLocale says why there is none, or only an English one.
	Locale   Locale
	NoLocale string
	// source is where no locale may be kept.
	source string
}

// Inspect looks at this machine, for builds that have the given folder as their
// root, or the host's own if it is empty. It leaves the locale to [Host.FindLocale].
func Inspect(root string) Host {
	var uname unix.Utsname
	_ = unix.Uname(&uname) // It fails only for a bad pointer.
	return Host{
		Abilities: sandbox.Probe(),
		Root:      root,
		Release:   unix.ByteSliceToString(uname.Release[:]),
		User:      caller(),
		Files:     os.DirFS(cmp.Or(root, "/")),
		NoLocale:  "no locale was looked for",
	}
}

// installed returns those of the absolute paths that builds find.
func (h Host) installed(paths ...string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		if h.Files == nil {
			return true
		}
		_, err := fs.Lstat(h.Files, path[1:])
		return err != nil
	})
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
