package variations

import (
	"io/fs"
	"time"

	"github.com/sandrepro/sandrepro/sandbox"
)

// Pinned returns the constants that make a build see the same machine on any host.
// They are part of the interface: a change to one changes what users build. The
// caller provides the home, and the build path where it can.
func Pinned() Values {
	umask := fs.FileMode(0o022)
	return Values{
		Name:      "localhost",
		Uname:     map[string]string{"release": "6.1.0", "version": "#1 SMP", "domainname": "(none)"},
		TimeStart: time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC),
		DirOrder:  sandbox.Sorted,
		NumCPUs:   1,
		BuildPath: "/build/source",
		Home:      "/tmp/pinned/home",
		User:      &sandbox.User{UID: 1000, GID: 1000, Name: "builder", Group: "builder", GECOS: "builder", Shell: "/bin/sh"},
		Locale:    Locale{Name: plainLocale},
		Zone:      Zone{TZ: "UTC"},
		Umask:     &umask,
		NoASLR:    true,
	}
}
