package variations

import (
	"slices"
	"strconv"
)

// VCS varies what two clones of one commit differ in.
const VCS = "vcs"

// Clone is how a build's copy of a git work tree departs from the source's own. The zero value does not.
type Clone struct {
	// Branch is checked out, at the same commit.
	Branch string
	// User and Email are git's user.name and user.email.
	User, Email string
	// Mirror takes the place of all but the last part of each remote's address.
	Mirror string
	// Abbrev is the length of a short hash.
	Abbrev int
	// Old dates the files before the commit, as a pull leaves those that it does not change.
	Old bool
}

var vcs = variation{
	name:     VCS,
	summary:  "a git clone's branch, remote, user, length of short hashes and age",
	optional: true,
	choose: func(r Request) choice {
		// No repository is so large that git would choose this length by itself.
		other := Clone{Branch: "sorrel-harbinger", User: "Isolde Marchpane", Email: "isolde@marchpane.example", Mirror: "https://git.tamarisk.example/mirror/", Abbrev: 17}
		// Whoever skips the time has a build that keeps mtimes, and knows it.
		other.Old = slices.Contains(r.Vary, Time) || len(r.Vary) == 1
		fields := []field{{"branch", other.Branch}, {"user.name", other.User}, {"user.email", other.Email}, {"remote", other.Mirror}}
		// The first build has what the user's own would have, which need not even be a clone.
		own := slices.Clone(fields)
		for i := range own {
			own[i].value = ""
		}
		return choice{
			first: side{fields: own}, second: side{fields, func(s *Setting) { s.Clone = other }},
			pinned: gitSide(field{"user.name", "builder"}, field{"user.email", "builder@localhost"}, field{"core.abbrev", "7"}),
		}
	},
}

// gitSide gives git settings through the environment, since a build in place has no copy to hold them.
func gitSide(settings ...field) side {
	return side{settings, func(s *Setting) {
		s.Env.Set("GIT_CONFIG_COUNT", strconv.Itoa(len(settings)))
		for i, setting := range settings {
			s.Env.Set("GIT_CONFIG_KEY_"+strconv.Itoa(i), setting.name)
			s.Env.Set("GIT_CONFIG_VALUE_"+strconv.Itoa(i), setting.value)
		}
	}}
}
