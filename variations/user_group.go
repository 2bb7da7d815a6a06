package variations

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/sandrepro/sandrepro/sandbox"
)

var userGroup = variation{
	name:    UserGroup,
	summary: "the user's ids, names and shell, and the owner of files",
	choose: func(r Request) choice {
		self := r.Host.User
		shells := slices.Concat(r.Host.Shells, []string{"/bin/sh", "/bin/sh"})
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
		return choice{first: Values{User: &first}, second: Values{User: cmp.Or(r.Second.User, &second)}, held: Values{User: &self}}
	},
	apply: func(v Values, s *Setting) {
		if v.User == nil {
			return
		}
		user := *v.User
		// Java trusts the home in passwd over HOME.
		if user.Home = v.Home; user.Home == "" {
			user.Home, _ = s.Env.Lookup("HOME")
		}
		s.Policy.User = &user
		s.Env.Set("USER", user.Name)
		s.Env.Set("LOGNAME", user.Name)
		s.Env.Set("SHELL", user.Shell)
		s.Env.replace("USERNAME", user.Name)
		s.Env.replace("MAIL", "/var/mail/"+user.Name)
		// bash trusts these over the system calls, and scripts prefer sudo's caller.
		s.Env.Unset("UID", "EUID", "GID", "SUDO_USER", "SUDO_UID", "SUDO_GID", "SUDO_HOME", "SUDO_COMMAND")
	},
	fields: func(v Values) []field {
		if v.User == nil {
			return nil
		}
		return []field{
			{"user", v.User.Name}, {"group", v.User.Group},
			{"uid", strconv.Itoa(v.User.UID)}, {"gid", strconv.Itoa(v.User.GID)},
			{"gecos", v.User.GECOS}, {"shell", v.User.Shell},
		}
	},
}
