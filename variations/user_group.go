package variations

import (
	"cmp"
	"strconv"

	"github.com/sandrepro/sandrepro/sandbox"
)

// UserGroup varies who runs the build.
const UserGroup = "user_group"

var userGroup = variation{
	name:    UserGroup,
	summary: "the user's ids, names and shell, and the owner of files",
	choose: func(r Request) choice {
		self := r.Host.User
		shells := append(r.Host.installed("/bin/bash", "/bin/sh", "/bin/dash", "/bin/ash"), "/bin/sh", "/bin/sh")
		// By its own name dash stays dash, whatever the shell variation makes of /bin/sh.
		if dash := r.Host.installed("/bin/dash"); len(dash) > 0 && shells[1] == "/bin/sh" && r.Host.ownShell() == "dash" {
			shells[1] = dash[0]
		}
		// The first build keeps the caller's ids, and so needs no stat intercepted.
		first := sandbox.User{
			UID: self.UID, GID: self.GID, Name: "kilnbot", Group: "tinkerfolk", GECOS: "Kiln Automaton", Shell: shells[0],
		}
		// Builds say "chown root:root", and test for that name to learn their rights.
		if self.UID == 0 {
			first.Name = "root"
		}
		if self.GID == 0 {
			first.Group = "root"
		}
		// The ids fit the 16 bits of the oldest archive formats.
		second := sandbox.User{Name: "quarrydaemon47", Group: "glassblowers9", GECOS: "Unattended Quarry Service", Shell: shells[1]}
		_, second.UID = sides(self.UID, 3719, 48213)
		_, second.GID = sides(self.GID, 2846, 51907)
		return choice{
			first: userSide(first), second: userSide(*cmp.Or(r.Second.User, &second)), held: userSide(self), probe: "id -u; id -un",
			pinned: userSide(sandbox.User{UID: 1000, GID: 1000, Name: "builder", Group: "builder", GECOS: "builder", Shell: "/bin/sh"}),
		}
	},
}

func userSide(user sandbox.User) side {
	fields := []field{
		{"user", user.Name}, {"group", user.Group},
		{"uid", strconv.Itoa(user.UID)}, {"gid", strconv.Itoa(user.GID)},
		{"gecos", user.GECOS}, {"shell", user.Shell},
	}
	return side{fields, func(s *Setting) {
		entry := user
		entry.Home = s.Home // Java trusts the home in passwd over HOME.
		s.Policy.User = &entry
		s.Env.Set("USER", user.Name)
		s.Env.Set("LOGNAME", user.Name)
		s.Env.Set("SHELL", user.Shell)
		s.Env.replace("USERNAME", user.Name)
		s.Env.replace("MAIL", "/var/mail/"+user.Name)
		// bash trusts these over the system calls, and scripts prefer sudo's caller.
		s.Env.Unset("UID", "EUID", "GID", "SUDO_USER", "SUDO_UID", "SUDO_GID", "SUDO_HOME", "SUDO_COMMAND")
	}}
}
